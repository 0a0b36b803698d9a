package main

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/cmd/internal/eval"
)

// quality scores every labelled set in the data folder.
func (b *bench) quality() error {
	labels, err := filepath.Glob(filepath.Join(b.data, "*", "qrels.tsv"))
	if len(labels) == 0 {
		return fmt.Errorf("%s has no folder with a qrels.tsv", b.data)
	}
	for i := 0; i < len(labels) && err == nil; i++ {
		err = b.scoreSet(filepath.Base(filepath.Dir(labels[i])))
	}
	return err
}

// labelledSet is documents, queries, and the gain of each relevant document for each query.
type labelledSet struct {
	docs, queries []eval.Item
	gains         map[string]map[string]float64
}

func (b *bench) readSet(name string) (s labelledSet, err error) {
	if s.docs, err = b.readItems(name, "corpus.jsonl"); err != nil {
		return s, err
	}
	if s.queries, err = b.readItems(name, "queries.jsonl"); err != nil {
		return s, err
	}
	table, err := os.ReadFile(filepath.Join(b.data, name, "qrels.tsv"))
	s.gains = map[string]map[string]float64{}
	for line := range strings.Lines(string(table)) {
		f := strings.Split(strings.TrimSpace(line), "\t")
		if gain, err := strconv.ParseFloat(f[len(f)-1], 64); err == nil && len(f) == 3 {
			if s.gains[f[0]] == nil {
				s.gains[f[0]] = map[string]float64{}
			}
			s.gains[f[0]][f[1]] = gain
		}
	}
	return s, err
}

// ndcg returns the mean nDCG@10 of a search that returns documents' numbers.
func (s labelledSet) ndcg(search func(query, project string) ([]int, error)) (float64, error) {
	discounted := func(gains []float64) (sum float64) {
		for i, gain := range gains[:min(len(gains), 10)] {
			sum += gain / math.Log2(float64(i+2))
		}
		return sum
	}
	total := 0.0
	for _, q := range s.queries {
		found, err := search(q.Text, q.Project)
		if err != nil {
			return 0, err
		}
		var got []float64
		for _, n := range found {
			got = append(got, s.gains[q.ID][s.docs[n-1].ID])
		}
		ideal := slices.Sorted(maps.Values(s.gains[q.ID]))
		if slices.Reverse(ideal); discounted(ideal) > 0 {
			total += discounted(got) / discounted(ideal)
		}
	}
	return total / float64(len(s.queries)), nil
}

func (b *bench) scoreSet(name string) error {
	set, err := b.readSet(name)
	if err != nil {
		return err
	}
	var ours float64
	err = b.withServer(set.docs, func(_ driver.Home, server *driver.Stdio) (err error) {
		ours, err = set.ndcg(func(query, project string) ([]int, error) {
			args := driver.Args{"query": query, "limit": 10}
			if project != "" {
				args["project"], args["scope"] = project, "project"
			}
			reply, err := server.Call("recall", args)
			return driver.Numbers(reply), err
		})
		return err
	})
	if err != nil {
		return err
	}
	baseline, err := b.newFTS5(slices.Values(set.docs))
	if err != nil {
		return err
	}
	defer baseline.db.Close()
	theirs, err := set.ndcg(baseline.search)
	if err == nil {
		report(fmt.Sprintf("nDCG@10, %s (%d queries)", name, len(set.queries)), "%.3f; FTS5 %.3f", ours, theirs)
	}
	return err
}
