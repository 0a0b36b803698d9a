// Train fits the weights that thinklog ranks by, and reports how they do on journals that they were not fitted on.
//
//	go run ./cmd/internal/eval/train DATA MODEL...
//
// DATA is the benchmark's folder, of which it reads the tasks and the thoughts. Each MODEL is the folder of a sentence model, and one set of weights is fitted for them all.
// It must run at the top of the repository, where it writes search/internal/rank/weights.json.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/eval"
	"github.com/thinklog/thinklog/search"
	"golang.org/x/sync/errgroup"
)

const weightsFile = "search/internal/rank/weights.json"

func main() {
	if err := train(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

// run is the labelled data as one sentence model sees it, or as words alone do.
type run struct {
	*journal
	*search.Searcher
	name    string
	answers []answer
	pairs   []pair
	stored  map[int64][]search.Correction // by the entry that they may correct
}

func train(ctx context.Context, args []string) error {
	if _, err := os.Stat(weightsFile); err != nil || len(args) < 2 {
		return errors.New("usage: train DATA MODEL..., at the top of the repository")
	}
	j, err := readJournal(args[0])
	if err != nil {
		return err
	}
	w := new(search.Weights)
	apart := fitWordings(j.projects, w)
	// withRuns opens the index of each model in turn, and goes on once all are open.
	var withRuns func(runs []*run, models []string) error
	withRuns = func(runs []*run, models []string) error {
		if len(models) == 0 {
			return cmp.Or(fitAll(w, runs[:1], false, apart), fitAll(w, runs[1:], true, apart))
		}
		dir, err := os.MkdirTemp("", "thinklog-train-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		ix, err := j.index(ctx, dir, models[0])
		if err != nil {
			return err
		}
		defer ix.Close()
		ix.UseWeights(w)
		return ix.Read(ctx, time.Minute, func(s *search.Searcher) error {
			return withRuns(append(runs, &run{journal: j, Searcher: s, name: filepath.Base(cmp.Or(models[0], "by words"))}), models[1:])
		})
	}
	if err := withRuns(nil, append([]string{""}, args[1:]...)); err != nil {
		return err
	}
	encoded, err := json.MarshalIndent(w, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(weightsFile, append(encoded, '\n'), 0o644)
}

func readJournal(data string) (*journal, error) {
	some, someErr := eval.Requests()
	more, moreErr := eval.MoreRequests()
	requests := slices.Concat(some, more)
	journals, journalsErr := journalProjects(requests)
	tasks, err := taskProjects(data, requests)
	realThoughts, realErr := realProject(data)
	if err = cmp.Or(someErr, moreErr, journalsErr, realErr, err); err != nil {
		return nil, err
	}
	return newJournal(append(slices.Concat(journals, tasks), realThoughts))
}

// fitAll fits the models of w that go by words, or those that go by meaning. Each step measures with the weights of the steps before it.
func fitAll(w *search.Weights, runs []*run, byMeaning bool, apart wordings) error {
	measure := func(pass func(*project) bool) error {
		var all errgroup.Group
		for _, r := range runs {
			all.Go(func() error { return r.askAll(pass) })
			all.Go(func() error { return r.compareAll(pass) })
		}
		return all.Wait()
	}
	if err := measure((*project).isFitted); err != nil {
		return err
	}
	*w.Thought.For(byMeaning), *w.Captured.For(byMeaning) = fitHits(runs, false), fitHits(runs, true)
	*w.Matter.For(byMeaning) = fitMatter(runs)
	if err := measure(func(p *project) bool { return p.shape == asWritten && !p.captured }); err != nil {
		return err
	}
	if byMeaning {
		w.Follower.ByMeaning = fitFollower(runs, apart, needlessByMeaning)
	} else {
		w.Follower.ByWords, w.Reversal = fitFollower(runs, apart, needlessByWords), fitReversal(runs, apart)
	}
	for _, r := range runs {
		r.report("fitted", "journals", "more-journals")
		r.report("not fitted", eval.Unseen)
		r.report("not fitted, in German", eval.German)
	}
	return nil
}
