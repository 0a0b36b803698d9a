package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

// A parcel is held in memory, so it is bounded. Those that thinklog makes are far smaller.
const (
	maxParcelEntries = 10_000
	maxParcelBytes   = 32 << 20
)

// Parcel is the checked lines of one file of a sync's folder, or of one message to or from a server.
type Parcel []*line

// ErrLater says that the only lines which ReadParcel left out are ones that a later release may have written. The others can be used.
var ErrLater = errors.New("it has entries of a kind that this release does not know, which were left out: upgrade thinklog")

// Vocabulary returns all the words that isLater knows.
func Vocabulary() string {
	return strings.Join(slices.Concat(entry.KindNames(), record.Outcomes(), workflow.Statuses(), workflow.Stages()), " ")
}

// isLater reports whether e has a word in a field whose values a later release may add to.
func isLater(e *record.Entry) bool {
	unknown := func(value string, known []string) bool { return value != "" && !slices.Contains(known, value) }
	return unknown(e.Kind, entry.KindNames()) || unknown(e.Outcome, record.Outcomes()) || unknown(e.Status, workflow.Statuses()) ||
		unknown(e.Stage, workflow.Stages()) || unknown(e.Due, workflow.Stages()) || unknown(e.Override, workflow.Stages())
}

// ReadParcel returns the lines of r that are valid, and what is wrong with the first that is not, or else ErrLater.
func (im *Importer) ReadParcel(r io.Reader) (p Parcel, firstErr error) {
	var later error
	limited, lines, last := &io.LimitedReader{R: r, N: maxParcelBytes}, 0, 0
	err := jsonl.Read(limited, func(number int, e *jsonl.Line, err error) error {
		lines, last = lines+1, number
		if lines > maxParcelEntries {
			return &jsonl.LineError{Line: number, Err: fmt.Errorf("a sync takes %d entries in one piece: `thinklog import` reads more", maxParcelEntries)}
		}
		var l *line
		if err == nil {
			l, err = im.sharedLine(&e.Entry)
		}
		if err != nil && e != nil && isLater(&e.Entry) {
			later = &jsonl.LineError{Line: number, Err: ErrLater}
			return nil
		} else if err != nil {
			firstErr = cmp.Or[error](firstErr, &jsonl.LineError{Line: number, Err: errors.New(err.Error())}) // a fault of a target is no wrong call
			return nil
		}
		l.number, p = number, append(p, l)
		return nil
	})
	if limited.N == 0 {
		err = &jsonl.LineError{Line: last + 1, Err: fmt.Errorf("a sync takes %d MiB in one piece: `thinklog import` reads more", maxParcelBytes>>20)}
	}
	return p, cmp.Or(firstErr, err, later)
}

// sharedLine is newLine for an entry that travels between journals, and so must say what it is and where it belongs.
func (im *Importer) sharedLine(e *record.Entry) (*line, error) {
	in := input.New(im.Redact)
	l := newLine(e, in)
	if l.UID.IsZero() || l.UID.String() != e.UID || l.Claimed.IsZero() || l.Project.IsZero() && l.ProjectName == "" {
		in.Fail("a sync needs an entry's uid, time and project, as an export has them: `thinklog import` reads other lines")
	}
	l.Decision, l.ofRepository = l.Decision && entry.KindOf(l.Kind).MayDecide, e.OfRepository
	return l, in.Err()
}

// Outgoing returns an entry as a sync passes it on: redacted, and if it is marked as erased, without its text.
// It fails for one that the other side would refuse.
func (im *Importer) Outgoing(e record.Entry) (record.Entry, error) {
	e.Order = min(e.Order, maxOrder) // it may have been placed just after one that was at the limit
	l, err := im.sharedLine(&e)
	out := entry.Record(&l.Entry)
	out.Erased, out.Remote, out.Basis, out.OfRepository = e.Erased, l.remote, l.basis, e.OfRepository
	return out, err
}
