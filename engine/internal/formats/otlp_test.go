package formats

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/thinklog/thinklog/engine/internal/record"
)

// decodeBoth has the Collector's decoder read both encodings, which must agree.
func decodeBoth(t *testing.T, traces ...*record.Trace) (list []ptrace.Span) {
	t.Helper()
	doc := export(t, newJSON, traces...)
	checkPrintable(t, doc)
	if !json.Valid([]byte(doc)) {
		t.Fatalf("invalid JSON:\n%s", doc)
	}
	must := func(decoded ptrace.Traces, err error) (ptrace.Traces, string) {
		if err != nil {
			t.Fatal(err)
		}
		canonical, err := new(ptrace.JSONMarshaler).MarshalTraces(decoded)
		if err != nil {
			t.Fatal(err)
		}
		return decoded, string(canonical)
	}
	decoded, fromJSON := must(new(ptrace.JSONUnmarshaler).UnmarshalTraces([]byte(doc)))
	_, fromProto := must(new(ptrace.ProtoUnmarshaler).UnmarshalTraces([]byte(export(t, newProto, traces...))))
	if diff := cmp.Diff(fromJSON, fromProto); diff != "" {
		t.Fatalf("the encodings differ:\n%s", diff)
	}
	for _, resource := range decoded.ResourceSpans().All() {
		for _, s := range resource.ScopeSpans().At(0).Spans().All() {
			list = append(list, s)
		}
	}
	return list
}

func spanIDs(list []ptrace.Span) (ids []string) {
	for _, s := range list {
		ids = append(ids, s.TraceID().String()+"/"+s.SpanID().String())
	}
	return ids
}

func TestStepsAreChildrenOfTheirWorkflow(t *testing.T) {
	inSession := sampleWorkflow()
	inSession.Kind, inSession.UID = record.OfSession, uid(99)
	list := decodeBoth(t, sampleWorkflow())
	if diff := cmp.Diff(spanIDs(list), spanIDs(decodeBoth(t, inSession))); diff != "" {
		t.Errorf("a session gives its steps other ids:\n%s", diff)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(spanIDs(list)))); len(distinct) != 12 {
		t.Fatalf("got %d distinct spans, want 12", len(distinct))
	}
	root := list[0]
	if !root.ParentSpanID().IsEmpty() || root.TraceID().String() != uid(1) || root.Status().Code() != ptrace.StatusCodeOk {
		t.Error("the first span is not the root of a completed workflow")
	}
	for i, s := range list[1:] {
		if s.TraceID() != root.TraceID() || s.ParentSpanID() != root.SpanID() || s.StartTimestamp() < root.StartTimestamp() || s.EndTimestamp() > root.EndTimestamp() {
			t.Errorf("entry %d is not within the root", i+1)
		}
		if failed := s.Status().Code() == ptrace.StatusCodeError; failed != (i+1 == 4) {
			t.Errorf("entry %d has status %s", i+1, s.Status().Code())
		}
	}
}

func TestSupersessionLinkResolves(t *testing.T) {
	step := sampleWorkflow().Entries[8]
	step.UID, step.SupersededBy = uid(20), []int64{21}
	for _, old := range []record.Entry{sampleSession().Entries[0], step} {
		trace := sampleSession()
		trace.Entries[0] = old
		trace.Entries[1].ReplacesIn = map[string]string{old.UID: old.WorkflowID}
		list := decodeBoth(t, trace)
		if link := list[1].Links().At(0); link.TraceID() != list[0].TraceID() || link.SpanID() != list[0].SpanID() {
			t.Errorf("the link to a %s leads elsewhere", old.Kind)
		}
	}
}

func TestOTLPKeepsHostileText(t *testing.T) {
	for _, text := range hostileTexts() {
		list := decodeBoth(t, hostileTraces(text)...)
		if got, _ := list[1].Attributes().Get("output.value"); len(list) != 15 || got.Str() != clean(text) {
			t.Errorf("%q came back as %q, in %d spans", text, got.Str(), len(list))
		}
	}
}

func TestOddTimesAndUIDsGiveValidSpans(t *testing.T) {
	trace := sampleSession()
	trace.Entries[0].Time, trace.Entries[0].UID = time.Time{}, "not hexadecimal"
	trace.Entries[1].Time, trace.Entries[1].UID = minute(0).AddDate(7000, 0, 0), "00000000000000000000000000000000"
	list := decodeBoth(t, &record.Trace{Kind: record.OfSession}, trace)
	if list[0].TraceID().IsEmpty() || list[1].TraceID().IsEmpty() || list[0].EndTimestamp() != 0 || list[1].EndTimestamp() < list[2].EndTimestamp() {
		t.Errorf("got ids %v and times %v, %v", spanIDs(list), list[0].EndTimestamp(), list[1].EndTimestamp())
	}
}
