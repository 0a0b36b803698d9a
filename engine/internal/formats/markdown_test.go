package formats

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// checkMarkdown reads doc with all of GitHub's syntax, admits nothing that loads or runs,
// and returns the levels of its headings and the code of its diagrams.
func checkMarkdown(t *testing.T, doc string) (headings []int, diagrams []string) {
	t.Helper()
	checkPrintable(t, doc)
	src, context := []byte(doc), parser.NewContext()
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(src), parser.WithContext(context))
	if len(context.References()) > 0 {
		t.Errorf("link definition in\n%s", doc)
	}
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.RawHTML, *ast.HTMLBlock, *ast.Image:
			t.Errorf("%s in\n%s", n.Kind(), doc)
		case *ast.Link:
			if !safeHref.Match(n.Destination) {
				t.Errorf("link to %s", n.Destination)
			}
		case *ast.AutoLink:
			if n.AutoLinkType == ast.AutoLinkURL && !safeHref.Match(n.URL(src)) {
				t.Errorf("link to %s", n.URL(src))
			}
		case *ast.Heading:
			headings = append(headings, n.Level)
		case *ast.FencedCodeBlock:
			if string(n.Language(src)) == "mermaid" {
				diagrams = append(diagrams, string(n.Lines().Value(src)))
			}
		}
		return ast.WalkContinue, nil
	})
	return headings, diagrams
}

// readByOthers returns the text that a reader with GitHub's rules shows for doc.
func readByOthers(t *testing.T, doc string) string {
	t.Helper()
	_, shown := checkHTML(t, asGitHub(doc), "p")
	return strings.TrimSpace(shown)
}

func TestMarkdownKeepsHostileText(t *testing.T) {
	wantHeadings, wantDiagrams := checkMarkdown(t, export(t, NewMarkdown, hostileTraces("harmless")...))
	for _, text := range hostileTexts() {
		headings, diagrams := checkMarkdown(t, export(t, NewMarkdown, hostileTraces(text)...))
		if diff := cmp.Diff(wantHeadings, headings) + cmp.Diff(wantDiagrams, diagrams); diff != "" {
			t.Errorf("%q changed the document's structure:\n%s", text, diff)
		}
	}
}

func TestTextMarkdown(t *testing.T) {
	for _, c := range [][2]string{
		{"<b>snake_case</b> `<b>`", "&lt;b>snake_case&lt;/b> `<b>`"},
		{"## Options\n- a\n  - b\n- c", "**Options**\n\n- a\n  - b\n- c"},
		{"~~~\n```", "````\n```\n````"},
		{"```mermaid\na\n```", "```text mermaid\na\n```"},
		{"![a](https://example.com/a.png)", `!\[a\](<https://example.com/a.png>)`},
		{"see https://example.com/a_b", "see <https://example.com/a_b>"},
		{"|a|b|\n|-|-:|\n|`x`|c|", "| a | b |\n| --- | --: |\n| `x` | c |"},
	} {
		if got := textMarkdown(c[0]); got != c[1] {
			t.Errorf("textMarkdown(%q) = %q, want %q", c[0], got, c[1])
		}
	}
}

func TestDiagramOfALongWorkflowStaysSmall(t *testing.T) {
	diagram := mermaid(slices.Repeat(moves(sampleWorkflow()), 1000))
	if len(diagram) > 2000 || !strings.Contains(diagram, "and 995 more: loopback") {
		t.Errorf("the diagram is\n%s", diagram)
	}
}

func TestDiagramShowsGoingBackWithoutALoopback(t *testing.T) {
	diagram := mermaid([]move{
		{id: 1, effect: advanced, stage: solutionExploration, due: simplicityEvaluation},
		{id: 2, effect: advanced, stage: contextAnalysis, due: outcomeDefinition},
	})
	if !strings.Contains(diagram, `s4 -.->|"entry 2: jump"| s1`) {
		t.Errorf("the diagram is\n%s", diagram)
	}
}

func FuzzTextMarkdown(f *testing.F) {
	for _, text := range slices.Concat(hostileTexts(), codeInProse(), []string{sampleThought}) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkNoLetterIsLost(t, text, textMarkdown(text))
		doc := strings.Join([]string{textMarkdown(text), "# " + lineMarkdown(text), quoted(textMarkdown(text)), "## End"}, "\n\n")
		if headings, diagrams := checkMarkdown(t, doc); !slices.Equal(headings, []int{1, 2}) || diagrams != nil {
			t.Errorf("headings %v and diagrams %q in\n%s", headings, diagrams, doc)
		}
	})
}
