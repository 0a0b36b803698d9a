package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// bystanders is how many documents of the set thoughts stand in another project, beside the journals.
const bystanders = 1500

// journals is the invented projects in the folder journals, with the questions that a later conversation asks.
type journals struct {
	others, thoughts, questions []item
}

// ownData has two more journals, in other styles, to show whether a gain holds elsewhere. Its requests are those of any project.
//
//go:embed testdata/journals testdata/requests.jsonl
var ownData embed.FS

func (b *bench) readJournals(folder fs.FS, pattern string) (j journals, err error) {
	all, err := b.readItems("thoughts", "corpus.jsonl")
	if err != nil {
		return j, err
	}
	for i, n := 0, min(bystanders, len(all)); i < n; i++ {
		d := all[i*len(all)/n]
		d.Project = "elsewhere"
		j.others = append(j.others, d)
	}
	files, _ := fs.Glob(folder, pattern+"/queries.jsonl") // a bad pattern finds nothing
	if len(files) == 0 {
		return j, fmt.Errorf("%s has no journals/NAME/queries.jsonl", b.data)
	}
	for _, file := range files {
		project := path.Base(path.Dir(file))
		for name, list := range map[string]*[]item{"corpus.jsonl": &j.thoughts, "queries.jsonl": &j.questions} {
			items, err := readItems(folder, path.Join(path.Dir(file), name))
			if err != nil {
				return j, err
			}
			for _, it := range items {
				it.Project = project
				*list = append(*list, it)
			}
		}
	}
	return j, nil
}

// entry returns the document that has this number in the journal.
func (j journals) entry(number int) item {
	if number <= len(j.others) {
		return j.others[number-1]
	}
	return j.thoughts[number-len(j.others)-1]
}

var mention = regexp.MustCompile(`#(\d+)`)

// mentioned returns the ids of the documents that text names by number.
func (j journals) mentioned(text string) (ids []string) {
	for _, m := range mention.FindAllStringSubmatch(text, -1) {
		if n, _ := strconv.Atoi(m[1]); n >= 1 && n <= len(j.others)+len(j.thoughts) {
			ids = append(ids, j.entry(n).ID)
		}
	}
	return ids
}

// shownHit is a hit as a reply shows it.
type shownHit struct {
	item
	weak  bool
	names []string // the ids of the thoughts in its header and its Followed by lines
}

func (j journals) hits(reply string) (hits []shownHit) {
	for line := range strings.Lines(reply) {
		if rest, ok := strings.CutPrefix(line, "### Thought #"); ok {
			hits = append(hits, shownHit{j.entry(driver.Numbers(line)[0]), strings.Contains(rest, "· weak match"), j.mentioned(rest)})
		} else if lead, _, _ := strings.Cut(line, ":"); strings.HasPrefix(lead, "Followed by #") {
			last := &hits[len(hits)-1]
			last.names = append(last.names, j.mentioned(lead)...)
		}
	}
	return hits
}

// share counts how often something holds.
type share struct{ yes, of int }

func (s *share) add(holds bool) {
	if s.of++; holds {
		s.yes++
	}
}

func (s share) String() string {
	return fmt.Sprintf("%.0f%% (%d of %d)", 100*float64(s.yes)/float64(max(s.of, 1)), s.yes, s.of)
}

func anyIn(some, others []string) bool {
	return slices.ContainsFunc(some, func(id string) bool { return slices.Contains(others, id) })
}

// miss prints a question that went wrong, if -misses asks for that.
func (b *bench) miss(happened bool, fault string, q item, reply string) {
	if happened && b.misses {
		fmt.Printf("\n--- %s: %s (%s) %q; answers %v, stale %v\n%s\n", fault, q.ID, q.Kind, q.Text, q.Answers, q.Stale, reply)
	}
}

// answers measures whether recall leads with the current answer, and whether think notices a reversal.
func (b *bench) answers() error {
	if err := b.answersIn(os.DirFS(b.data), "journals/*"); err != nil {
		return err
	}
	fmt.Println("\nThe benchmark's own journals:")
	return b.answersIn(ownData, "testdata/journals/*")
}

func (b *bench) answersIn(folder fs.FS, pattern string) error {
	j, err := b.readJournals(folder, pattern)
	if err != nil {
		return err
	}
	ask := func(h driver.Home, s *driver.Stdio) error { return errors.Join(b.ask(j, s), b.prompt(j, h)) }
	if err := b.withServer(slices.Concat(j.others, j.thoughts), ask); err != nil {
		return err
	}
	return b.withServer(j.others, func(_ driver.Home, s *driver.Stdio) error { return b.reverse(j, s) })
}

func (b *bench) ask(j journals, server *driver.Stdio) error {
	var answered, misled, needless, confident, timid share
	characters := 0
	for _, q := range j.questions {
		reply, err := server.Call("recall", driver.Args{"query": q.Text, "project": q.Project})
		if err != nil {
			return err
		}
		characters += utf8.RuneCountInString(reply)
		hits := j.hits(reply)
		first := append(hits, shownHit{})[0]
		isAnswer := slices.Contains(q.Answers, first.ID)
		right := isAnswer || anyIn(first.names, q.Answers)
		parts := strings.SplitAfterN(reply, "\n\n", 3) // the first line, the first hit, and the rest
		opening := strings.Join(parts[:min(len(parts), 2)], "")
		count := func(s *share, applies, holds bool, fault string) {
			if applies {
				s.add(holds)
				b.miss(holds != (s == &answered), fault+", "+first.ID+" first", q, opening)
			}
		}
		count(&answered, len(q.Answers) > 0, right, "not answered")
		count(&misled, len(q.Stale) > 0, !right && slices.Contains(q.Stale, first.ID), "misled")
		count(&needless, isAnswer, slices.ContainsFunc(first.names, func(id string) bool { return !slices.Contains(q.Answers, id) }), "needless pointer")
		count(&confident, len(q.Answers) == 0, slices.ContainsFunc(hits, func(h shownHit) bool { return h.Project == q.Project && !h.weak }), "false confidence")
		count(&timid, right, first.weak, "right but called weak")
	}
	report("answered first", "%s", answered)
	report("misled", "%s", misled)
	report("needless pointer", "%s", needless)
	report("false confidence", "%s", confident)
	report("right but called weak", "%s", timid)
	report("mean characters a reply", "%d", characters/len(j.questions))
	return nil
}

// reverse writes the journals through think, in order.
func (b *bench) reverse(j journals, server *driver.Stdio) error {
	var speaks, noticed share
	replies, named := map[string]string{}, map[string][]string{}
	for _, d := range j.thoughts {
		reply, err := server.Call("think", driver.Args{"thought": d.thought(), "project": d.Project, "session": d.Session})
		if err != nil {
			return err
		}
		_, rest, _ := strings.Cut(reply, "\n")
		replies[d.ID], named[d.ID] = reply, j.mentioned(rest)
		speaks.add(len(named[d.ID]) > 0)
	}
	for _, q := range j.questions {
		if q.Kind == "reversed" {
			found := slices.ContainsFunc(q.Answers, func(id string) bool { return anyIn(named[id], q.Stale) })
			noticed.add(found)
			b.miss(!found, "reversal not noticed", q, replies[q.Answers[0]])
		}
	}
	report("reversal noticed", "%s", noticed)
	report("think speaks", "%s", speaks)
	return nil
}
