package thought

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSections(t *testing.T) {
	for text, want := range map[string]string{
		"## Problem\nx\n# OPTIONS\ny\n###### decision\nz":          "Problem=x|Options=y|Decision=z",
		"## 2. Options:\r\n- a\r\n## ✅ **Decision**\r\nb\r\n":      "Options=- a|Decision=b",
		"**Problem:** x\n**Decision**: y\n\n**Risks**\nz":          "Problem=x|Decision=y|Risks=z",
		"- **Decision:** y\n- **Verification:** z":                 "Decision=y|Verification=z",
		"Decision\n--------\nx":                                    "Decision=x",
		"## Decision: use Redis\nIt is there.":                     "Decision=use Redis\nIt is there.",
		"```\n## Decision\n```\n    ## Options\n> ## Problem":      "",
		"## Problem\n~~~md\n## Decision\n~~~":                      "Problem=~~~md\n## Decision\n~~~",
		"## Options\n### A\nx\n**B:** y\n## Risks\nz":              "Options=### A\nx\n**B:** y|Risks=z",
		"## Option A\nx\n## Option B\ny":                           "Options=## Option A\nx\n## Option B\ny",
		"<details>\n## Decision\nx":                                "Decision=x",
		"#hashtag and **bold** words, and a Decision: not a label": "",
	} {
		var got []string
		for _, s := range Parse(text).Sections {
			got = append(got, s.Name+"="+s.Body)
		}
		if diff := cmp.Diff(want, strings.Join(got, "|")); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestWarnings(t *testing.T) {
	options := func(body string) string { return "## Options\n" + body }
	for text, want := range map[string][]string{
		"## Decision\nx":                    {"missing Verification"},
		"## Decision\nx\n## Verification\n": {"missing Verification"},
		options("- Redis: fast\n- Map: cheap\n## Decision\na\n## Verification\ny"): {"missing Constraints"},
		options("- Redis: shared"):                     {"a single option is not a tradeoff"},
		options("1. Redis\n   - fast\n   - a service"): {"a single option is not a tradeoff"},
		options("Use Redis."):                          {"a single option is not a tradeoff"},
		options("- Redis\n- In-process cache"):         {"options without tradeoffs"},
		options("Redis, Memcached or Postgres"):        {"options without tradeoffs"},
		options("A) Redis\nB) Memcached"):              {"options without tradeoffs"},
		"I will look at the logs.":                     {"unstructured prose"},

		options("### Redis\n- Pros: shared\n- Cons: a service"): {"a single option is not a tradeoff"},

		"## Key Constraints\nx\n## Options\n- Redis: shared\n- Map: simple\n## Decision and rationale\na\n## Verification steps\ny": nil,
		"**Decision:** B. **Verification:** run the tests":                                                                          nil,
		options("A) Redis, fast but costly; B) memory, simple"):                                                                     nil,
		options("1. Redis: fast. 2. Memory: simple."):                                                                               nil,
		options("- Two ways:\n  - Redis: fast\n  - Memory: simple"):                                                                 nil,
		options("- Redis survives restarts\n- Memory loses data"):                                                                   nil,
		"- read\n- fix":     nil,
		"**Problem:** slow": nil,
		options("- Redis (shared)\n- A map (nothing to run)"):                 nil,
		options("- Redis\n  - shared\n- A map\n  - nothing to run"):           nil,
		options("- Redis\n- A map\n\nRedis is shared, but a map is simpler."): nil,
		options("### Redis\nShared.\n### A map\nSimple."):                     nil,
		options("| | cost |\n|-|-|\n| Redis | a service |\n| map | none |"):   nil,
		options("We could run Redis, which is shared, or keep a map."):        nil,
		options("- Redis：共享但需要服务\n- 本地缓存：简单"):                                 nil,
	} {
		var got []string
		for _, warning := range Parse(text).Warnings() {
			code, _, _ := strings.Cut(warning, ":")
			got = append(got, code)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestMentionsVerification(t *testing.T) {
	for text, want := range map[string]bool{
		"Added it; the tests pass.": true, "Verified by hand.": true, "Added it.": false, "Added it, not yet tested.": false, "Use the latest.": false,
		"Tests were not run.": false, "I did not write tests.": false, "Added the checkout page; I now pass the config.": false,
	} {
		if MentionsVerification(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"## Options\n- a\n- b\n## Decision\nx", "**Decision:** x", "a\n===\n", strings.Repeat("> - ", 50), "|a|\n|-|\n|b|", "#\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		o := Parse(text)
		if len(o.Warnings()) > len(rules) || len(Gist(text)) > 2*len(text)+2 {
			t.Error("more came out than went in")
		}
		SingleOption(text)
		for _, s := range o.Sections {
			if s.Name == "" {
				t.Error("a section has no name")
			}
		}
		if !strings.Contains(text, "~") {
			if fenced := Parse("~~~\n" + text); len(fenced.Sections) > 0 {
				t.Errorf("found %v within a code fence", fenced.Sections)
			}
		}
	})
}
