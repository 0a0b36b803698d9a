package formats

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

// spanRef names a span.
type spanRef struct {
	trace pcommon.TraceID
	id    pcommon.SpanID
}

// traceIDOf returns the uid itself, so that it can be pasted into a tracing tool.
func traceIDOf(uid string) (id pcommon.TraceID) {
	if decodeID(id[:], uid) {
		return id
	}
	sum := sha256.Sum256([]byte("trace " + uid))
	return pcommon.TraceID(sum[:])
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
	return spanRef{traceIDOf(workflowUID), pcommon.SpanID(sum[:])}
}

// entryRef names an entry's span. An entry outside a workflow is a trace of its own.
func entryRef(uid, workflowUID string) spanRef {
	sum := sha256.Sum256([]byte("entry " + uid))
	return spanRef{traceIDOf(cmp.Or(workflowUID, uid)), pcommon.SpanID(sum[:])}
}

// nanos clamps a time to what OTLP can hold.
func nanos(t time.Time) pcommon.Timestamp {
	return pcommon.Timestamp(max(t.Sub(time.Unix(0, 0)), 0))
}

// addSpans adds the workflows that start in t, and then its entries. The same entry gets
// the same ids in whatever trace and journal it is exported.
func addSpans(to ptrace.SpanSlice, t *record.Trace) {
	for _, w := range workflowsIn(t) {
		addRootSpan(to, w)
	}
	previous := map[string]time.Time{} // The time of each workflow's latest entry.
	for i := range t.Entries {
		e := &t.Entries[i]
		in := workflowOf(t, e)
		start := e.Time
		// A step is recorded when its work is done, so that work began with the entry before it.
		if since, ok := previous[in]; ok && in != "" && since.Before(start) {
			start = since
		}
		previous[in] = e.Time
		s := addSpan(to, entryRef(e.UID, in), oneLine(cmp.Or(e.Stage, e.Kind, "thought")), nanos(start), nanos(e.Time))
		putEntry(s.Attributes(), e)
		addLinks(s, e)
		if in != "" {
			s.SetParentSpanID(rootRef(in).id)
		}
		if e.Kind == kindRefusal {
			s.Status().SetCode(ptrace.StatusCodeError)
			s.Status().SetMessage(clean(e.Reason))
		}
	}
}

func addSpan(to ptrace.SpanSlice, ref spanRef, name string, start, end pcommon.Timestamp) ptrace.Span {
	s := to.AppendEmpty()
	s.SetTraceID(ref.trace)
	s.SetSpanID(ref.id)
	s.SetName(name)
	s.SetKind(ptrace.SpanKindInternal)
	s.SetStartTimestamp(start)
	s.SetEndTimestamp(max(start, end))
	return s
}

func addLinks(s ptrace.Span, e *record.Entry) {
	add := func(to spanRef, fields ...field) {
		link := s.Links().AppendEmpty()
		link.SetTraceID(to.trace)
		link.SetSpanID(to.id)
		putTexts(link.Attributes(), fields...)
	}
	// ReplacesIn has the links that were added later, and Supersedes those to entries that this journal lacks.
	replaced := slices.AppendSeq(slices.Clone(e.Supersedes), maps.Keys(e.ReplacesIn))
	slices.Sort(replaced)
	for _, uid := range slices.Compact(replaced) {
		add(entryRef(uid, e.ReplacesIn[uid]), field{"thinklog.link", "supersedes"}, field{"thinklog.uid", uid})
	}
	if caller, ok := parseTraceparent(e.Traceparent); ok {
		add(caller, field{"thinklog.link", "caller"})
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
		if w, ok := started[e.WorkflowID]; ok {
			w.Entries, w.End = append(w.Entries, *e), e.Time
			if e.Kind == kindStep {
				w.Status, w.Due = e.Status, e.Due
			}
		}
	}
	return list
}

func addRootSpan(to ptrace.SpanSlice, t *record.Trace) {
	s := addSpan(to, rootRef(t.UID), "invoke_workflow "+workflowName, nanos(t.Start), nanos(t.End))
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
		s.Status().SetCode(ptrace.StatusCodeOk)
	case workflow.Blocked:
		s.Status().SetCode(ptrace.StatusCodeError)
		s.Status().SetMessage(string(blocked))
	default:
		result = "" // An open workflow has no result yet.
	}
	putRoot(s.Attributes(), t, session, result)
	for _, f := range t.Findings {
		event := s.Events().AppendEmpty()
		event.SetName("thinklog.finding")
		event.SetTimestamp(s.EndTimestamp())
		for i := range t.Entries {
			if t.Entries[i].ID == f.ID {
				event.SetTimestamp(nanos(t.Entries[i].Time))
			}
		}
		putTexts(event.Attributes(), field{"thinklog.finding.code", f.Code}, field{"thinklog.finding.message", f.Message})
		putNumber(event.Attributes(), "thinklog.id", f.ID)
	}
}

// parseTraceparent reads the W3C header that a client sent with its call.
func parseTraceparent(header string) (ref spanRef, ok bool) {
	parts := strings.SplitN(header, "-", 4)
	ok = len(parts) == 4 && decodeID(ref.trace[:], parts[1]) && decodeID(ref.id[:], parts[2])
	return ref, ok
}
