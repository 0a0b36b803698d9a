package scope

import (
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

// ID is 12, w12 or s:NAME. A handle such as @1a2b3c4d may stand for the number.
type ID struct {
	Kind    string // one of record's kinds of trace; "" if the id is malformed
	Seq     int64  // 0 for a handle, until it is resolved
	digits  string // of the handle
	session string
}

var numbered = lazy.Regexp(`^(?i)(?:thought\s*|workflow\s*)?#?(w?)(?:(\d{1,18})|@([0-9a-f]{8,32}))$`)

// ParseID reads an id as models and people write it.
func ParseID(text string) ID {
	text = strings.TrimSpace(text)
	if name, ok := strings.CutPrefix(text, "s:"); ok && name != "" {
		return ID{Kind: record.OfSession, session: name}
	}
	m := numbered().FindStringSubmatch(text)
	if m == nil {
		return ID{}
	}
	id := ID{Kind: record.OfThought, digits: strings.ToLower(m[3])}
	if m[1] != "" {
		id.Kind = record.OfWorkflow
	}
	id.Seq, _ = strconv.ParseInt(m[2], 10, 64)
	return id
}

// IsHandle reports whether the id names an entry by the start of its uid.
func (id ID) IsHandle() bool { return id.digits != "" }

// Number returns the number of the entry that an id names. For a handle, the caller must be able to see that entry.
func (s *Scope) Number(r *store.Reader, id ID) (int64, error) {
	if !id.IsHandle() {
		return id.Seq, nil
	}
	padded := func(digit string) store.ID { return store.IDOf(id.digits + strings.Repeat(digit, 32-len(id.digits))) }
	found, err := r.SeqsByUID(padded("0"), padded("f"), s.Visible(), 2)
	switch {
	case err != nil:
		return 0, err
	case len(found) == 0:
		return 0, problem.NotFound("there is no entry @%s in this journal: if another machine has it, `thinklog sync` brings it", id.digits)
	case len(found) > 1:
		return 0, problem.Invalid("@%s fits several entries, such as #%d and #%d: give more digits of its uid, or its number", id.digits, found[0], found[1])
	}
	return found[0], nil
}

// ThoughtNumber is Number for an argument that must be 12 or a handle.
func (s *Scope) ThoughtNumber(r *store.Reader, text string) (int64, error) {
	id := ParseID(text)
	if id.Kind != record.OfThought {
		return 0, problem.Invalid("%q is not a thought: give its number (12) or its handle (@1a2b3c4d)", plain.Line(text, 40))
	}
	return s.Number(r, id)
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
	t.ID, t.Typed = ParseID(text), text
	switch t.Kind {
	case "":
		return t, problem.Invalid("id %q is not valid: send a thought's number (12) or handle (@1a2b3c4d), a workflow (w12) or a session (s:NAME)", plain.Line(text, 40))
	case record.OfSession:
		t.Entries, err = s.Select(r, Filter{Session: "s:" + t.session})
		return t, err
	}
	if t.Seq, err = s.Number(r, t.ID); err != nil {
		return t, err
	}
	if t.First, err = s.Entry(r, t.Seq); err != nil {
		return t, err
	}
	if t.Kind == record.OfWorkflow && t.IsHandle() && t.First.WorkflowSeq != 0 { // another step may have reached this journal first
		t.Seq = t.First.WorkflowSeq
		if t.First, err = s.Entry(r, t.Seq); err != nil {
			return t, err
		}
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
