package store

import (
	"database/sql/driver"
	"path"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/mention"
	"github.com/thinklog/thinklog/store/lazy"
)

// PathsInText returns the paths that the entry's texts name, in the form of Files. They need not be relative to the repository.
func (b *Body) PathsInText() []string { return mention.Paths(b.Prose()...) }

// A key of the table files is a file's name, a slash, one of these marks, and its path.
// So one look-up finds a file however much of its path was written.
const (
	givenMark  = "="
	inTextMark = "~"
)

var storedLines = lazy.Regexp(`:\d+(-\d+)?$`)

func (b *Body) fileKeys() []driver.Value {
	keyWith := func(mark string) func(string) string {
		return func(file string) string {
			file = storedLines().ReplaceAllString(file, "")
			return strings.Trim(path.Base(file), "/") + "/" + mark + file
		}
	}
	return append(distinctKeys(b.Files, keyWith(givenMark)), distinctKeys(b.PathsInText(), keyWith(inTextMark))...)
}

// Mention says that an entry names a path.
type Mention struct {
	Seq      int64
	Kind     Kind
	Path     string // without line numbers
	InText   bool   // and not in Files
	Time     time.Time
	Decision bool
	Workflow ID
}

// Mentions returns the mentions, by the entries within f, of the paths whose last element is name. Its cost follows their number.
// f must have no Digest, and its Newest, Offset and Limit are ignored.
func (r *Reader) Mentions(name string, f Filter) ([]Mention, error) {
	return r.mentions("m.path", name, f)
}

// MentionsUnder is like Mentions, for the paths within a folder, or for ".", all. It reads every mention in the journal.
func (r *Reader) MentionsUnder(folder string, f Filter) ([]Mention, error) {
	return r.mentions("substr(m.path, instr(m.path, '/') + 2)", folder, f)
}

func (r *Reader) mentions(column, prefix string, f Filter) ([]Mention, error) {
	c := r.clauseOf(f)
	c.add(prefix != ".", column+" >= ? AND "+column+" < ?", prefix+"/", prefix+"0") // 0 is the character after the slash
	return conn.Collect(r.c, func(row conn.Row) (m Mention, err error) {
		if err = row.Scan(&m.Seq, &m.Kind, &m.Path, micros{&m.Time}, &m.Decision, &m.Workflow); err == nil {
			_, marked, _ := strings.Cut(m.Path, "/")
			m.Path, m.InText = strings.CutPrefix(marked, inTextMark)
			if !m.InText {
				m.Path = strings.TrimPrefix(marked, givenMark)
			}
		}
		return m, err
	}, "SELECT e.seq, e.kind, m.path, e.time, e.decision, e.workflow FROM files m CROSS JOIN entries e ON e.seq = m.seq"+c.String()+" ORDER BY m.path, m.seq", c.args...)
}

func (b *Body) headKeys() []driver.Value {
	if b.Commit+b.Branch == "" {
		return nil
	}
	return []driver.Value{b.Commit + " " + b.Branch}
}

// Head is what was checked out when an entry was written. Commit and Branch may be "".
type Head struct {
	Seq               int64
	Kind              Kind
	Time              time.Time
	Session, Workflow ID
	Decision          bool
	Commit, Branch    string
}

// Head returns that of e.
func (e *Entry) Head() Head {
	return Head{e.Seq, e.Kind, e.Time(), e.Session, e.Workflow, e.IsDecision(), e.Commit, e.Branch}
}

// Heads returns the Head of each entry that f selects, without the cost of reading bodies. It ignores f's Offset.
func (r *Reader) Heads(f Filter) ([]Head, error) {
	source, where, args, err := r.plan(f)
	if err != nil {
		return nil, err
	}
	return conn.Collect(r.c, func(row conn.Row) (h Head, err error) {
		err = row.Scan(&h.Seq, &h.Kind, micros{&h.Time}, &h.Session, &h.Workflow, &h.Decision, &h.Commit)
		h.Commit, h.Branch, _ = strings.Cut(h.Commit, " ")
		return h, err
	}, "SELECT e.seq, e.kind, e.time, e.session, e.workflow, e.decision, coalesce(head, '') FROM "+source+" LEFT JOIN heads ON heads.seq = e.seq"+where, args...)
}

// EachHead returns the Head of a project's first entry on each commit of each branch, and of its last on each branch without a commit.
// It reads a row for each of the project's entries.
func (r *Reader) EachHead(project ID) ([]Head, error) {
	seqs, err := conn.Collect(r.c, conn.Value[int64],
		"SELECT CASE WHEN instr(h.head, ' ') = 1 THEN max(h.seq) ELSE min(h.seq) END FROM entries e INDEXED BY entries_by_project CROSS JOIN heads h ON h.seq = e.seq WHERE e.project = ? GROUP BY h.head", project)
	if len(seqs) == 0 {
		return nil, err
	}
	return r.Heads(Filter{Seqs: seqs})
}

// Replacing is an entry that replaces others, with what was checked out when it was written.
type Replacing struct {
	Time           time.Time
	Commit, Branch string
	Replaces       Numbers
}

// LatestReplacing returns up to limit of a project's entries that replace others and have a branch or a commit, the latest first.
func (r *Reader) LatestReplacing(project ID, limit int) ([]Replacing, error) {
	return conn.Collect(r.c, func(row conn.Row) (e Replacing, err error) {
		err = row.Scan(micros{&e.Time}, &e.Commit, &e.Replaces)
		e.Commit, e.Branch, _ = strings.Cut(e.Commit, " ")
		return e, err
	}, `SELECT s.time, h.head, s.replaces FROM standing s INDEXED BY replacements CROSS JOIN heads h ON h.seq = s.seq
		WHERE s.project = ? AND s.replaces IS NOT NULL ORDER BY s.time DESC LIMIT ? + 0`, project, limit)
}

// OnBranch returns the numbers of the entries of any project that were written on a branch, in order. It reads every entry's Head.
func (r *Reader) OnBranch(name string) ([]int64, error) {
	return conn.Collect(r.c, conn.Value[int64], "SELECT seq FROM heads WHERE substr(head, instr(head, ' ') + 1) = ? ORDER BY seq", name)
}

// OnCommit is like OnBranch, for the commits whose hashes start with prefix.
func (r *Reader) OnCommit(prefix string) ([]int64, error) {
	return conn.Collect(r.c, conn.Value[int64], "SELECT seq FROM heads WHERE head >= ? AND head < ? ORDER BY seq", prefix, prefix+"g")
}

// FirstTime returns the earliest time of a project's entries that are not of some kinds, or the zero time if it has none.
func (r *Reader) FirstTime(project ID, without ...Kind) (t time.Time, err error) {
	// With = in place of BETWEEN, PostgreSQL may walk all entries in order of time.
	c := (&Filter{NotKinds: without}).clause()
	c.add(true, "project BETWEEN ? AND ?", project, project)
	err = r.c.Row("SELECT time FROM entries e INDEXED BY entries_by_project"+c.String()+" ORDER BY project, time LIMIT 1", c.args...).Scan(micros{&t})
	return t, conn.Optional(err)
}
