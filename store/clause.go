package store

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"
)

// clause builds a WHERE clause. Values only ever go in as arguments.
type clause struct {
	terms []string
	args  []any
}

func (c *clause) add(applies bool, term string, args ...any) {
	if applies {
		c.terms, c.args = append(c.terms, term), append(c.args, args...)
	}
}

// in confines column to ids, unless ids is nil.
func (c *clause) in(column string, ids []ID) { addIn(c, column, ids) }

func addIn[T ID | Kind](c *clause, column string, values []T) {
	if len(values) == 0 {
		c.add(values != nil, "FALSE")
		return
	}
	c.terms = append(c.terms, column+" IN ("+strings.TrimPrefix(strings.Repeat(",?", len(values)), ",")+")")
	for _, value := range values {
		c.args = append(c.args, value)
	}
}

// fewSeqs is how many entry numbers are looked up one by one.
const fewSeqs = 2000

// among confines column to these entry numbers, unless seqs is nil. Many go in as one byte for each number
// from the least to the greatest, so that a page of them does not cost as much as all.
func (c *clause) among(column string, seqs []int64) {
	if seqs == nil {
		return
	}
	if len(seqs) <= fewSeqs {
		list, _ := json.Marshal(seqs) // numbers always encode
		c.add(true, column+" IN (SELECT value FROM json_each(?))", string(list))
		return
	}
	first, last := slices.Min(seqs), slices.Max(seqs)
	marked := make([]byte, last-first+1)
	for _, seq := range seqs {
		marked[seq-first] = 1
	}
	c.add(true, column+" BETWEEN ? AND ? AND substr(?, "+column+" - ? + 1, 1) = x'01'", first, last, marked, first)
}

// hasOneOf requires that the row has an entry whose number is in seqs, unless seqs is nil.
// indexAndCondition names an index of entries, followed by the WHERE clause that ties an entry e to the row.
func (c *clause) hasOneOf(seqs []int64, indexAndCondition string) {
	var member clause
	member.among("+e.seq", seqs)
	if seqs != nil {
		c.add(true, "EXISTS (SELECT 1 FROM entries e INDEXED BY "+indexAndCondition+" AND "+member.terms[0]+")", member.args...)
	}
}

// between confines column to the times from since up to, but not including, until.
func (c *clause) between(column string, since, until time.Time) {
	c.add(!since.IsZero(), column+" >= ?", since.UnixMicro())
	c.add(!until.IsZero(), column+" < ?", until.UnixMicro())
}

// finish returns the clause with an order and a limit (0 for none), and its arguments.
func (c *clause) finish(order string, limit int) (string, []any) {
	if limit <= 0 {
		limit = math.MaxInt
	}
	// A bare parameter as the limit would make SQLite plan the statement anew on every run.
	return c.String() + " ORDER BY " + order + " LIMIT ? + 0", append(c.args, limit)
}

func (c *clause) String() string {
	if len(c.terms) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.terms, " AND ")
}
