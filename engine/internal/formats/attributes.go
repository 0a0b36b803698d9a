package formats

import (
	"cmp"

	"github.com/thinklog/thinklog/engine/internal/record"
)

const (
	serviceName  = "thinklog"
	workflowName = "occams_razor_thinking"
)

// attribute is a key with one value, whose type says which field holds it.
type attribute struct {
	key    string
	typ    valueType
	text   string
	number int64
	list   []string
}

type valueType int

const (
	textValue valueType = iota
	numberValue
	trueValue
	listValue
)

// texts returns the fields that have a value, cleaned: protobuf strings must be UTF-8, and exports get printed.
func texts(fields ...field) []attribute {
	list := make([]attribute, 0, len(fields))
	for _, f := range fields {
		if f.value != "" {
			list = append(list, attribute{key: f.label, text: clean(f.value)})
		}
	}
	return list
}

func appendList(list []attribute, key string, values []string) []attribute {
	if len(values) == 0 {
		return list
	}
	cleaned := make([]string, len(values))
	for i, v := range values {
		cleaned[i] = clean(v)
	}
	return append(list, attribute{key: key, typ: listValue, list: cleaned})
}

func appendNumber(list []attribute, key string, n int64) []attribute {
	if n == 0 {
		return list
	}
	return append(list, attribute{key: key, typ: numberValue, number: n})
}

func appendFlag(list []attribute, key string, set bool) []attribute {
	if !set {
		return list
	}
	return append(list, attribute{key: key, typ: trueValue})
}

func resourceAttributes(version string) []attribute {
	return texts(field{"service.name", serviceName}, field{"service.version", version})
}

func rootAttributes(t *record.Trace, session, result string) []attribute {
	return texts(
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

func findingAttributes(f record.Finding) []attribute {
	return appendNumber(texts(field{"thinklog.finding.code", f.Code}, field{"thinklog.finding.message", f.Message}), "thinklog.id", f.ID)
}

func entryAttributes(e *record.Entry) []attribute {
	list := texts(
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
	list = appendNumber(list, "thinklog.id", e.ID)
	list = appendNumber(list, "thinklog.thought_number", int64(e.Number))
	list = appendNumber(list, "thinklog.latest_outcome_in", e.LatestOutcomeIn)
	list = appendList(list, "thinklog.about", e.About)
	list = appendList(list, "thinklog.link_from", e.From)
	list = appendFlag(list, "thinklog.decision", e.Decision)
	list = appendFlag(list, "thinklog.superseded", len(e.SupersededBy) > 0)
	list = appendFlag(list, "thinklog.erased", e.Erased)
	list = appendList(list, "thinklog.clarification_questions", e.Questions)
	list = appendList(list, "thinklog.files", e.Files)
	return appendList(list, "tag.tags", e.Tags)
}
