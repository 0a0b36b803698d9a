package document

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folderWith(t *testing.T, files map[string]string) string {
	top := t.TempDir()
	for name, text := range files {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func TestWhatARulesFileAppliesTo(t *testing.T) {
	t.Parallel()
	const typeScript = "src/**/*.{ts,tsx}, lib"
	for _, tt := range []struct{ name, front, scope, file, other string }{
		{"AGENTS.md", "", "", "a.go", ""},
		{"api/AGENTS.md", "", "api/", "api/v1/a.go", "api2/a.go"},
		{"apps/ios/.claude/CLAUDE.md", "", "apps/ios/", "apps/ios/a.swift", "apps/a.swift"},
		{".claude/rules/a.md", "paths:\n  - \"src/**/*.{ts,tsx}\" # code\n\n  - '/lib'\ndescription: a, b", typeScript, "src/a/b.tsx", "src/a.js"},
		{".claude/rules/a.md", "paths:\r\n- src/**/*.{ts,tsx}\r\n- ./lib/", typeScript, "lib/a.go", "src/lib/a.go"},
		{".claude/rules/a.md", "paths: [\n  \"src/**/*.{ts,tsx}\",\n  \"/lib\"\n]", typeScript, "src/a.ts", "a.ts"},
		{".cursor/rules/a.mdc", "globs: *.ts,*.[ch]\nalwaysApply: false", "**/*.ts, **/*.[ch]", "src/a.h", "a.go"},
		{".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", "", "a.go", ""},
		{".cursor/rules/a.mdc", "globs:\ndescription: style", "", "a.go", ""},
		{"web/.cursor/rules/a.mdc", "globs: [src/**, web/lib/**]", "web/src/**, web/lib/**", "web/src/a.ts", "src/a.ts"},
		{".github/instructions/a.instructions.md", `applyTo: "**/*.py, docs/**"`, "**/*.py, docs/**", "a.py", "a.go"},
		{".github/instructions/a.instructions.md", "applyTo: '**'", "", "a.go", ""},
	} {
		f := ReadRules(folderWith(t, map[string]string{tt.name: "\ufeff---\n" + tt.front + "\n---\n# Style\nUse tabs."}), tt.name)
		if !HasRules(tt.name) || f.Scope() != tt.scope || !f.AppliesTo(tt.file) || tt.other != "" && f.AppliesTo(tt.other) {
			t.Errorf("%s with %q is for %q; %s: %t, %s: %t", tt.name, tt.front, f.Scope(), tt.file, f.AppliesTo(tt.file), tt.other, f.AppliesTo(tt.other))
		}
	}
}

func TestWhichClientLoadsAFile(t *testing.T) {
	t.Parallel()
	top := folderWith(t, map[string]string{
		"AGENTS.md": "a", "CLAUDE.md": "b", ".claude/rules/x/y.md": "c", ".cursor/rules/z.mdc": "d",
		"api/AGENTS.md": "e", "api/CLAUDE.md": "See @./AGENTS.md.", "api/GEMINI.md": "e", "web/CLAUDE.md": "f",
	})
	for _, tt := range []struct{ file, start, clients string }{
		{"AGENTS.md", ".", "codex opencode cursor copilot"},
		{"CLAUDE.md", "api", "claude-code copilot"},
		{".claude/rules/x/y.md", ".", "claude-code"},
		{".cursor/rules/z.mdc", ".", "cursor"},
		{"api/AGENTS.md", ".", "claude-code gemini cursor"},
		{"api/AGENTS.md", "api/v1", "claude-code codex gemini opencode cursor copilot"},
		{"web/CLAUDE.md", "api", ""},
		{"GEMINI.md", ".", ""}, // this working copy lacks it
	} {
		var got []string
		for _, client := range []string{"claude-code", "codex", "gemini", "opencode", "cursor", "copilot", ""} {
			if ReadRules(top, tt.file).LoadedBy(client, top, tt.start) {
				got = append(got, client)
			}
		}
		if strings.Join(got, " ") != tt.clients {
			t.Errorf("from %s, %s is loaded by %q, want %s", tt.start, tt.file, got, tt.clients)
		}
	}
}

func TestGeneratedBlocksArePassedOver(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		start, end  string
		isGenerated bool
	}{
		{"<claude-mem-context>", "</claude-mem-context>", true},
		{`<agent_memory v="2">`, "</agent_memory>", true},
		{"<!-- BEGIN TRACKER INTEGRATION v:1 hash:6cd5 -->", "<!-- END TRACKER INTEGRATION -->", true},
		{"<!-- notes:start -->\n<!-- notes:log:start -->\n<!-- notes:log:end -->", "<!-- notes:end -->", true},
		{"<!-- AUTO-MANAGED: project -->", "<!-- /AUTO-MANAGED -->", true},
		{"<!-- BEGIN X -->", "<!-- END Y -->", false},
		{"<!-- MANUAL ADDITIONS START -->", "<!-- MANUAL ADDITIONS END -->", false},
		{"<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->", false},
		{"<rules>", "</rules>", false},
		{"<!-- BEGIN SECURITY RULES -->", "<!-- END SECURITY RULES -->", false},
		{"<project_context>", "</project_context>", false},
		{"```\n<claude-mem-context>\n```", "```\n</claude-mem-context>\n```", false},
	} {
		text := "## Style\nUse tabs.\n" + tt.start + "\n# Log\n### Jan 2\nFixed a typo.\n" + tt.end + "\n## Money\nUse cents.\n"
		got := strings.Join(Sections("AGENTS.md", text), "|")
		if tt.isGenerated != (got == "# Style\n\nUse tabs.|# Money\n\nUse cents.") || tt.isGenerated == strings.Contains(got, "typo") {
			t.Errorf("with %s, got %q", tt.start, got)
		}
		if !strings.Contains(strings.Join(Sections("notes.md", text), ""), "typo") {
			t.Errorf("with %s, a file of notes lost a section", tt.start)
		}
	}
}
