package agent

import "testing"

func TestRequestIsTheUsersWords(t *testing.T) {
	t.Parallel()
	for _, own := range []string{
		"Why is `<system-reminder>` closed by `</system-reminder>` and `<command-name>`?",
		"See\n```\n<hook_context>x</hook_context>\n```",
		"<project-context>\ncents\n</project-context>\ngo",
		"<shared-memory-size>64</shared-memory-size>\nwhy?",
		"Fix <domain><memory>2048</memory></domain>",
		"recall that <b> is bold <b>",
	} {
		if got := Request(own); got != own {
			t.Errorf("%q became %q", own, got)
		}
	}
	for _, message := range []string{
		"go <relevant-memories>`x`</relevant-memories>",
		"  <relevant-memories>x</relevant-memories><user-memories>x</user-memories> go",
		"<memory>x</memory>\n<supermemory>x</supermemory>\n<mem0>x</mem0>go\n<memory n=\"2\">x</memory>\n",
		"# Context from my IDE setup:\n## Open tabs:\n- a\n\nMy request for Codex:\ngo",
	} {
		if got := Request(message); got != "go" {
			t.Errorf("%q became %q", message, got)
		}
	}
}
