package scope

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// ID is 12, w12 or s:NAME.
type ID struct {
	Kind    string // one of record's kinds of trace; "" if the id is malformed
	Seq     int64
	session string
}

var numbered = regexp.MustCompile(`^(?i)(?:thought\s*|workflow\s*)?#?(w?)(\d{1,18})$`)

// ParseID reads an id as models and people write it.
func ParseID(text string) ID {
	text = strings.TrimSpace(text)
	if name, ok := strings.CutPrefix(text, "s:"); ok && name != "" {
		return ID{Kind: record.OfSession, session: name}
	}
	m := numbered.FindStringSubmatch(text)
	if m == nil {
		return ID{}
	}
	id := ID{Kind: record.OfThought}
	if m[1] != "" {
		id.Kind = record.OfWorkflow
	}
	id.Seq, _ = strconv.ParseInt(m[2], 10, 64)
	return id
}

// Target is the thought, workflow or session that an id names.
type Target struct {
	ID
	Typed   string       // the id as it was given
	Entries store.Filter // selects its entries
	First   store.Entry  // the thought, or the workflow's first entry
}

// Find resolves an id. What the caller may not see gets the same error as what does not exist.
func (s *Scope) Find(r *store.Reader, text string) (t Target, err error) {
	switch t.ID, t.Typed = ParseID(text), text; t.Kind {
	case "":
		return t, problem.Invalid("id %q is not valid: send a thought's number (12), a workflow (w12) or a session (s:NAME)", plain.Line(text, 40))
	case record.OfSession:
		t.Entries, err = s.Select(r, Filter{Session: "s:" + t.session})
		return t, err
	}
	if t.First, err = s.Entry(r, t.Seq); err != nil {
		return t, err
	}
	t.Entries = Only(store.Filter{}, t.Seq)
	if t.Kind == record.OfWorkflow {
		if t.First.Seq == 0 || t.First.WorkflowSeq != t.Seq {
			return t, problem.NotFound("there is no workflow w%d: recall without a query lists the open ones", t.Seq)
		}
		t.Entries = store.Filter{Workflow: t.First.Workflow}
	} else if t.First.Seq == 0 {
		return t, problem.NotFound("there is no thought #%d: use recall to find its number", t.Seq)
	}
	return t, nil
}
