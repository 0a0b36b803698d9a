package formats

import (
	"strings"
	"testing"
	"unicode"

	"github.com/thinklog/thinklog/engine/internal/record"
)

// codeInProse is text that Markdown's own rules would take characters out of.
func codeInProse() []string {
	return []string{
		"Edit __init__.py and _private or snake_case", "wait 2**attempt or 3**n seconds", "a*b*c and 长*宽*高", "src/**/test/**/*.go and *.py or lib/*",
		"**/vendor/** and */x/*", "f(*args, **kwargs) and g(*a, **b)", "10~20 ms or 30~40 ms", "~/a and ~/b~", `\d+\.\d+ in \\host\share\$x`, `make \` + "\nall",
		"handlers[name](request)", "a[i](x/2)", "x = *p * *q", `allow '*' for GET and '*' for HEAD, or "**" and "**"`, "*_test.go and test_* files",
		"f(*args) uses a.*", "(*p).x and (int*)y", "glob **.py and src/**", "**kwargs or 2**n", `C:\Users\_tmp\[x]\*.txt`, `match \[\d+\]\|\*`,
	}
}

func TestCodeInProseStaysAsWritten(t *testing.T) {
	for _, text := range codeInProse() {
		_, shown := checkHTML(t, string(TextHTML(text)), "p br")
		if strings.TrimSpace(shown) != text {
			t.Errorf("%q is shown as %q", text, shown)
		}
		if exported := readByOthers(t, textMarkdown(text, "")); exported != text {
			t.Errorf("%q is exported as %q", text, exported)
		}
		if line := TextLine(text); line != strings.ReplaceAll(text, "\n", " ") {
			t.Errorf("%q is %q on one line", text, line)
		}
	}
}

func TestMarkupKeepsAllThatItHolds(t *testing.T) {
	const table = "|a|b|\n|-|-|\n"
	for _, c := range []struct{ text, html, markdown, line string }{
		{table + "|`string | null`|kept|", "<td><code>string | null</code></td><td>kept</td>", "| `string \\| null` | kept |", "a | b · string | null | kept"},
		{table + "|one|two|three|four", "<td>one</td><td>two|three|four</td>", `| one | two\|three\|four |`, "a | b · one | two|three|four"},
		{"**结论：**使用缓存，**原因：**快", "<strong>结论：</strong>使用缓存，<strong>原因：</strong>快", "**结论：** 使用缓存，**原因：** 快", "结论：使用缓存，原因：快"},
		{"使用**“缓存”**吧", "使用<strong>“缓存”</strong>吧", "使用 **“缓存”** 吧", "使用“缓存”吧"},
		{"(**a**), *b*. ***c*** ~~d~~ **`e`**-f", "(<strong>a</strong>), <em>b</em>. <em><strong>c</strong></em> <del>d</del> <strong><code>e</code></strong>-f", "***c*** ~~d~~", "(a), b. c d e-f"},
		{"Failed:\n\n2. lint\n5. test", `<li>lint</li><li value="5">test</li>`, "2. lint\n5. test", "Failed: 2. lint · 5. test"},
		{"1. a\n1. b", "<li>a</li><li>b</li>", "1. a\n2. b", "1. a · 2. b"},
		{"```go title=x.go\na\n```", `<code>go title=x.go</code></p><pre><code class="language-go">a<`, "go title=x.go\n```go\na\n```", "go title=x.go a"},
		{"```a", `class="language-a"`, "```a", ""},
		{`a \`, `<p>a \`, `a \\`, `a \`},
		{"```c#\na\n```", `<code class="language-c#">a<`, "```c#\na\n```", "a"},
		{table + `|x|y\|`, "<td>y|</td>", `| y\| |`, "a | b · x | y|"},
		{"**/api** is **A**/**B**, non-**blocking** **API**s", "<strong>/api</strong> is <strong>A</strong>/<strong>B</strong>, non-<strong>blocking</strong> <strong>API</strong>s", "**A**/**B**", "/api is A/B, non-blocking APIs"},
		{"**中文**abc **结论：**1个 _not_", "<strong>中文</strong>abc <strong>结论：</strong>1个 <em>not</em>", "**结论：** 1个 *not*", "中文abc 结论：1个 not"},
		{`[a](https://example.com "why")`, `>a &#34;why&#34;</a>`, `[a "why"](https://example.com)`, "a"},
		{"## Options\n- a\n- b\n\nSo \\*b\\*.", "<p>So *b*.</p>", `So \*b\*.`, "Options: a · b · So *b*."},
	} {
		if got := strings.ReplaceAll(string(TextHTML(c.text)), "\n", ""); !strings.Contains(got, c.html) {
			t.Errorf("%q: the HTML is %s", c.text, got)
		}
		if got := textMarkdown(c.text, ""); !strings.Contains(got, c.markdown) {
			t.Errorf("%q: the Markdown is %q", c.text, got)
		}
		if got := TextLine(c.text); got != c.line {
			t.Errorf("%q: the line is %q", c.text, got)
		}
	}
}

func TestHeadline(t *testing.T) {
	for text, want := range map[string][2]string{
		"# Pick a queue\n\n## Decision\n<!-- say what\nyou decided -->\nUse [Kafka][k] for m[i][j].\n\n[k]: https://example.com": {"Pick a queue", "Use Kafka for m[i][j]."},
		"# Decision: the queue\n## Status\nProposed\n## Context\nInvoices are sent twice when a worker dies.":                    {"Decision: the queue", "Invoices are sent twice when a worker dies."},
		"# Problem\nSlow.\n# Decision\nKeep these:\n- a\n- b\n\n|x|\n|-|":                                                        {"", "Keep these: a · b · x"},
		"The first paragraph says enough by itself.\n\nThe second is left out.":                                                  {"", "The first paragraph says enough by itself."},
	} {
		if title, gist := Headline(&record.Entry{Thought: text}); [2]string{title, gist} != want {
			t.Errorf("%q: got %q and %q", text, title, gist)
		}
	}
}

// checkNoLetterIsLost looks for each letter of text in what was made of it. A ticked box has lost its x, and only ASCII is kept readable in an address.
func checkNoLetterIsLost(t *testing.T, text, made string) {
	t.Helper()
	counts := map[rune]int{}
	for _, r := range strings.ToLower(made) {
		counts[r]++
	}
	for _, r := range strings.ToLower(strings.ToValidUTF8(text, "")) {
		if counts[r]--; counts[r] < 0 && r < unicode.MaxASCII && unicode.IsLetter(r) && r != 'x' {
			t.Fatalf("%q lost a %c in %q", text, r, made)
		}
	}
}
