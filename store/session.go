package store

import "time"

// Session is one session's share of one project.
type Session struct {
	ID, Project          ID
	Name, Author, Client string // "" once all its entries are erased
	FirstSeq             int64
	Entries              int
	LastTime             time.Time
}

// SessionFilter selects sessions. Zero fields select all.
type SessionFilter struct {
	IDs            []ID
	Name           string
	Author, Client *string
	Projects       []ID
	Tag            string
	Since, Until   time.Time // of the last entry; Until is excluded
	Limit          int
}

const selectSessions = "SELECT id, project, name, author, client, first_seq, entries, last_time FROM sessions"

func scanSession(row scanner) (s Session, err error) {
	err = row.Scan(&s.ID, &s.Project, &s.Name, &s.Author, &s.Client, &s.FirstSeq, &s.Entries, micros{&s.LastTime})
	return s, err
}

// Sessions returns the sessions that f selects, latest first.
func (r *Reader) Sessions(f SessionFilter) ([]Session, error) {
	var c clause
	c.in("id", f.IDs)
	c.add(f.Name != "", "name = ?", f.Name)
	c.add(f.Author != nil, "author = ?", f.Author)
	c.add(f.Client != nil, "client = ?", f.Client)
	c.in("project", f.Projects)
	c.add(f.Tag != "", `EXISTS (SELECT 1 FROM entries e INDEXED BY entries_by_session CROSS JOIN tags t
		WHERE e.session = sessions.id AND e.project = sessions.project AND t.tag = ? AND t.seq = e.seq)`, fold(f.Tag))
	c.between("last_time", f.Since, f.Until)
	where, args := c.finish("last_time DESC", f.Limit)
	return collect(r, scanSession, selectSessions+where, args...)
}

func (tx *Tx) extendSession(e *Entry) error {
	if e.Session.IsZero() {
		return nil
	}
	s, err := scanSession(tx.row(selectSessions+" WHERE id = ? AND project = ?", e.Session, e.Project))
	if optional(err) != nil {
		return err
	}
	was := s
	s.add(e)
	if was.Entries > 0 && was.Name == s.Name && was.Author == s.Author && was.Client == s.Client {
		// The usual case leaves the index of names alone, which saves writing a page.
		return tx.exec("UPDATE sessions SET entries = ?, last_time = ? WHERE id = ? AND project = ?",
			s.Entries, s.LastTime.UnixMicro(), s.ID, s.Project)
	}
	return tx.saveSession(s)
}

func (tx *Tx) saveSession(s Session) error {
	return tx.exec("INSERT OR REPLACE INTO sessions VALUES (?,?,?,?,?,?,?,?)",
		s.ID, s.Project, s.Name, s.Author, s.Client, s.FirstSeq, s.Entries, s.LastTime.UnixMicro())
}

// add accounts for the session's next entry.
func (s *Session) add(e *Entry) {
	at := e.Time().Truncate(time.Microsecond)
	if s.Entries == 0 {
		*s = Session{ID: e.Session, Project: e.Project, FirstSeq: e.Seq, LastTime: at}
	}
	s.Entries++
	if at.After(s.LastTime) {
		s.LastTime = at
	}
	if !e.Erased {
		s.Name, s.Author, s.Client = e.SessionName, e.Author, e.Client
	}
}

// replaySession works a session out from its entries.
func (r *Reader) replaySession(id, project ID) (s Session, err error) {
	err = r.visit(Filter{Sessions: []ID{id}, Projects: []ID{project}}, s.add)
	return s, err
}
