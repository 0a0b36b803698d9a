package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// A parcel is held in memory, so it is bounded. Those that thinklog makes are far smaller.
const (
	maxParcelEntries = 10_000
	maxParcelBytes   = 32 << 20
	maxLinks         = 1000
)

// Parcel is the checked lines of one file of a sync's folder, or of one message to or from a server.
type Parcel []*line

// ReadParcel returns the lines of r that are valid, and what is wrong with the first that is not.
func (im *Importer) ReadParcel(r io.Reader) (p Parcel, firstErr error) {
	limited, lines, last := &io.LimitedReader{R: r, N: maxParcelBytes}, 0, 0
	err := jsonl.Read(limited, func(number int, e *jsonl.Line, err error) error {
		if lines, last = lines+1, number; lines > maxParcelEntries {
			return &jsonl.LineError{Line: number, Err: fmt.Errorf("a sync takes %d entries in one piece: `thinklog import` reads more", maxParcelEntries)}
		}
		var l *line
		if err == nil {
			l, err = im.sharedLine(&e.Entry)
		}
		if err != nil {
			firstErr = cmp.Or[error](firstErr, &jsonl.LineError{Line: number, Err: errors.New(err.Error())}) // a fault of a target is no wrong call
			return nil
		}
		l.number, p = number, append(p, l)
		return nil
	})
	if limited.N == 0 {
		err = &jsonl.LineError{Line: last + 1, Err: fmt.Errorf("a sync takes %d MiB in one piece: `thinklog import` reads more", maxParcelBytes>>20)}
	}
	return p, cmp.Or(firstErr, err)
}

// sharedLine is newLine for an entry that travels between journals, and so must say what it is and where it belongs.
func (im *Importer) sharedLine(e *record.Entry) (*line, error) {
	in := input.New(im.Redact)
	l := newLine(e, in)
	switch {
	case l.UID.IsZero() || l.UID.String() != e.UID || l.Claimed.IsZero() || l.Project.IsZero() && l.ProjectName == "":
		in.Fail("a sync needs an entry's uid, time and project, as an export has them: `thinklog import` reads other lines")
	case len(l.Links) > maxLinks:
		in.Fail("it has %d links and the limit is %d", len(l.Links), maxLinks)
	}
	l.Decision, l.ofRepository = l.Decision && entry.KindOf(l.Kind).MayDecide, e.OfRepository
	return l, in.Err()
}

// Outgoing returns an entry as a sync passes it on: redacted, and if it is marked as erased, without its text.
// It fails for one that the other side would refuse.
func (im *Importer) Outgoing(e record.Entry) (record.Entry, error) {
	l, err := im.sharedLine(&e)
	out := entry.Record(&l.Entry)
	out.Erased, out.Remote, out.OfRepository = e.Erased, l.remote, e.OfRepository
	return out, err
}

// AllKnown reports whether the journal has every entry of p.
func (p Parcel) AllKnown(r *store.Reader) (bool, error) {
	for _, l := range p {
		if seq, err := r.Seq(l.UID); seq == 0 {
			return false, err
		}
	}
	return true, nil
}
