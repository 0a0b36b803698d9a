package main

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/cmd/internal/eval"
)

func (b *bench) readItems(set, file string) ([]eval.Item, error) {
	return eval.ReadLines[eval.Item](os.DirFS(b.data), path.Join(set, file))
}

// journalOf returns a new journal that holds docs, and what importing them cost.
func (b *bench) journalOf(docs iter.Seq[eval.Item]) (driver.Home, cost, error) {
	h := b.newHome()
	file, err := os.CreateTemp(b.scratch, "*.jsonl")
	if err != nil {
		return h, cost{}, err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(eval.WriteLines(file, docs), file.Close()); err != nil {
		return h, cost{}, err
	}
	c, err := measure(h.Command("import", file.Name()))
	return h, c, err
}

// withServer calls use with a server whose journal holds docs, and has the model if there is one.
func (b *bench) withServer(docs []eval.Item, use func(driver.Home, *driver.Stdio) error) error {
	h, _, err := b.journalOf(slices.Values(docs))
	if err != nil {
		return err
	}
	if _, err := b.installModel(h); err != nil {
		return err
	}
	server, err := h.Serve()
	if err != nil {
		return err
	}
	return errors.Join(use(h, server), server.Close())
}

// load makes the thoughts and queries of the load corpus.
type load struct {
	paragraphs []string
	random     *rand.Rand
}

func (b *bench) newLoad(seed uint64) (*load, error) {
	docs, err := b.readItems("thoughts", "corpus.jsonl")
	l := &load{random: rand.New(rand.NewPCG(seed, 0))}
	for _, d := range docs {
		for p := range strings.SplitSeq(d.Text, "\n\n") {
			if n := utf8.RuneCountInString(p); n >= 80 && n <= 900 {
				l.paragraphs = append(l.paragraphs, p)
			}
		}
	}
	return l, err
}

func (l *load) paragraph() string { return l.paragraphs[l.random.IntN(len(l.paragraphs))] }

func (l *load) thought() string {
	return l.paragraph() + "\n\n" + l.paragraph() + "\n\n" + l.paragraph()
}

func (l *load) query() string {
	for {
		if words := strings.Fields(l.paragraph()); len(words) >= 8 {
			return strings.Join(words[l.random.IntN(len(words)-7):][:8], " ")
		}
	}
}

// corpus yields n thoughts over the past year, in sessions of 25 and ten projects.
func (l *load) corpus(n int) iter.Seq[eval.Item] {
	const year = 365 * 24 * time.Hour
	start := time.Now().Add(-year)
	return func(yield func(eval.Item) bool) {
		for i := range n {
			at := start.Add(year / time.Duration(n) * time.Duration(i)).Format(time.RFC3339)
			if !yield(eval.Item{Text: l.thought(), Project: fmt.Sprint("project-", i/25%10), Session: fmt.Sprint("session-", i/25), Time: at}) {
				return
			}
		}
	}
}

// loadJournal returns the journal of the load corpus at this size, which it makes on first use.
func (b *bench) loadJournal(size int) (driver.Home, error) {
	if h, ok := b.journals[size]; ok {
		return h, nil
	}
	l, err := b.newLoad(1)
	if err != nil {
		return driver.Home{}, err
	}
	h, c, err := b.journalOf(l.corpus(size))
	if err != nil {
		return h, err
	}
	report(fmt.Sprintf("import of %d until searchable", size), "%.0f thoughts/s, %s; index %d MB of %d MB on disk",
		float64(size)/c.took.Seconds(), c, diskUse(filepath.Join(h.Dir, "index"))>>20, diskUse(h.Dir)>>20)
	b.journals[size] = h
	return h, nil
}
