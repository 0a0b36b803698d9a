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
		"std::vector<std::string>", "<svelte:head>", `^\[(.*)\]$`, `find . -name \*.go`, "Rename _id to id_", "&amp; &#42;", "[a]: /b", "[a](b/c 'd')",
		"* * * * * backup", "+ added", ">>> 1", "> 5 ms", "a\n=======\nb", "---", "~~~~^^^", "### a ###", "404.", "*args and char*", "~~a~~", "[x] a",
		"char **argv, char** envp", "x = y **2 + z**.5",
	}
}

func TestCodeInProseStaysAsWritten(t *testing.T) {
	for _, text := range codeInProse() {
		_, shown := checkHTML(t, string(TextHTML(text)), "p br")
		if strings.TrimSpace(shown) != text {
			t.Errorf("%q is shown as %q", text, shown)
		}
		if exported := readByOthers(t, textMarkdown(text)); exported != text {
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
		{table + "|`x`|**y**|", "<td><code>x</code></td><td><strong>y</strong></td>", "| `x` | **y** |", "a | b · x | y"},
		{"Sizes:\n" + table, "<p>Sizes:</p><table>", "Sizes:\n\n| a | b |", "Sizes: a | b"},
		{table + "|`string | null`|kept|", "<br>|<code>string | null</code>|kept|", "\\|`string | null`\\|kept", "|a|b| |-|-| |string | null|kept|"},
		{table + "|one|two|three|four", "<br>|one|two|three|four", `\|one\|two\|three\|four`, "|a|b| |-|-| |one|two|three|four"},
		{"**a**, **b:** **`c`** *d*", "<strong>a</strong>, <strong>b:</strong> <strong><code>c</code></strong> *d*", "**a**, **b:** **`c`** \\*d\\*", "a, b: c *d*"},
		{"Failed:\n\n2. lint\n5. test", `<li value="2">lint</li><li value="5">test</li>`, "2. lint\n5) test", "Failed: 2. lint · 5. test"},
		{"```go title=x.go\na\n```", "<pre><code>go title=x.goa<", "```\ngo title=x.go\na\n```", "go title=x.go a"},
		{"def f():\n    return 1", "<pre><code>def f():    return 1", "```\ndef f():\n    return 1\n```", "def f(): return 1"},
		{"```a", `class="language-a"`, "```a", ""},
		{`a \`, `<p>a \`, `a \\`, `a \`},
		{"```c#\na\n```", `<code class="language-c#">a<`, "```c#\na\n```", "a"},
		{"[`a` b](https://x.io/b_(c)).", `b_(c)" rel="noopener noreferrer nofollow"><code>a</code> b</a>.`, "[`a` b](https://x.io/b_(c)).", "a b."},
		{"**结论：**使用缓存，**原因：**快", "<strong>结论：</strong>使用缓存，<strong>原因：</strong>快", "**结论：**使用缓存，**原因：**快", "结论：使用缓存，原因：快"},
		{"## Why C#\n- a\n- b\n\nSo \\*b\\*.", "<h4>Why C#</h4>", `So \\\*b\\\*.`, `Why C#: a · b · So \*b\*.`},
	} {
		if got := strings.ReplaceAll(string(TextHTML(c.text)), "\n", ""); !strings.Contains(got, c.html) {
			t.Errorf("%q: the HTML is %s", c.text, got)
		}
		if got := textMarkdown(c.text); !strings.Contains(got, c.markdown) {
			t.Errorf("%q: the Markdown is %q", c.text, got)
		}
		if got := TextLine(c.text); got != c.line {
			t.Errorf("%q: the line is %q", c.text, got)
		}
	}
}

func TestHeadline(t *testing.T) {
	for text, want := range map[string][2]string{
		"# Pick a queue\n\n## Decision\n<!-- say what\nyou decided -->\nUse [Kafka][k] for m[i][j].\n\n[k]: https://example.com": {"Pick a queue", "<!-- say what you decided --> Use [Kafka][k] for m[i][j]."},
		"# Decision: the queue\n## Status\nProposed\n## Context\nInvoices are sent twice when a worker dies.":                    {"Decision: the queue", "Invoices are sent twice when a worker dies."},
		"# Problem\nSlow.\n# Decision\nKeep these:\n- a\n- b\n\n|x|\n|-|":                                                        {"", "Keep these: a · b · x"},
		"The first paragraph says enough by itself.\n\nThe second is left out.":                                                  {"", "The first paragraph says enough by itself."},
	} {
		if title, gist := Headline(&record.Entry{Thought: text}); [2]string{title, gist} != want {
			t.Errorf("%q: got %q and %q", text, title, gist)
		}
	}
}

// checkNoLetterIsLost looks for each letter of text in what was made of it.
func checkNoLetterIsLost(t *testing.T, text, made string) {
	t.Helper()
	counts := map[rune]int{}
	for _, r := range strings.ToLower(made) {
		counts[r]++
	}
	for _, r := range strings.ToLower(strings.ToValidUTF8(text, "")) {
		if counts[r]--; counts[r] < 0 && unicode.IsLetter(r) {
			t.Fatalf("%q lost a %c in %q", text, r, made)
		}
	}
}
