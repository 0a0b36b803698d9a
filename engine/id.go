package engine

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// traceID is 12, w12 or s:NAME.
type traceID struct {
	kind    string // one of record's kinds of trace; "" if the id is malformed
	seq     int64
	session string
}

var numbered = regexp.MustCompile(`^(?i)(?:thought\s*|workflow\s*)?#?(w?)(\d{1,18})$`)

func parseID(text string) traceID {
	text = strings.TrimSpace(text)
	if name, ok := strings.CutPrefix(text, "s:"); ok && name != "" {
		return traceID{kind: record.OfSession, session: name}
	}
	m := numbered.FindStringSubmatch(text)
	if m == nil {
		return traceID{}
	}
	id := traceID{kind: record.OfThought}
	if m[1] != "" {
		id.kind = record.OfWorkflow
	}
	id.seq, _ = strconv.ParseInt(m[2], 10, 64)
	return id
}

// target is what an id names.
type target struct {
	traceID
	entries store.Filter // selects its entries
	first   store.Entry  // the thought, or the workflow's first entry
}

// find resolves an id. What the caller may not see gets the same error as what does not exist.
func (v *visit) find(text string) (t target, err error) {
	switch t.traceID = parseID(text); t.kind {
	case "":
		return t, refuse(ErrInvalid, "id %q is not valid: send a thought's number (12), a workflow (w12) or a session (s:NAME)", plain.Line(text, 40))
	case record.OfSession:
		t.entries, err = v.selection(Filter{Session: "s:" + t.session})
		return t, err
	}
	if t.first, err = v.entry(t.seq); err != nil {
		return t, err
	}
	t.entries = store.Filter{After: t.seq - 1, Before: t.seq + 1}
	if t.kind == record.OfWorkflow {
		if t.first.Seq == 0 || t.first.WorkflowSeq != t.seq {
			return t, refuse(ErrNotFound, "there is no workflow w%d: recall without a query lists the open ones", t.seq)
		}
		t.entries = store.Filter{Workflow: t.first.Workflow}
	} else if t.first.Seq == 0 {
		return t, refuse(ErrNotFound, "there is no thought #%d: use recall to find its number", t.seq)
	}
	return t, nil
}
