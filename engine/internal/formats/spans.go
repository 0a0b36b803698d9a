package formats

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

// span is what both encodings of OTLP write, so that they cannot differ.
type span struct {
	spanRef
	parent     spanID // zero for a root
	name       string
	start, end uint64
	attributes []attribute
	events     []event
	links      []spanLink
	status     int
	message    string // of a failed status
}

type (
	traceID [16]byte
	spanID  [8]byte
	spanRef struct {
		trace traceID
		id    spanID
	}
	spanLink struct {
		spanRef
		attributes []attribute
	}
	event struct {
		name       string
		time       uint64
		attributes []attribute
	}
)

// OTLP's numbers for a span's kind and status.
const (
	kindInternal = 1
	statusOK     = 1
	statusError  = 2
)

// traceIDOf returns the uid itself, so that it can be pasted into a tracing tool.
func traceIDOf(uid string) (id traceID) {
	if decodeID(id[:], uid) {
		return id
	}
	sum := sha256.Sum256([]byte("trace " + uid))
	return traceID(sum[:])
}

// decodeID fills id from hexadecimal digits, and reports whether OTLP would accept it.
func decodeID(id []byte, digits string) bool {
	if len(digits) != 2*len(id) || strings.Trim(digits, "0") == "" {
		return false
	}
	_, err := hex.Decode(id, []byte(digits))
	return err == nil
}

// rootRef names a workflow's span. The workflow shares its uid with its first step, hence the prefixes.
func rootRef(workflowUID string) spanRef {
	sum := sha256.Sum256([]byte("workflow " + workflowUID))
	return spanRef{traceIDOf(workflowUID), spanID(sum[:])}
}

// entryRef names an entry's span. An entry outside a workflow is a trace of its own.
func entryRef(uid, workflowUID string) spanRef {
	sum := sha256.Sum256([]byte("entry " + uid))
	return spanRef{traceIDOf(cmp.Or(workflowUID, uid)), spanID(sum[:])}
}

// nanos clamps a time to what OTLP can hold.
func nanos(t time.Time) uint64 {
	return uint64(max(t.Sub(time.Unix(0, 0)), 0))
}

// spans yields the workflows that start in t, and then its entries. The same entry gets
// the same ids in whatever trace and journal it is exported.
func spans(t *record.Trace) iter.Seq[*span] {
	return func(yield func(*span) bool) {
		for _, w := range workflowsIn(t) {
			if !yield(rootSpan(w)) {
				return
			}
		}
		previous := map[string]time.Time{} // by workflow
		for i := range t.Entries {
			e := &t.Entries[i]
			in := workflowOf(t, e)
			s := entrySpan(e, in)
			if in != "" {
				if since, ok := previous[in]; ok {
					s.start = min(nanos(since), s.end) // a step is recorded when its work is done
				}
				previous[in] = e.Time
			}
			// ReplacesIn has the links that were added later, and Supersedes those to entries that this journal lacks.
			for _, uid := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(e.Supersedes), maps.Keys(e.ReplacesIn))))) {
				s.links = append(s.links, spanLink{entryRef(uid, e.ReplacesIn[uid]), texts(field{"thinklog.link", "supersedes"}, field{"thinklog.uid", uid})})
			}
			if caller, ok := parseTraceparent(e.Traceparent); ok {
				s.links = append(s.links, spanLink{caller, texts(field{"thinklog.link", "caller"})})
			}
			if !yield(s) {
				return
			}
		}
	}
}

// workflowOf returns the uid of the workflow that e belongs to, or "".
func workflowOf(t *record.Trace, e *record.Entry) string {
	if t.Kind == record.OfWorkflow {
		return t.UID
	}
	return e.WorkflowID
}

// workflowsIn returns t if it is a workflow. For a session it returns as much as t holds
// of each workflow that starts there, so that those steps have their parent.
func workflowsIn(t *record.Trace) (list []*record.Trace) {
	if t.Kind == record.OfWorkflow {
		return []*record.Trace{t}
	}
	started := map[string]*record.Trace{}
	for i := range t.Entries {
		e := &t.Entries[i]
		if e.WorkflowID != "" && e.Workflow == record.Handle(e.ID) {
			w := &record.Trace{ID: e.Workflow, Kind: record.OfWorkflow, UID: e.WorkflowID, Project: e.Project, Start: e.Time, Request: e.Request}
			started[w.UID], list = w, append(list, w)
		}
		if w := started[e.WorkflowID]; w != nil {
			w.Entries, w.End = append(w.Entries, *e), e.Time
			if e.Kind == kindStep {
				w.Status, w.Due = e.Status, e.Due
			}
		}
	}
	return list
}

func rootSpan(t *record.Trace) *span {
	s := &span{spanRef: rootRef(t.UID), name: "invoke_workflow " + workflowName, start: nanos(t.Start)}
	s.end = max(s.start, nanos(t.End))
	var session, result string
	for i := range t.Entries {
		e := &t.Entries[i]
		session = cmp.Or(session, e.Session)
		if e.Kind == kindStep {
			result = cmp.Or(e.Thought, e.Issue)
		}
	}
	switch t.Status {
	case workflow.Completed:
		s.status = statusOK
	case workflow.Blocked:
		s.status, s.message = statusError, string(blocked)
	default:
		result = "" // an open workflow has none yet
	}
	s.attributes = rootAttributes(t, session, result)
	for _, f := range t.Findings {
		at := s.end
		for i := range t.Entries {
			if t.Entries[i].ID == f.ID {
				at = nanos(t.Entries[i].Time)
			}
		}
		s.events = append(s.events, event{"thinklog.finding", at, findingAttributes(f)})
	}
	return s
}

func entrySpan(e *record.Entry, workflowUID string) *span {
	s := &span{spanRef: entryRef(e.UID, workflowUID), name: oneLine(cmp.Or(e.Stage, e.Kind, "thought")), attributes: entryAttributes(e)}
	s.start, s.end = nanos(e.Time), nanos(e.Time)
	if workflowUID != "" {
		s.parent = rootRef(workflowUID).id
	}
	if e.Kind == kindRefusal {
		s.status, s.message = statusError, clean(e.Reason)
	}
	return s
}

// parseTraceparent reads the W3C header that a client sent with its call.
func parseTraceparent(header string) (ref spanRef, ok bool) {
	if header == "" {
		return ref, false
	}
	parts := strings.SplitN(header, "-", 4)
	ok = len(parts) == 4 && decodeID(ref.trace[:], parts[1]) && decodeID(ref.id[:], parts[2])
	return ref, ok
}
