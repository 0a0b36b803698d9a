package erase

import (
	"fmt"
	"maps"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store"
)

const maxPreview = 10

// Request is engine.Erasure, which describes the fields.
type Request struct {
	ID, Project string
	DryRun      bool
}

// Result is engine.Erased, which describes the fields.
type Result struct {
	Entries    int
	Preview    []string
	Copies     []int64
	KeptCopies []string
}

// plan works out what a request would remove, and which other entries have the same text.
func plan(s *entry.Snapshot, q Request) (j job, result Result, err error) {
	if j, err = selectEntries(s, q); err != nil {
		return j, result, err
	}
	seqs, err := s.Journal.Seqs(j.Entries)
	if err != nil {
		return j, result, err
	}
	result.Entries = len(seqs)
	looked, copies := map[int64]bool{0: true}, map[int64]bool{}
	for i, seq := range seqs {
		e, err := s.Journal.Entry(seq)
		if err != nil {
			return j, result, err
		}
		if i < maxPreview {
			result.Preview = append(result.Preview, fmt.Sprintf("#%d (%s, %s) %s", seq, plain.Line(e.ProjectName, 40), plain.Minute(e.Time()), entry.Gist(&e, 80)))
		}
		for _, text := range e.Texts() {
			digest := store.Digest(text)
			if looked[digest] {
				continue
			}
			looked[digest] = true
			others, err := s.Journal.Copies(digest, s.Scope.Visible())
			if err != nil {
				return j, result, err
			}
			for _, other := range others {
				if _, goes := slices.BinarySearch(seqs, other); !goes {
					copies[other] = true
				}
			}
		}
	}
	result.Copies = slices.Sorted(maps.Keys(copies))
	return j, result, nil
}

// selectEntries returns the job of erasing what q names, as far as it exists now.
func selectEntries(s *entry.Snapshot, q Request) (j job, err error) {
	if q.Project != "" {
		if j.Project, err = projectToErase(s, q.Project); err != nil {
			return j, err
		}
		j.Entries.Projects = []store.ID{j.Project}
	} else {
		t, err := s.Find(q.ID)
		if err != nil {
			return j, err
		}
		j.Entries = t.Entries
	}
	j.Entries.WithText = true
	if j.Entries, err = s.UpToNow(j.Entries); err != nil {
		return j, err
	}
	last, err := s.Journal.Entry(j.Entries.Before - 1)
	j.Last = last.UID
	return j, err
}

// projectToErase does not take a folder for a project that merely has its name.
func projectToErase(s *entry.Snapshot, value string) (store.ID, error) {
	p, err := s.Scope.Project(s.Journal, value)
	if err != nil || s.Scope.Host.Locate(value).Root == "" {
		return p.ID, err
	}
	keys, err := s.Journal.KeysOfProject(p.ID)
	if err == nil && len(keys) == 0 {
		err = problem.NotFound("no project is known at that path: if you mean %q, give its name", plain.Line(p.Name, input.MaxName))
	}
	return p.ID, err
}
