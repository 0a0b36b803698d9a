package store

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/thinklog/thinklog/store/internal/ledger"
)

// bundlePage is how many entries of a bundle are read in one snapshot.
const bundlePage = 64

// WriteBundle writes the entries with these numbers, which must be whole traces in order, each with
// the proof that the checkpoint to covers it. It holds no snapshot while it waits for w.
func (j *Journal) WriteBundle(ctx context.Context, w io.Writer, seqs []int64, to Checkpoint) error {
	out, tombstones := ledger.NewBundleWriter(w, to.String()), map[int64]bool{}
	err := j.addProven(ctx, out, seqs, to, func(r *Reader, p *ledger.Proven) error {
		if !ledger.Wiped(p.Salt) {
			return nil
		}
		p.Salt, p.Body = nil, ""
		tombstone, err := r.coveredTombstone(p.Envelope, to)
		tombstones[tombstone] = true
		return err
	})
	if err != nil {
		return err
	}
	out.StartTombstones()
	err = j.addProven(ctx, out, slices.Sorted(maps.Keys(tombstones)), to, func(_ *Reader, p *ledger.Proven) error {
		p.Salt, p.Body = nil, ""
		return nil
	})
	if err != nil {
		return err
	}
	return out.Close()
}

// addProven adds entries to a bundle, a page at a time. trim removes from each what the bundle must not hold.
func (j *Journal) addProven(ctx context.Context, out *ledger.BundleWriter, seqs []int64, to Checkpoint, trim func(*Reader, *ledger.Proven) error) error {
	for page := range slices.Chunk(seqs, bundlePage) {
		proven := make([]ledger.Proven, len(page))
		err := j.View(ctx, func(r *Reader) error {
			err := r.extends(to)
			for i := 0; i < len(page) && err == nil; i++ {
				if proven[i], err = r.prove(page[i], to.Size); err == nil {
					err = trim(r, &proven[i])
				}
			}
			return err
		})
		for i := 0; i < len(proven) && err == nil; i++ {
			err = out.Add(proven[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) prove(seq, size int64) (p ledger.Proven, err error) {
	var body []byte
	err = r.c.Row("SELECT envelope, salt, body FROM entries LEFT JOIN bodies USING (seq) WHERE seq = ?", seq).
		Scan(&p.Envelope, &p.Salt, &body)
	if err != nil {
		return p, err
	}
	p.Body = string(body)
	p.Proof, err = tlog.ProveRecord(size, seq-1, ledger.Subtrees(r.subtree))
	return p, err
}

// coveredTombstone returns the tombstone of an erased entry, which must be within the checkpoint.
func (r *Reader) coveredTombstone(envelope []byte, to Checkpoint) (int64, error) {
	e, err := decodeEnvelope(envelope)
	if err != nil {
		return 0, err
	}
	tombstone, err := r.tombstone(&e)
	if err == nil && (tombstone == 0 || tombstone > to.Size) {
		err = badEntry(e.Seq, "has no text, and the checkpoint covers no tombstone for it: use a later checkpoint")
	}
	return tombstone, err
}

// VerifyBundle checks a bundle without any journal, and returns its checkpoint and
// entries. Each entry is in that log, unchanged, and none is missing before the last.
func VerifyBundle(data []byte) (Checkpoint, []Entry, error) {
	b, err := ledger.ParseBundle(data)
	if err != nil {
		return Checkpoint{}, nil, err
	}
	c, err := ParseCheckpoint(b.Checkpoint)
	if err != nil {
		return c, nil, err
	}
	var tombstones []Envelope
	for _, p := range b.Tombstones {
		t, err := checkProven(p, c)
		if err != nil {
			return c, nil, err
		}
		tombstones = append(tombstones, t.Envelope)
	}
	var entries []Entry
	last := map[ID]tlog.Hash{} // several authors' sessions can share a name
	for _, p := range b.Entries {
		e, err := checkProven(p, c)
		switch {
		case err != nil:
			return c, nil, err
		case len(entries) > 0 && e.Workflow != entries[0].Workflow, e.trace().IsZero():
			return c, nil, badEntry(e.Seq, "is not of this trace")
		case e.prev != last[e.trace()]:
			return c, nil, badEntry(e.Seq, "does not follow the entry before it: one is missing or out of order")
		case ledger.Wiped(p.Salt) && !slices.ContainsFunc(tombstones, func(t Envelope) bool { return t.erases(&e.Envelope) }):
			return c, nil, badEntry(e.Seq, "has lost its body, and no tombstone accounts for that")
		}
		last[e.trace()] = tlog.RecordHash(p.Envelope)
		entries = append(entries, e)
	}
	return c, entries, nil
}

func checkProven(p ledger.Proven, c Checkpoint) (Entry, error) {
	if len(p.Envelope) > 0 && p.Envelope[0] > typedFormat {
		return Entry{}, errors.New("an entry of the bundle has a format that this release does not know: if a newer thinklog wrote it, upgrade")
	}
	e, err := decodeEnvelope(p.Envelope)
	if err != nil {
		return Entry{}, errors.New("an envelope of the bundle does not decode")
	}
	if e.Seq < 1 || tlog.CheckRecord(p.Proof, c.Size, c.Root, e.Seq-1, tlog.RecordHash(p.Envelope)) != nil {
		return Entry{}, badEntry(e.Seq, "is not in the log of the bundle's checkpoint")
	}
	if (p.Body != "" || !ledger.Wiped(p.Salt)) && ledger.Commit(p.Salt, []byte(p.Body)) != e.commitment {
		return Entry{}, badEntry(e.Seq, "has a body that does not match its envelope")
	}
	return decodeEntry(p.Envelope, p.Salt, []byte(p.Body))
}
