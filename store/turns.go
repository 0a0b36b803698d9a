package store

import "github.com/thinklog/thinklog/store/internal/conn"

// WithTurnsOf returns a Reader that shows no turn of another author. Lists and counts leave such a turn out, and so a session that
// has nothing else. Asked for by its number, it comes Hidden. Turns that name no author are shown. For "", the Reader shows all.
func (r *Reader) WithTurnsOf(author string) *Reader {
	own := *r
	own.turnsOf = author
	return &own
}

// hide takes the text from another author's turn.
func (r *Reader) hide(e *Entry) {
	if r.turnsOf != "" && e.Kind == Turn && e.Author != "" && e.Author != r.turnsOf {
		e.Body, e.Erased, e.Hidden = Body{Claimed: e.Claimed}, true, true
	}
}

// clauseOf returns the conditions of f and of the Reader. Only a session's author can be compared in SQL, so hide checks the entry's own too.
func (r *Reader) clauseOf(f Filter) *clause {
	c := f.clause()
	c.add(f.Holds != "" && !r.now.IsZero(), "NOT EXISTS (SELECT 1 FROM expiries x WHERE x.seq = e.seq AND x.expiry <= ?)", r.now.UnixMicro())
	c.add(r.turnsOf != "", "(e.kind != 'turn' OR EXISTS (SELECT 1 FROM sessions o WHERE o.id = e.session AND o.project = e.project AND o.author IN ('', ?)))", r.turnsOf)
	return c
}

// sessionClauseOf is clauseOf for sessions.
func (r *Reader) sessionClauseOf(f SessionFilter) *clause {
	c := f.clause()
	c.add(r.turnsOf != "", "(author IN ('', ?) OR EXISTS (SELECT 1 FROM entries e INDEXED BY entries_by_session WHERE e.session = sessions.id AND e.kind != 'turn'))", r.turnsOf)
	return c
}

// HasCaptured reports whether the journal has any entry of a kind, which is Turn or Commit. It costs one look-up.
func (r *Reader) HasCaptured(kind Kind) (bool, error) {
	return conn.Value[bool](r.c.Row("SELECT EXISTS (SELECT 1 FROM entries WHERE (kind = 'turn' OR kind = 'commit') AND kind = ?)", kind))
}
