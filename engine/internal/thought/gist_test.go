package thought

import (
	"slices"
	"testing"
)

func TestGistKeepsCode(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"#12 is fixed.\n#include <a.h>":        "#12 is fixed.\n#include <a.h>",
		"## Problem\n```\n# a\n#!/bin/sh\n```": "```\n# a\n#!/bin/sh\n```",
		"    # keep\n    - x":                  "    # keep\n    - x",
		"## Notes\n#[derive(Debug)]":           "Notes\n#[derive(Debug)]",
		"## Decision: _id stays":               "_id stays",
		"## **Decision:** *.go only":           "*.go only",
	} {
		got := Gist(text)
		if got != want {
			t.Errorf("Gist(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNamesKeepCode(t *testing.T) {
	t.Parallel()
	got := ListOptions("- _id: matches *.go\n- **id_:** needs --force.\n- __init__ - runs ./...\n- **kwargs: flexible\n- **/*.go: all")
	if !slices.Equal(got, []Option{{"_id", "matches *.go"}, {"id_", "needs --force"}, {"__init__", "runs ./..."}, {"**kwargs", "flexible"}, {"**/*.go", "all"}}) {
		t.Errorf("the options are %q", got)
	}
	name := Parse("## __init__\nIt runs twice.").Sections[0].Name
	if name != "__init__" {
		t.Errorf("the section is called %q", name)
	}
}
