package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

const bundleFormat = 1

// bundle is one trace with the proof that it is in a log. It repeats nothing
// outside what the proofs cover, so there is nothing to change unnoticed.
type bundle struct {
	Format     int           `json:"thinklog_bundle"`
	Checkpoint string        `json:"checkpoint"`
	Entries    []provenEntry `json:"entries"`
	Tombstones []provenEntry `json:"tombstones,omitempty"` // of the erased entries, without bodies
}

type provenEntry struct {
	Envelope []byte           `json:"envelope"`
	Salt     []byte           `json:"salt,omitempty"`
	Body     string           `json:"body,omitempty"`
	Proof    tlog.RecordProof `json:"proof"`
}

// Bundle returns the entries with these numbers, which must be whole traces in
// order, each with the proof that the checkpoint to covers it.
func (r *Reader) Bundle(seqs []int64, to Checkpoint) ([]byte, error) {
	if err := r.extends(to); err != nil {
		return nil, err
	}
	b := bundle{Format: bundleFormat, Checkpoint: to.String()}
	var tombstones []int64
	for _, seq := range seqs {
		p, err := r.prove(seq, to.Size)
		if err != nil {
			return nil, err
		}
		if wiped(p.Salt) {
			p.Salt, p.Body = nil, ""
			e, err := decodeEnvelope(p.Envelope)
			if err != nil {
				return nil, err
			}
			tombstone, err := r.tombstone(&e)
			if err != nil {
				return nil, err
			}
			if tombstone == 0 || tombstone > to.Size {
				return nil, badEntry(seq, "has no text, and the checkpoint covers no tombstone for it: use a later checkpoint")
			}
			tombstones = append(tombstones, tombstone)
		}
		b.Entries = append(b.Entries, p)
	}
	slices.Sort(tombstones)
	for _, seq := range slices.Compact(tombstones) {
		p, err := r.prove(seq, to.Size)
		if err != nil {
			return nil, err
		}
		b.Tombstones = append(b.Tombstones, provenEntry{Envelope: p.Envelope, Proof: p.Proof})
	}
	data, err := json.MarshalIndent(b, "", " ")
	return append(data, '\n'), err
}

func (r *Reader) prove(seq, size int64) (p provenEntry, err error) {
	var body []byte
	err = r.row("SELECT envelope, salt, body FROM entries LEFT JOIN bodies USING (seq) WHERE seq = ?", seq).
		Scan(&p.Envelope, &p.Salt, &body)
	if err != nil {
		return p, err
	}
	p.Body = string(body)
	p.Proof, err = tlog.ProveRecord(size, seq-1, r.hashReader())
	return p, err
}

// VerifyBundle checks a bundle without any journal, and returns its checkpoint and
// entries. Each entry is in that log, unchanged, and none is missing before the last.
func VerifyBundle(data []byte) (Checkpoint, []Entry, error) {
	var b bundle
	if err := json.Unmarshal(data, &b); err != nil || b.Format < 1 || len(b.Entries) == 0 {
		return Checkpoint{}, nil, errors.New("not a bundle, or cut short: make one with `thinklog export ID --format bundle`")
	}
	if b.Format > bundleFormat {
		return Checkpoint{}, nil, fmt.Errorf("the bundle has format %d and this release reads %d: upgrade thinklog", b.Format, bundleFormat)
	}
	c, err := ParseCheckpoint(b.Checkpoint)
	if err != nil {
		return c, nil, err
	}
	var tombstones []Envelope
	for _, p := range b.Tombstones {
		t, err := p.check(c)
		if err != nil {
			return c, nil, err
		}
		tombstones = append(tombstones, t.Envelope)
	}
	var entries []Entry
	last := map[ID]tlog.Hash{} // several authors' sessions can share a name
	for _, p := range b.Entries {
		e, err := p.check(c)
		switch {
		case err != nil:
			return c, nil, err
		case len(entries) > 0 && e.Workflow != entries[0].Workflow, e.trace().IsZero():
			return c, nil, badEntry(e.Seq, "is not of this trace")
		case e.prev != last[e.trace()]:
			return c, nil, badEntry(e.Seq, "does not follow the entry before it: one is missing or out of order")
		case wiped(p.Salt) && !slices.ContainsFunc(tombstones, func(t Envelope) bool { return t.erases(&e.Envelope) }):
			return c, nil, badEntry(e.Seq, "has lost its body, and no tombstone accounts for that")
		}
		last[e.trace()] = tlog.RecordHash(p.Envelope)
		entries = append(entries, e)
	}
	return c, entries, nil
}

func (p *provenEntry) check(c Checkpoint) (Entry, error) {
	e, err := decodeEnvelope(p.Envelope)
	if err != nil {
		return Entry{}, errors.New("an envelope of the bundle does not decode")
	}
	if e.Seq < 1 || tlog.CheckRecord(p.Proof, c.Size, c.Root, e.Seq-1, tlog.RecordHash(p.Envelope)) != nil {
		return Entry{}, badEntry(e.Seq, "is not in the log of the bundle's checkpoint")
	}
	if (p.Body != "" || !wiped(p.Salt)) && commit(p.Salt, []byte(p.Body)) != e.commitment {
		return Entry{}, badEntry(e.Seq, "has a body that does not match its envelope")
	}
	return decodeEntry(p.Envelope, p.Salt, []byte(p.Body))
}
