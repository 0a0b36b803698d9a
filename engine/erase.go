package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store"
)

// Erasure asks for text to be removed for good. It has either ID or Project.
type Erasure struct {
	ID      string // a thought (12), a workflow (w12) or a session (s:NAME)
	Project string // all of a project, with its name, paths and remotes
	DryRun  bool
}

// Erased is what an Erasure removed, or would remove.
type Erased struct {
	Entries int
	Preview []string // the first few entries, a line each
	Copies  []int64  // other entries with the same text, which stay
}

const maxCopies = 20

// eraseMarker names the file that exists while erased text may still be on disk.
func (e *Engine) eraseMarker() string { return filepath.Join(e.config.Home, "erase.pending") }

// Erase removes text from the journal and the index, while other processes use them.
// A nil error means that it is in no file of the home. After an error, calling it again finishes the job.
func (e *Engine) Erase(ctx context.Context, c Caller, q Erasure) (result Erased, err error) {
	if (q.ID == "") == (q.Project == "") {
		return result, refuse(ErrInvalid, "name one thing to erase: a thought (12), a workflow (w12), a session (s:NAME), or a whole project")
	}
	if q.DryRun {
		err = e.view(ctx, c, func(v *visit) error {
			_, _, err := v.doomed(q, &result)
			return err
		})
		return result, e.unlessPending(err)
	}
	_, err = e.write(ctx, c, e.newInput(), func(w *writer) error {
		seqs, project, err := w.doomed(q, &result)
		if err != nil {
			return err
		}
		if err := os.WriteFile(e.eraseMarker(), nil, 0o600); err != nil {
			return err
		}
		if err := w.tx.Erase(seqs, c.Author, w.now); err != nil || project.IsZero() {
			return err
		}
		return w.tx.RemoveProject(project)
	})
	if err = e.unlessPending(err); err != nil {
		return result, err
	}
	if err := errors.Join(e.index.Purge(ctx, false), e.journal.Scrub(ctx)); err != nil {
		return result, fmt.Errorf("the text is no longer shown, but may still be on disk; run the same command again: %w", err)
	}
	if err := os.RemoveAll(e.eraseMarker()); err != nil {
		return result, err
	}
	if err := e.index.Complete(ctx); err != nil {
		e.config.Log.Warn("the text is erased, but the index is not rebuilt yet", "error", err)
	}
	return result, nil
}

// unlessPending lets an erasure that was cut short go on, although the name that it was given is gone.
func (e *Engine) unlessPending(err error) error {
	if _, statErr := os.Stat(e.eraseMarker()); statErr == nil && errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// doomed returns the entries that q names and that still have text, and the project to forget, if any.
func (v *visit) doomed(q Erasure, result *Erased) (seqs []int64, project store.ID, err error) {
	var f store.Filter
	if q.Project != "" {
		p, err := v.projectToErase(q.Project)
		if err != nil {
			return nil, project, err
		}
		f.Projects, project = []store.ID{p.ID}, p.ID
	} else {
		t, err := v.find(q.ID)
		if err != nil {
			return nil, project, err
		}
		f = t.entries
	}
	f.WithText = true
	if seqs, err = v.r.Seqs(f); err != nil {
		return nil, project, err
	}
	result.Entries = len(seqs)
	for i, seq := range seqs {
		if err := v.noteDoomed(seq, i < maxListed, seqs, result); err != nil {
			return nil, project, err
		}
	}
	return seqs, project, nil
}

// projectToErase does not take a folder for a project that merely has its name.
func (v *visit) projectToErase(value string) (store.Project, error) {
	p, err := v.project(value)
	if err != nil || v.engine.locate(value).Root == "" {
		return p, err
	}
	keys, err := v.r.KeysOfProject(p.ID)
	if err == nil && len(keys) == 0 {
		err = refuse(ErrNotFound, "no project is known at that path: if you mean %q, give its name", plain.Line(p.Name, maxName))
	}
	return p, err
}

func (v *visit) noteDoomed(seq int64, preview bool, all []int64, result *Erased) error {
	if !preview && len(result.Copies) >= maxCopies {
		return nil
	}
	e, err := v.r.Entry(seq)
	if err != nil {
		return err
	}
	if preview {
		result.Preview = append(result.Preview, fmt.Sprintf("#%d (%s, %s) %s", seq, plain.Line(e.ProjectName, 40), plain.Minute(e.Time()), gist(&e, 80)))
	}
	copies, err := v.r.Seqs(store.Filter{Digest: store.Digest(e.Thought), Projects: v.Access.projects, Limit: maxCopies})
	for _, other := range copies {
		if _, goes := slices.BinarySearch(all, other); !goes && !slices.Contains(result.Copies, other) {
			result.Copies = append(result.Copies, other)
		}
	}
	return err
}
