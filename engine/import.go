package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/store"
)

// One transaction of an import holds at most this much, so that other writers get their turn.
const (
	importEntries = 1000
	importBytes   = 4 << 20
	maxBadLines   = 10
)

// Import asks for JSONL files to be added to the journal.
type Import struct {
	Files  []File
	DryRun bool
	// Progress, if set, is told how many entries of how many are done.
	Progress func(done, total int)
}

// File is something that can be read from its start, twice.
type File struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// Imported counts what an import did, or in a dry run would do.
type Imported struct {
	Added    int `json:"added"`
	Known    int `json:"known"` // in the journal already, perhaps erased
	Redacted int `json:"redacted"`
}

// Import checks every line of every file, and only then writes. It passes over the
// entries that the journal knows, so an import that was cut short can be run again.
// It returns when everything is searchable.
func (e *Engine) Import(ctx context.Context, c Caller, q Import) (Imported, error) {
	digests, total := make([][]byte, len(q.Files)), 0
	var problems []error
	for i, f := range q.Files {
		digest, n, err := e.checkFile(ctx, f)
		digests[i], total, problems = digest, total+n, append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return Imported{}, fmt.Errorf("nothing was imported:\n%w", err)
	}
	im := &importer{engine: e, caller: c, Import: q, total: total, pending: map[store.ID]bool{}}
	for i, f := range q.Files {
		if err := im.importFile(ctx, f, digests[i]); err != nil {
			return im.Imported, fmt.Errorf("import %s: stopped after adding %d entries; running it again goes on from there: %w", f.Name, im.Added, err)
		}
	}
	if q.DryRun {
		return im.Imported, nil
	}
	return im.Imported, e.index.Complete(ctx)
}

// readFile calls use with each line, checked and redacted, or with what is wrong with it.
func (e *Engine) readFile(ctx context.Context, f File, use func(number int, l *line, err error) error) error {
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return jsonl.Read(r, func(number int, entry *Entry, err error) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return use(number, nil, err)
		}
		in := e.newInput()
		l := newLine(entry, in)
		return use(number, l, in.err)
	})
}

// checkFile returns a digest of what a file says, however it was saved, and its number of entries.
func (e *Engine) checkFile(ctx context.Context, f File) (digest []byte, entries int, err error) {
	hash := sha256.New()
	var problems []error
	errEnough := errors.New("there may be more")
	err = e.readFile(ctx, f, func(number int, l *line, err error) error {
		if err != nil {
			if problems = append(problems, fmt.Errorf("%s: line %d: %w", f.Name, number, err)); len(problems) == maxBadLines {
				return errEnough
			}
			return nil
		}
		entries++
		l.hash(hash)
		return nil
	})
	if err != nil {
		problems = append(problems, fmt.Errorf("%s: %w", f.Name, err))
	}
	if len(problems) > 0 {
		// A fault in a file is a failed check, not a wrong call.
		return nil, 0, errors.New(errors.Join(problems...).Error())
	}
	return hash.Sum(nil), entries, nil
}

type importer struct {
	Import
	Imported
	engine  *Engine
	caller  Caller
	total   int
	pending map[store.ID]bool // what a dry run would have added
}

func (im *importer) importFile(ctx context.Context, f File, digest []byte) error {
	var batch []*line
	ordinal, size := 0, 0
	err := im.engine.readFile(ctx, f, func(number int, l *line, err error) error {
		if err != nil {
			return fmt.Errorf("line %d has changed since it was checked: %w", number, err)
		}
		if ordinal++; l.UID.IsZero() {
			l.UID = store.IDOf(fmt.Sprintf("line:%x:%d", digest, ordinal))
		}
		l.findDecision()
		if batch, size = append(batch, l), size+len(l.Thought); len(batch) < importEntries && size < importBytes {
			return nil
		}
		err = im.add(ctx, batch)
		batch, size = nil, 0
		return err
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return im.add(ctx, batch)
}

// add writes a batch in one transaction.
func (im *importer) add(ctx context.Context, batch []*line) (err error) {
	var counts Imported
	each := func(r *store.Reader, add func(*line) error) error {
		for _, l := range batch {
			seq, err := r.Seq(l.UID)
			if err != nil {
				return err
			}
			if seq != 0 || im.pending[l.UID] {
				counts.Known++
				continue
			}
			counts.Added, counts.Redacted = counts.Added+1, counts.Redacted+l.redacted
			if err := add(l); err != nil {
				return err
			}
		}
		return nil
	}
	if im.DryRun {
		err = im.engine.view(ctx, im.caller, func(v *visit) error {
			return each(v.r, func(l *line) error {
				im.pending[l.UID] = true
				return nil
			})
		})
	} else {
		_, err = im.engine.write(ctx, im.caller, im.engine.newInput(), func(w *writer) error {
			return each(w.r, newMerger(w).add)
		})
	}
	if err != nil {
		return err
	}
	im.Imported.add(counts)
	if im.Progress != nil {
		im.Progress(im.Added+im.Known, im.total)
	}
	return nil
}

func (n *Imported) add(more Imported) {
	n.Added, n.Known, n.Redacted = n.Added+more.Added, n.Known+more.Known, n.Redacted+more.Redacted
}
