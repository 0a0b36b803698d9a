package store

import (
	"math"
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// Relation is a guess that a thought is on the matter of an earlier one. It is outside the log, and changes nothing that stands.
// Since it was made, either may have gone to another project.
type Relation struct {
	Earlier, Later int64
	Odds           float64 // a logarithm
	SameSubject    bool    // both are decisions, and the later one could replace the other
}

const oddsScale = 1000

// RelationsAfter returns the relations that have one of these entries as the earlier one, the highest odds first.
func (r *Reader) RelationsAfter(seqs []int64) ([]Relation, error) {
	var c clause
	c.among("earlier", append([]int64{}, seqs...))
	return conn.Collect(r.c, func(row conn.Row) (found Relation, err error) {
		var odds int64
		err = row.Scan(&found.Earlier, &found.Later, &odds, &found.SameSubject)
		found.Odds = float64(odds) / oddsScale
		return found, err
	}, "SELECT earlier, later, odds, same_subject FROM relations"+c.String()+" ORDER BY odds DESC, later DESC", c.args...)
}

// Unrelated is an entry whose relations are yet to be guessed.
type Unrelated struct {
	Seq int64
	// Again says that it has been related before.
	Again   bool
	project ID
}

// Unrelated returns up to limit of those, one project at a time. The ones that have never been related come first, and with onlyNew, alone.
func (r *Reader) Unrelated(limit int, onlyNew bool) ([]Unrelated, error) {
	var c clause
	c.add(onlyNew, "again = FALSE")
	where, args := c.finish("again, project, seq", limit)
	return conn.Collect(r.c, func(row conn.Row) (u Unrelated, err error) {
		err = row.Scan(&u.Seq, &u.Again, &u.project)
		return u, err
	}, "SELECT seq, again, project FROM unrelated"+where, args...)
}

// CountUnrelated counts the same, but stops at most.
func (r *Reader) CountUnrelated(most int, onlyNew bool) (int, error) {
	var c clause
	c.add(onlyNew, "again = FALSE")
	return conn.Value[int](r.c.Row("SELECT count(*) FROM (SELECT 1 FROM unrelated"+c.String()+" LIMIT ? + 0) counted", append(c.args, most)...))
}

// relateAfter makes the entries after one Unrelated. Appending does this, unless RelateNew is called.
func (tx *Tx) relateAfter(seq int64) error {
	var c clause
	c.add(true, "seq > ?", seq)
	return tx.relateLater(&c, false)
}

// Relate makes some entries Unrelated. again says that the relations which they have will do meanwhile.
func (tx *Tx) Relate(seqs []int64, again bool) error {
	if len(seqs) == 0 {
		return nil
	}
	var c clause
	c.among("seq", seqs)
	return tx.relateLater(&c, again)
}

func (tx *Tx) relateLater(c *clause, again bool) error {
	c.add(true, "+kind IN ('thought', 'step') AND NOT erased")
	return tx.c.Exec("INSERT INTO unrelated SELECT ?, project, seq FROM entries"+c.String()+" ON CONFLICT DO NOTHING", slices.Insert(c.args, 0, any(again))...)
}

// RelateNew stores the relations of the entry seq, which must be the only thought that tx appends. They were guessed when the journal
// had so many entries. If others have come in between, it is to be related again.
func (tx *Tx) RelateNew(seq, guessedAt int64, relations []Relation) error {
	tx.isRelated = true
	if err := tx.addRelations(relations); err != nil || seq == guessedAt+1 {
		return err
	}
	return tx.Relate([]int64{seq}, true)
}

// SetRelations replaces those of an Unrelated entry with earlier ones, and makes it related.
func (tx *Tx) SetRelations(u Unrelated, relations []Relation) error {
	if err := tx.c.Exec("DELETE FROM unrelated WHERE again = ? AND project = ? AND seq = ?", u.Again, u.project, u.Seq); err != nil {
		return err
	}
	if err := tx.c.Exec("DELETE FROM relations WHERE later = ?", u.Seq); err != nil {
		return err
	}
	return tx.addRelations(relations)
}

// addRelations passes over those of an entry that was erased after they were guessed.
func (tx *Tx) addRelations(relations []Relation) (err error) {
	for i := 0; i < len(relations) && err == nil; i++ {
		r := relations[i]
		err = tx.c.Exec("INSERT INTO relations SELECT a.seq, b.seq, ?3, ?4 FROM entries a, entries b WHERE a.seq = ?1 AND b.seq = ?2 AND NOT a.erased AND NOT b.erased",
			r.Later, r.Earlier, int64(math.Round(r.Odds*oddsScale)), r.SameSubject)
	}
	return err
}

func (tx *Tx) dropRelations(seq int64) error {
	return tx.c.Exec("DELETE FROM relations WHERE later = ?1 OR earlier = ?1", seq)
}
