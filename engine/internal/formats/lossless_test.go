package formats

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/thinklog/thinklog/engine/internal/record"
)

var anyTag = regexp.MustCompile(`<[^>]*>`)

// visible returns the text of a page that escapes every "<" of its text, with each run of white space as one space.
func visible(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(page, ""))), " ")
}

// asGitHub returns the page that a reader with all of GitHub's rules makes of doc.
func asGitHub(doc string) string {
	var page strings.Builder
	_ = goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(doc), &page)
	return page.String()
}

func summaryOf(text string) string {
	var b strings.Builder
	s := NewSummary()
	s.Add(&record.Trace{Entries: []record.Entry{sampleEntry(1, "thought", text)}}, nil)
	_ = s.Write(&b)
	return b.String()
}

func joined(most int, pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most), func(list []string) string { return strings.Join(list, "") })
}

func codePieces() []string {
	return append(strings.Fields(`a id 7 é _ __ * \ \\ \* \[ [ ] ( ) ]( ]: ![ < > <b> </b> <!-- --> <a:b> std:: &amp; &#42; & ~ ~~ $ # @ - + = . : ! ^ " ' { }
		/ https://x.io/a_b www.x.io a@x.io [x] [^1] 2**n **/ /**`), " ", " ", " ")
}

// Whatever a phrase of code is made of, and whatever block it stands in, every reader sees all of it.
func TestNoCharacterIsLost(t *testing.T) {
	t.Parallel()
	places := []string{"%s", "So:\n%s", "## %s", "- %s", "1. a\n   - %s", "> %s", "**Note:** %s", "```go\n%s\n```", "~~~ %s\na\n~~~", "|a|b|\n|-|-|\n|c|%s|", "|a|\n|-|\n|b|%s|"}
	boldOrLink := regexp.MustCompile(` \*\*|[ (*]\[.*\]\(https`)
	rapid.Check(t, func(t *rapid.T) {
		written := joined(12, codePieces()...).Filter(func(s string) bool { return !boldOrLink.MatchString(s) }).Draw(t, "code")
		code := strings.Join(strings.Fields("x"+written), " ")
		// A decision record moves a final full stop out of its quotation.
		if strings.HasSuffix(code, ".") || rapid.Bool().Draw(t, "inSentence") {
			code += " y"
		}
		text := fmt.Sprintf(rapid.SampledFrom(places).Draw(t, "place"), code)
		decision := sampleEntry(1, "thought", "## Decision\n"+strings.ReplaceAll(text, "## x", "### x"))
		decision.Decision = true
		_, gist := Headline(&decision)
		for reader, shown := range map[string]string{
			"HTML":     visible(string(TextHTML(text))),
			"Markdown": visible(asGitHub(textMarkdown(text))),
			"MADR":     visible(asGitHub(DecisionRecords(&record.Trace{Entries: []record.Entry{decision}})[0].Text)),
			"summary":  visible(asGitHub(summaryOf(text))),
			"title":    visible(asGitHub("# " + lineMarkdown(text))),
			"line":     TextLine(text),
			"headline": gist,
		} {
			// A summary sets references as code, and puts a space between two of them.
			if !strings.Contains(shown, code) && (reader != "summary" || !strings.Contains(withoutSpace(shown), withoutSpace(code))) {
				t.Fatalf("%s shows %q as %q", reader, text, shown)
			}
		}
	})
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// In any mixture of marks, only those of headings, lists, tables, code, bold text and web links may become formatting.
func TestAnyTextLosesOnlyItsMarks(t *testing.T) {
	t.Parallel()
	marks := []string{"\n", "\n", "\n", "\n\n", "\n  ", "\n    ", "\t", "\n- ", "\n* ", "\n1. ", "\n3) ", "\n# ", "\n> ", " **", "** ", "`", "``", "\n```", "\n~~~", "|", "\n|a|b|", "\n|-|:-|", "\n---", "\n===", " [", "](https://x.io)"}
	webLink, codeLanguage := regexp.MustCompile(`(?s)<a href="([^"]*)"[^>]*>(.*?)</a>`), regexp.MustCompile(`<code class="language-([^"]*)">`)
	formatting := regexp.MustCompile("[-*#|:`~\\d.)\\s]")
	rapid.Check(t, func(t *rapid.T) {
		text := joined(30, append(codePieces(), marks...)...).Draw(t, "text")
		page, doc := string(TextHTML(text)), textMarkdown(text)
		if withoutSpace(visible(page)) != withoutSpace(visible(asGitHub(doc))) {
			t.Fatalf("%q is %q in HTML, but exported as %q", text, page, doc)
		}
		spelledOut := codeLanguage.ReplaceAllString(webLink.ReplaceAllStringFunc(page, func(link string) string {
			parts := webLink.FindStringSubmatch(link)
			if strings.HasSuffix(parts[1], parts[2]) && !strings.Contains(text, "["+parts[2]+"]("+parts[1]+")") {
				return link // It is a bare address.
			}
			return "[" + parts[2] + "](" + parts[1] + ")"
		}), "$1")
		if formatting.ReplaceAllString(visible(spelledOut), "") != formatting.ReplaceAllString(text, "") {
			t.Fatalf("%q is shown as %q", text, page)
		}
	})
}

func TestNumbersOfListsAreAsWritten(t *testing.T) {
	t.Parallel()
	numbers := regexp.MustCompile(`\d+`)
	rapid.Check(t, func(t *rapid.T) {
		text := joined(16, "\n", "\n", "\n\t", " ", "  ", "\t", "-\t", "- ", "1. ", "1.\t", "27) ", "404.", "a").Draw(t, "text")
		written := strings.Join(numbers.FindAllString(text, -1), " ")
		for _, made := range []string{textMarkdown(text), TextLine(text)} {
			if strings.Join(numbers.FindAllString(made, -1), " ") != written {
				t.Fatalf("%q became %q", text, made)
			}
		}
	})
}

func TestCodeAndTablesInASummaryAreAsWritten(t *testing.T) {
	t.Parallel()
	const table = "| a | b |\n| --- | --- |\n| `x` | 2 |\n"
	for text, want := range map[string]string{
		"Run:\n```sh\nrm *.o *.a\n  - ls @x **y**\n```": "<p>Run:</p>\n<pre><code class=\"language-sh\">rm *.o *.a\n  - ls @x **y**\n</code></pre>",
		"Run:\n```\n- a `b` **c** @d\n```":              "Run: <code>- a `b` **c** @d</code> (entry 1",
		table:                                           "<td><code>x</code></td>\n<td>2</td>",
		table + strings.Repeat("| long | row |\n", 99):  "<td>row</td>\n</tr>\n</tbody>\n</table>\n<p>…</p>",
	} {
		got := asGitHub(summaryOf(text))
		if !strings.Contains(got, want) {
			t.Errorf("%q is summarised as\n%s", text, got)
		}
	}
}

func TestSummaryKeepsHostileText(t *testing.T) {
	t.Parallel()
	for _, text := range hostileTexts() {
		headings, diagrams := checkMarkdown(t, summaryOf(text+"\nend"))
		if len(headings) != 5 || diagrams != nil {
			t.Errorf("%q gives headings %v and diagrams %q", text, headings, diagrams)
		}
	}
}

func TestAQuestionKeepsItsCode(t *testing.T) {
	t.Parallel()
	trace := sampleWorkflow()
	trace.Entries[1].Questions = []string{"This one?\n```\na\n  *b*\n```"}
	for _, page := range []string{export(t, NewHTML, trace), asGitHub(export(t, NewMarkdown, trace))} {
		if !strings.Contains(page, "<pre><code>a\n  *b*\n</code></pre>") {
			t.Errorf("the question is not whole in\n%s", page)
		}
	}
}
