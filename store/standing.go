package store

import (
	"cmp"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// Role says in what way later work must respect a thought. Most thoughts have none.
type Role string

// The roles. A rule, a finding, a question and a dead end have their role as a tag.
const (
	Rule     Role = "rule"
	Decision Role = "decision"
	Finding  Role = "finding"
	Question Role = "question"
	// DeadEnd is the role of a thought that tells of a failed attempt. An attempt that is reported as failed holds as one too.
	DeadEnd Role = "dead_end"
	Scratch Role = "scratch" // only a Note gives it, to a thought that does not last
)

// AllRoles lists them.
func AllRoles() Roles { return Roles{Scratch, DeadEnd, Question, Finding, Decision, Rule} }

// Lasts reports whether later work must respect a thought of this role.
func (r Role) Lasts() bool { return r != "" && r != Scratch }

// What a thought may say of the one that it is about.
const (
	Worked    = "worked"
	Failed    = "failed"
	Retracted = "retracted"
)

// Standing is what the rest of its project says of an entry. It is kept in the table standing, so reading it costs nothing more.
type Standing struct {
	// Role is the entry's own, that of its Note, or that of what it replaces. An erased entry keeps it.
	Role Role
	// Holds is what the entry is today: its Role while it stands and is neither answered nor waiting, DeadEnd if it failed, and otherwise "".
	Holds Role

	Replaces     Numbers // the entries that it names in supersedes, also those that were added later
	SupersededBy Numbers
	ReplacedIn   int64 // the entry that holds the latest link to replace it, or the step that went back on it

	ReportedIn  Numbers // the thoughts that are about it, oldest first
	Outcome     string  // the latest that those give, unless that report is retracted
	OutcomeIn   int64
	RetractedIn int64 // the retraction that is in force, or 0

	NotedIn int64 // the entry that holds its Note, or 0

	Expired bool // it is past its time, for a Reader that knows the time
}

// DeadEnd reports whether the entry failed. A rule that failed was only broken.
func (st Standing) DeadEnd() bool { return st.Outcome == Failed && st.Role != Rule && !st.Expired }

// Stands reports whether the entry is not superseded, retracted, expired or a dead end.
func (st Standing) Stands() bool {
	return len(st.SupersededBy) == 0 && st.RetractedIn == 0 && !st.Expired && !st.DeadEnd()
}

// IsDecision reports whether e is a decision, or replaces one, whether or not it stands.
func (e *Entry) IsDecision() bool { return !e.Erased && (e.Decision || e.Standing.Role == Decision) }

// HasTag reports whether the entry has a tag, in any letter case.
func (b *Body) HasTag(tag string) bool {
	return slices.ContainsFunc(b.Tags, func(t string) bool { return strings.EqualFold(t, tag) })
}

// OwnRole returns the role that the entry's own text and tags give it.
func (b *Body) OwnRole() Role {
	switch {
	case b.HasTag(string(Rule)):
		return Rule
	case b.HasTag(string(Question)):
		return Question
	case b.Decision:
		return Decision
	case b.HasTag(string(Finding)):
		return Finding
	case b.HasTag(string(DeadEnd)):
		return DeadEnd
	}
	return ""
}

// Roles is a list of roles, from the lightest to the weightiest.
type Roles []Role

// Inheritable returns the roles that e can take over from what it replaces.
func (e *Entry) Inheritable() Roles {
	text := strings.TrimSpace(e.Thought)
	switch {
	case e.OwnRole() == Question, e.Erased && e.Standing.Role == Question:
		return nil
	case e.Document() != "": // a file's own words say what each of its versions is, and a note that a rule was removed is no rule
		return nil
	case strings.TrimRight(text, "?？؟") != text:
		return Roles{Question, Finding, Decision, Rule}
	}
	return Roles{Finding, Decision, Rule} // what replaces a question and does not end in a question mark answers it
}

// Inherit returns the role of a thought that can inherit these roles, has the role now so far, and replaces one that has the role old.
func (inheritable Roles) Inherit(now, old Role) Role {
	if slices.Index(inheritable, old) > slices.Index(inheritable, now) {
		return old
	}
	return now
}

// ClockSlack is how far ahead an entry may be dated, by a wrong clock or time zone.
const ClockSlack = 24 * time.Hour

func (e *Entry) order() int64 { return cmp.Or(e.Order, e.Time().UnixMicro()) }

// Postdated reports whether e claims a time that had not come when it was imported.
func (e *Entry) Postdated() bool {
	return e.Imported && e.order() > e.Appended.Add(ClockSlack).UnixMicro()
}

// rank places an entry in time. A postdated one comes before all others, so that its date gains it nothing.
func (e *Entry) rank() int64 {
	if e.Postdated() {
		return math.MinInt64 + e.order()
	}
	return e.order()
}

// ByTime orders entries from the oldest to the latest, with the postdated ones first.
func ByTime(a, b *Entry) int {
	return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Seq, b.Seq))
}

// CountHolding returns how many of a project's entries hold as one role. It reads only an index, and the thoughts that expire.
func (r *Reader) CountHolding(project ID, role Role) (int, error) {
	return conn.Value[int](r.c.Row(`SELECT (SELECT count(*) FROM standing WHERE holds = ?1 AND project = ?2)
		- (SELECT count(*) FROM expiries x CROSS JOIN standing s ON s.seq = x.seq WHERE x.expiry <= ?3 AND s.holds = ?1 AND s.project = ?2)`,
		string(role), project, r.now.UnixMicro()))
}

// Tagged returns the numbers of the entries that have a role as their tag, or have it from what they replace. They are in order.
func (r *Reader) Tagged(role Role) ([]int64, error) {
	return conn.Collect(r.c, conn.Value[int64],
		"SELECT seq FROM tags WHERE tag = ?1 UNION SELECT seq FROM standing WHERE role = ?1 AND role NOT IN ('', 'decision') ORDER BY 1", string(role))
}

// RoleOfTag returns the role that a tag gives, or "".
func RoleOfTag(tag string) Role { return (&Body{Tags: []string{tag}}).OwnRole() }

// standingColumns selects a Standing from the table standing, which is named s and may have no row.
const standingColumns = `coalesce(s.role, ''), coalesce(s.holds, ''), s.replaces, s.superseded_by, coalesce(s.replaced_in, 0),
	s.reported_in, coalesce(s.outcome, ''), coalesce(s.outcome_in, 0), coalesce(s.retracted_in, 0), coalesce(s.noted_in, 0)`

// fields returns what standingColumns are scanned into.
func (st *Standing) fields() []any {
	return []any{(*string)(&st.Role), (*string)(&st.Holds), &st.Replaces, &st.SupersededBy, &st.ReplacedIn,
		&st.ReportedIn, &st.Outcome, &st.OutcomeIn, &st.RetractedIn, &st.NotedIn}
}

// isZero is true of most entries, and those have no row.
func (st Standing) isZero() bool {
	return st.Role == "" && len(st.Replaces)+len(st.SupersededBy)+len(st.ReportedIn) == 0 && st.RetractedIn+st.NotedIn == 0
}

// Numbers is a list of entry numbers. In the database it is their varints, end to end.
type Numbers []int64

// Value stores an empty list as NULL.
func (ns Numbers) Value() (driver.Value, error) {
	if len(ns) == 0 {
		return nil, nil
	}
	var b []byte
	for _, n := range ns {
		b = binary.AppendVarint(b, n)
	}
	return b, nil
}

// Scan reads what Value wrote.
func (ns *Numbers) Scan(src any) error {
	*ns = nil
	for b, _ := src.([]byte); len(b) > 0; {
		n, size := binary.Varint(b)
		if size <= 0 {
			return fmt.Errorf("%w: a list of entry numbers does not decode", sqlite.ErrDamaged)
		}
		*ns, b = append(*ns, n), b[size:]
	}
	return nil
}
