package store

import (
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// A Note changes what the index holds of an old entry. The table revisions says where, by blocks of this many entries.
const revisionBlock = 256

func (tx *Tx) revise(seq int64) error {
	tx.revised = true
	return tx.c.Exec("INSERT INTO revisions SELECT ?, max(seq) FROM entries WHERE TRUE ON CONFLICT (block) DO UPDATE SET size = excluded.size", (seq-1)/revisionBlock)
}

// Revised reports whether a thought has gained or lost a Note in this transaction. It can tell only after Settle.
func (tx *Tx) Revised() bool { return tx.revised }

// Revision changes whenever one of the entries first to last, or one near them, gains or loses a Note. It is "" if none ever has.
func (r *Reader) Revision(first, last int64) (string, error) {
	uid, err := conn.Value[ID](r.c.Row("SELECT uid FROM entries WHERE seq = (SELECT max(size) FROM revisions WHERE block BETWEEN ? AND ?)",
		(first-1)/revisionBlock, (last-1)/revisionBlock))
	return uid.String(), conn.Optional(err)
}

// LastChange returns a number that grows whenever an existing entry changes: by an erasure, a merge of projects or a Note.
func (r *Reader) LastChange() (int64, error) {
	return conn.Value[int64](r.c.Row(`SELECT (SELECT coalesce(max(seq), 0) FROM entries INDEXED BY erasures WHERE kind = 'erasure')
		+ (SELECT coalesce(max(size), 0) FROM revisions) + (` + countMerges + ")"))
}

// notesOn returns the numbers of the entries that hold a Note on any of these, even a retracted one.
func (r *Reader) notesOn(seqs []int64) (notes []int64, err error) {
	for some := range slices.Chunk(seqs, fewSeqs) {
		var c clause
		c.among("t.seq", some)
		holders, err := conn.Collect(r.c, conn.Value[int64], "SELECT l.seq FROM entries t CROSS JOIN links l ON l.target = t.uid"+c.String()+" AND l.type = 'from'", c.args...)
		if err != nil {
			return nil, err
		}
		err = r.eachEntry(Filter{Seqs: append([]int64{}, holders...)}, func(e *Entry) {
			if e.Distilled {
				notes = append(notes, e.Seq)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return notes, nil
}
