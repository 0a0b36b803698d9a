package formats

import (
	"cmp"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/thinklog/thinklog/engine/internal/record"
)

const (
	serviceName  = "thinklog"
	workflowName = "occams_razor_thinking"
	// usualAttributes is room enough for the span of a plain thought.
	usualAttributes = 12
)

// putTexts adds the fields that have a value. It cleans them, because protobuf strings must be UTF-8 and exports get printed.
func putTexts(to pcommon.Map, fields ...field) {
	to.EnsureCapacity(min(len(fields), usualAttributes))
	for _, f := range fields {
		if f.value != "" {
			to.PutStr(f.label, clean(f.value))
		}
	}
}

func putList(to pcommon.Map, key string, values []string) {
	if len(values) == 0 {
		return
	}
	list := to.PutEmptySlice(key)
	for _, v := range values {
		list.AppendEmpty().SetStr(clean(v))
	}
}

func putNumber(to pcommon.Map, key string, n int64) {
	if n != 0 {
		to.PutInt(key, n)
	}
}

func putFlag(to pcommon.Map, key string, set bool) {
	if set {
		to.PutBool(key, true)
	}
}

func putRoot(to pcommon.Map, t *record.Trace, session, result string) {
	putTexts(to,
		field{"gen_ai.operation.name", "invoke_workflow"},
		field{"gen_ai.workflow.name", workflowName},
		field{"openinference.span.kind", "CHAIN"},
		field{"session.id", session},
		field{"input.value", t.Request},
		field{"output.value", result},
		field{"thinklog.project", t.Project},
		field{"thinklog.workflow", t.ID},
		field{"thinklog.status", t.Status},
		field{"thinklog.due_stage", t.Due},
	)
}

func putEntry(to pcommon.Map, e *record.Entry) {
	putTexts(to,
		field{"openinference.span.kind", "CHAIN"},
		field{"session.id", e.Session},
		field{"input.value", cmp.Or(e.Answer, e.Request)},
		field{"output.value", e.Thought},
		field{"thinklog.uid", e.UID},
		field{"thinklog.kind", e.Kind},
		field{"thinklog.project", e.Project},
		field{"thinklog.workflow", e.Workflow},
		field{"thinklog.thinking_stage", e.Stage},
		field{"thinklog.status", e.Status},
		field{"thinklog.due_stage", e.Due},
		field{"thinklog.requested_stage_override", e.Override},
		field{"thinklog.issue_description", e.Issue},
		field{"thinklog.outcome", e.Outcome},
		field{"thinklog.latest_outcome", e.LatestOutcome},
		field{"thinklog.ending", e.Ending},
		field{"thinklog.author", e.Author},
		field{"thinklog.client", e.Client},
		field{"vcs.ref.head.name", e.Branch},
		field{"vcs.ref.head.revision", e.Commit},
	)
	putNumber(to, "thinklog.id", e.ID)
	putNumber(to, "thinklog.thought_number", int64(e.Number))
	putNumber(to, "thinklog.latest_outcome_in", e.LatestOutcomeIn)
	putList(to, "thinklog.about", e.About)
	putList(to, "thinklog.link_from", e.From)
	putFlag(to, "thinklog.decision", e.Decision)
	putFlag(to, "thinklog.superseded", len(e.SupersededBy) > 0)
	putFlag(to, "thinklog.distilled", e.Distilled)
	putList(to, "thinklog.distilled_from", e.Sources)
	putFlag(to, "thinklog.erased", e.Erased)
	putList(to, "thinklog.clarification_questions", e.Questions)
	putList(to, "thinklog.files", e.Files)
	putList(to, "tag.tags", e.Tags)
}
