package document

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzDocument(f *testing.F) {
	f.Add("---\nstatus: accepted\ndate: 2024-05-01\n---\n# Queue\n\n## Status\nSuperseded by [ADR-2](0002-b.md)\n\n## Decision\nYes.\n```\n# code\n```")
	f.Add("Intro\n\nTitle\n=====\n<!-- c -->\n## A\n## A\ntext\n## More Information\n\n- Recorded in thinklog as entry 3 `@1a2b3c4d` on 2026-01-02 03:04 UTC\n- Checksum as exported: 00000000.")
	f.Fuzz(func(t *testing.T, text string) {
		if text = plainSpace.Replace(text); !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Skip() // Read refuses it
		}
		if r, ok := ParseRecord("/repo/docs/adr/0001-a.md", text); ok && (r.Text == "" || !slices.Contains([]string{Accepted, Proposed, Rejected, Deprecated, Superseded}, r.Status)) {
			t.Errorf("the record is %+v", r)
		}
		seen := map[string]bool{}
		for _, section := range Sections("notes.md", text) {
			heading, _, _ := strings.Cut(section, "\n")
			if seen[heading] {
				t.Errorf("two sections have the heading %q", heading)
			}
			seen[heading] = true
		}
	})
}
