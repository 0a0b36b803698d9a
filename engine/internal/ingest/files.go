package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store"
)

// One transaction holds at most this much, so that other writers get their turn.
const (
	batchEntries = 1000
	batchBytes   = 4 << 20
)

const maxBadLines = 10

// File is something that can be read from its start, twice.
type File struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// Files imports JSONL. It checks every line of every file, and only then writes. It tells progress how many entries of how many are done.
func (im *Importer) Files(ctx context.Context, c scope.Caller, files []File, progress func(done, total int)) error {
	in := input.New(im.Redact)
	c.Check(in)
	if err := cmp.Or(mayImport(&c), in.Err()); err != nil {
		return err
	}
	identities, problems, total := make([]fileIdentity, len(files)), make([]error, len(files)), 0
	for i, f := range files {
		var entries int
		identities[i], entries, problems[i] = im.checkFile(ctx, f)
		total += entries
	}
	if err := errors.Join(problems...); err != nil {
		return fmt.Errorf("nothing was imported:\n%w", err)
	}
	at := im.Host.LocationOf(c)
	for i, f := range files {
		rs := &repeats{unmatched: map[sameLine][]*bool{}, read: map[sameText]bool{}}
		err := im.View(ctx, func(r *store.Reader) error {
			size, err := r.Size()
			rs.before = size + 1
			return cmp.Or(err, identities[i].keepImported(r))
		})
		if err != nil {
			return err
		}
		err = im.eachBatch(ctx, f, &identities[i], func(lines []*line) error {
			err := im.inBatch(ctx, func(b *batch) error { return b.addLines(c, at, lines, rs) })
			if err == nil && progress != nil {
				progress(im.Added+im.Known+im.LeftOut, total)
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("import %s: stopped after adding %d entries; running it again goes on from there: %w", f.Name, im.Added, err)
		}
	}
	return nil
}

// readFile calls use with each entry as the file has it and as a checked line, or with what is wrong with it.
func (im *Importer) readFile(ctx context.Context, f File, use func(number int, e *jsonl.Line, l *line, err error) error) error {
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return jsonl.Read(r, func(number int, e *jsonl.Line, err error) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return use(number, nil, nil, err)
		}
		in := input.New(im.Redact)
		l := newLine(&e.Entry, in)
		l.Claimed = cmp.Or(l.Claimed, e.OtherTime) // and not in the file's identity, which must never change
		return use(number, e, l, in.Err())
	})
}

func (im *Importer) checkFile(ctx context.Context, f File) (id fileIdentity, entries int, err error) {
	var problems []error
	id, doubts := newFileIdentity(), newDoubts()
	err = im.readFile(ctx, f, func(number int, e *jsonl.Line, l *line, err error) error {
		if err == nil {
			entries++
			id.add(&e.Entry)
			doubts.add(number, e, l)
			return nil
		}
		problems = append(problems, fmt.Errorf("%s: line %d: %w", f.Name, number, err))
		if len(problems) == maxBadLines {
			return errors.New("there may be more")
		}
		return nil
	})
	if err != nil {
		problems = append(problems, fmt.Errorf("%s: %w", f.Name, err))
	}
	if len(problems) > 0 {
		// Only the words are kept, so that a fault in a file does not count as a wrong call.
		return id, 0, errors.New(errors.Join(problems...).Error())
	}
	for _, doubt := range doubts.found {
		im.warn("%s: %s", f.Name, doubt)
	}
	return id, entries, nil
}

// eachBatch reads a file that was checked, and calls use with as many lines as fit one transaction.
func (im *Importer) eachBatch(ctx context.Context, f File, id *fileIdentity, use func([]*line) error) error {
	var lines []*line
	ordinal, size := 0, 0
	err := im.readFile(ctx, f, func(number int, _ *jsonl.Line, l *line, err error) error {
		if err != nil {
			return fmt.Errorf("line %d has changed since it was checked: %w", number, err)
		}
		ordinal++
		l.number = number
		if l.UID.IsZero() {
			l.uids, l.shorter = id.uids(ordinal)
			l.UID = l.uids[0]
		}
		l.Decision = entry.KindOf(l.Kind).MayDecide && (l.Decision || !isProposal(l.Tags) && thought.Parse(l.Thought).IsDecision())
		lines, size = append(lines, l), size+l.size()
		if len(lines) < batchEntries && size < batchBytes {
			return nil
		}
		err = use(lines)
		lines, size = nil, 0
		return err
	})
	if err != nil || len(lines) == 0 {
		return err
	}
	return use(lines)
}

func (b *batch) addLines(c scope.Caller, at scope.Location, lines []*line, rs *repeats) error {
	m, err := b.newMerger(c, at)
	if err != nil {
		return err
	}
	for _, l := range lines {
		known, erased, err := b.hasLine(m, l, rs)
		if erased {
			b.counts.LeftOut++
		} else if err == nil {
			err = b.offer(l.UID, l.Claimed, known, l.redacted, func() error { return m.addLine(l) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hasLine reports whether the journal has a line, or has erased what it says. One that brought no uid is also known by that.
func (b *batch) hasLine(m *merger, l *line, rs *repeats) (known, erased bool, err error) {
	if l.Copied {
		known, err = b.has(l.UID)
		return known, false, err
	}
	p, err := m.projectOf(l, false)
	if err != nil {
		return false, false, err
	}
	to := arrival{project: p.ID, name: p.Name}
	known, err = b.hasUID(l, to)
	if err != nil {
		return false, false, err
	}
	e := l.Entry
	e.SessionName = cmp.Or(e.SessionName, importedSession)
	repeated, err := rs.match(b.r, p.ID, &e)
	if known || repeated || err != nil {
		return true, false, err
	}
	erased, err = b.wasErased(e, to)
	if erased && !rs.warned {
		b.warn("line %d was left out, because it was erased; so is any other such line", l.number)
		rs.warned = true
	}
	return false, erased, err
}

// hasUID reports whether the journal has a line under a uid that its file gives it, or gave it when it was shorter.
// Those come from only some of the fields, so a line that differs from the entry in another gets a uid of its own.
func (b *batch) hasUID(l *line, to arrival) (bool, error) {
	for _, uid := range append(l.uids, l.shorter...) {
		known, err := b.has(uid)
		if err != nil {
			return false, err
		}
		if !known {
			continue
		}
		e, err := b.entryOf(uid)
		switch {
		case err != nil || e.Seq == 0:
			return true, err
		case l.differsFrom(&e):
			if uid == l.UID {
				l.UID = store.IDOf(fmt.Sprintf("%s %q %q %d", uid, l.Files, append(l.Details(), l.Author), l.Claimed.UnixMicro()))
				return b.has(l.UID)
			}
		case slices.Contains(l.uids, uid):
			return true, nil
		default: // another project may have a file that starts alike
			if known, err := b.isProjectOf(e.Project, to, true); known || err != nil {
				return known, err
			}
		}
	}
	return false, nil
}
