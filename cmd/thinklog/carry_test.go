package main_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func lineWithLinks(n int) string {
	uids := make([]string, n)
	for i := range uids {
		uids[i] = fmt.Sprintf(`"%032x"`, i+1)
	}
	return fmt.Sprintf(`{"uid": "many-%d", "thought": "Many links", "supersedes": [%s]}`, n, strings.Join(uids, ","))
}

func lineWithUnknownField(bytes int) string {
	return fmt.Sprintf(`{"uid": "large", "thought": "A large field", "extra": "%s"}`, strings.Repeat("\u2028", bytes/3))
}

// syncedElsewhere returns what another journal has once both have synced with one folder.
func (h home) syncedElsewhere(t *testing.T) (warnings string, entries int) {
	t.Helper()
	folder, other := filepath.Join(t.TempDir(), "shared"), newHome(t)
	warnings = h.stderr("sync", folder, "--all-projects", "--everything")
	warnings += other.stderr("sync", folder, "--all-projects")
	return warnings, len(other.entries())
}

func TestSyncCarriesWhateverWasTakenIn(t *testing.T) {
	t.Parallel()
	h := shop(t)
	contains(t, h.fail("import", h.file("a.jsonl", lineWithLinks(1001))), "line 1", "1001 links", "limit is 1000")
	contains(t, h.fail("import", h.file("b.jsonl", lineWithUnknownField(2<<20))), "line 1", "limit is 1 MiB")
	h.importLines(lineWithLinks(1000), lineWithUnknownField(1<<20-100))

	mostTags := []string{"think", "A rule with the most tags", "--supersedes", "3"}
	for i := range 32 {
		mostTags = append(mostTags, "--tag", fmt.Sprint("t", i))
	}
	h.rule("A rule")
	h.run(mostTags...)

	long := strings.Repeat("n", 230)
	h.repository(long, "")
	h.git(long, "switch", "-c", long)
	h.in(long).run("think", "In a folder and on a branch with long names")

	grows := "# Logins\n## Decision\n" + strings.Repeat("password=hunter22\n", 5000)
	contains(t, h.stderr("import", "--from", "adr", h.file("shop/adr/0001-a.md", grows)), "once redacted")

	warnings, entries := h.syncedElsewhere(t)
	lacks(t, warnings, "Warning")
	if entries != 5 {
		t.Errorf("%d of 5 entries arrived", entries)
	}
}

func TestAnEntryOverTheLimitHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.byFormat2Release().importLines(thoughtLine("Before"), lineWithLinks(5000), thoughtLine("After"))
	warnings, entries := h.syncedElsewhere(t)
	contains(t, warnings, "#2 was not sent", "5000 links")
	if entries != 2 {
		t.Errorf("%d of the other 2 entries arrived", entries)
	}
}
