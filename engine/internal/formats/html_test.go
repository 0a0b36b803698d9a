package formats

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

const (
	textTags = "p br h4 h5 h6 ol ul li pre code strong a table thead tbody tr th td"
	svgTags  = "svg title g text path circle rect a"
	pageTags = textTags + " " + svgTags + " html head meta style body main footer section h1 h2 h3 dl dt dd div article header span time bdi"
)

var (
	voidTag  = regexp.MustCompile(`<(br|meta [^>]*)>`)
	safeHref = regexp.MustCompile(`^(?i:https?://|mailto:|#entry-\d+$)`)
)

func checkPrintable(t *testing.T, text string) {
	t.Helper()
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\u202e'
	}) {
		t.Errorf("raw control character or invalid UTF-8 in %q", text)
	}
}

// checkHTML parses page strictly, admits only the given tags, and returns them in order with the visible text.
func checkHTML(t *testing.T, page, allowed string) (tags []string, text string) {
	t.Helper()
	checkPrintable(t, page)
	page = strings.NewReplacer("\ufffe", "", "\uffff", "").Replace(page) // HTML has them and XML does not
	d := xml.NewDecoder(strings.NewReader(voidTag.ReplaceAllString(page, "<$1/>")))
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return tags, text
		} else if err != nil {
			t.Fatalf("%v in %s", err, page)
		}
		switch token := token.(type) {
		case xml.CharData:
			text += string(token)
		case xml.Comment:
			t.Errorf("comment %q", token)
		case xml.StartElement:
			tags = append(tags, token.Name.Local)
			if !slices.Contains(strings.Fields(allowed), token.Name.Local) {
				t.Fatalf("element %s in %s", token.Name.Local, page)
			}
			for _, a := range token.Attr {
				name := a.Name.Local
				if name == "style" || name == "src" || strings.HasPrefix(name, "on") || name == "href" && !safeHref.MatchString(a.Value) {
					t.Errorf("attribute %s=%q", name, a.Value)
				}
			}
		}
	}
}

func TestHTMLKeepsHostileText(t *testing.T) {
	own := func(text string) []string {
		tags, _ := checkHTML(t, export(t, NewHTML, hostileTraces(text)...), pageTags)
		return slices.DeleteFunc(tags, func(tag string) bool { return slices.Contains(strings.Fields(textTags), tag) })
	}
	want := own("harmless")
	for _, text := range hostileTexts() {
		if diff := cmp.Diff(want, own(text)); diff != "" {
			t.Errorf("%q changed the page's structure:\n%s", text, diff)
		}
	}
}

func TestPolicyAdmitsTheStyleSheet(t *testing.T) {
	page := export(t, NewHTML)
	_, css, _ := strings.Cut(page, "<style>")
	css, _, _ = strings.Cut(css, "</style>")
	sum := sha256.Sum256([]byte(css))
	if want := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]); !strings.Contains(page, want) {
		t.Errorf("the page lacks %s", want)
	}
}

func TestStagePathLinksEveryMoveInOrder(t *testing.T) {
	svg := string(StagePath(sampleWorkflow()))
	checkHTML(t, svg, svgTags)
	var got, want []string
	for _, m := range regexp.MustCompile(`<a class="path-(\w+)" href="#entry-(\d+)"`).FindAllStringSubmatch(svg, -1) {
		got = append(got, m[2]+" "+m[1])
	}
	for i, effect := range strings.Fields("step clarification answer refusal step step loopback step step step completed") {
		want = append(want, fmt.Sprint(i+1, " ", effect))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := StagePath(sampleSession()); got != "" {
		t.Errorf("a trace without steps is drawn as %s", got)
	}
}

func TestTextHTML(t *testing.T) {
	const rel = ` rel="noopener noreferrer nofollow"`
	for _, c := range [][2]string{
		{"<script>x</script>", "<p>&lt;script&gt;x&lt;/script&gt;</p>"},
		{"# a\n### b\n###### c", "<h4>a</h4><h5>b</h5><h6>c</h6>"},
		{"![a](https://example.com/a.png)", `<p>![a](<a href="https://example.com/a.png"` + rel + ">https://example.com/a.png</a>)</p>"},
		{"see https://example.com/a_b.", `<p>see <a href="https://example.com/a_b"` + rel + ">https://example.com/a_b</a>.</p>"},
		{"[a](javascript:x)", "<p>[a](javascript:x)</p>"},
		{"[a]: /b", "<p>[a]: /b</p>"},
		{"- [x] a\n- `b\\*`", "<ul><li>[x] a</li><li><code>b\\*</code></li></ul>"},
		{"```go\na < b", `<pre><code class="language-go">a &lt; b</code></pre>`},
		{"|a|\n|-:|\n|b|", `<table><thead><tr><th align="right">a</th></tr></thead><tbody><tr><td align="right">b</td></tr></tbody></table>`},
		{"\x1b[0m", `<p>\x1b[0m</p>`},
	} {
		if got := strings.ReplaceAll(string(TextHTML(c[0])), "\n", ""); got != c[1] {
			t.Errorf("TextHTML(%q)\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func FuzzTextHTML(f *testing.F) {
	for _, text := range slices.Concat(hostileTexts(), codeInProse(), []string{sampleThought}) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkHTML(t, string(TextHTML(text)), textTags)
		checkNoLetterIsLost(t, text, string(TextHTML(text)))
		checkPrintable(t, TextLine(text))
	})
}
