package store

import (
	"slices"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// Session summarizes the entries that one conversation wrote in one project.
type Session struct {
	ID, Project          ID
	Name, Author, Client string // "" once all its entries are erased
	FirstSeq             int64
	Entries              int
	LastTime             time.Time
}

// SessionFilter selects sessions. Zero fields select all.
type SessionFilter struct {
	// Within selects by its Sessions and Projects. One of a session's entries must have its Tag, and one must be among its Seqs.
	// Its Since and Until apply to the session's last entry. Its other fields are not used.
	Within         Filter
	Name           string
	Author, Client *string
	Named          bool // not those whose entries are all erased
	Offset, Limit  int
}

const selectSessions = "SELECT id, project, name, author, client, first_seq, entries, last_time FROM sessions"

func scanSession(row conn.Row) (s Session, err error) {
	err = row.Scan(&s.ID, &s.Project, &s.Name, &s.Author, &s.Client, &s.FirstSeq, &s.Entries, micros{&s.LastTime})
	return s, err
}

// Sessions returns the sessions that f selects, latest first.
func (r *Reader) Sessions(f SessionFilter) ([]Session, error) {
	where, args := r.sessionClauseOf(f).finish("last_time DESC, id DESC, project DESC", f.Limit)
	return conn.Collect(r.c, scanSession, selectSessions+where+" OFFSET ? + 0", append(args, max(f.Offset, 0))...)
}

// CountSessions returns how many sessions f selects, whatever its Offset and Limit.
func (r *Reader) CountSessions(f SessionFilter) (int, error) {
	return r.count("sessions", r.sessionClauseOf(f))
}

func (f *SessionFilter) clause() *clause {
	var c clause
	c.add(f.Named, "name != ''")
	c.in("id", f.Within.Sessions)
	c.add(f.Name != "", "name = ?", f.Name)
	c.add(f.Author != nil, "author = ?", f.Author)
	c.add(f.Client != nil, "client = ?", f.Client)
	c.in("project", f.Within.Projects)
	c.add(f.Within.Tag != "", `EXISTS (SELECT 1 FROM entries e INDEXED BY entries_by_session CROSS JOIN tags t
		WHERE e.session = sessions.id AND e.project = sessions.project AND t.tag = ? AND t.seq = e.seq)`, fold(f.Within.Tag))
	c.hasOneOf(f.Within.Seqs, "entries_by_session WHERE e.session = sessions.id AND e.project = sessions.project")
	c.between("last_time", f.Within.Since, f.Within.Until)
	return &c
}

type sessionKey struct{ id, project ID }

func (r *Reader) session(key sessionKey) (Session, error) {
	return scanSession(r.c.Row(selectSessions+" WHERE id = ? AND project = ?", key.id, key.project))
}

func (tx *Tx) extendSession(e *Entry) error {
	if e.Session.IsZero() {
		return nil
	}
	s, err := tx.session(sessionKey{e.Session, e.Project})
	if conn.Optional(err) != nil {
		return err
	}
	was := s
	s.add(e)
	if was.Entries > 0 && was.Name == s.Name && was.Author == s.Author && was.Client == s.Client {
		// The usual case leaves the index of names alone, which saves writing a page.
		return tx.c.Exec("UPDATE sessions SET entries = ?, last_time = ? WHERE id = ? AND project = ?",
			s.Entries, s.LastTime.UnixMicro(), s.ID, s.Project)
	}
	return tx.saveSession(s)
}

// eraseFromSession brings a session up to date with the loss of these entries' names and claimed times.
// It gives what replaySession would, without reading the whole session.
func (tx *Tx) eraseFromSession(key sessionKey, erased []Entry) error {
	s, err := tx.session(key)
	if err != nil {
		return err
	}
	source, err := tx.sourceOfSession(key)
	if err != nil {
		return err
	}
	inSession := " FROM " + source + " WHERE session = ?1 AND project = ?2"
	seq, err := conn.Value[int64](tx.c.Row("SELECT seq"+inSession+" AND NOT erased ORDER BY seq DESC LIMIT 1", key.id, key.project))
	if conn.Optional(err) != nil {
		return err
	}
	latest, err := tx.Entry(seq)
	if err != nil {
		return err
	}
	s.Name, s.Author, s.Client = latest.SessionName, latest.Writer(), latest.Client
	if slices.ContainsFunc(erased, func(e Entry) bool { return e.SessionName != s.Name || e.Writer() != s.Author || e.Client != s.Client }) {
		if err := tx.rewriteLater("sessions"); err != nil {
			return err
		}
	}
	// An erased entry counts as written when it was appended.
	for _, e := range erased {
		if e.Appended.After(s.LastTime) {
			s.LastTime = e.Appended
		}
	}
	if slices.ContainsFunc(erased, func(e Entry) bool { return !e.Claimed.Before(s.LastTime) }) {
		if err := tx.c.Row("SELECT max(time)"+inSession, key.id, key.project).Scan(micros{&s.LastTime}); err != nil {
			return err
		}
	}
	return tx.saveSession(s)
}

// smallProject selects the entries of the project ?2 if it has under 2,000, which take about a millisecond to read.
// The limit also keeps either database from choosing another index.
const smallProject = "(SELECT seq, time, erased, session, project FROM entries INDEXED BY entries_by_project WHERE project = ?2 LIMIT 2000) few"

// sourceOfSession returns what leads fastest to a session's entries in one project.
// An import may put thousands of projects into one session, and its index would then be read once for each of them.
func (r *Reader) sourceOfSession(key sessionKey) (string, error) {
	byProject, err := conn.Value[bool](r.c.Row("SELECT CASE WHEN EXISTS (SELECT 1 FROM sessions WHERE id = ?1 AND project != ?2)"+
		" THEN (SELECT count(*) < 2000 FROM "+smallProject+") ELSE FALSE END", key.id, key.project))
	if byProject {
		return smallProject, err
	}
	return "entries INDEXED BY entries_by_session", err
}

func (tx *Tx) saveSession(s Session) error {
	return tx.c.Exec(`INSERT INTO sessions VALUES (?1,?2,?3,?4,?5,?6,?7,?8) ON CONFLICT (id, project)
		DO UPDATE SET (name, author, client, first_seq, entries, last_time) = (?3,?4,?5,?6,?7,?8)`,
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
		s.Name, s.Author, s.Client = e.SessionName, e.Writer(), e.Client
	}
}

// replaySession works a session out from its entries.
func (r *Reader) replaySession(id, project ID) (s Session, err error) {
	err = r.eachEntry(Filter{Sessions: []ID{id}, Projects: []ID{project}}, s.add)
	return s, err
}
