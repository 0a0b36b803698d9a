package analyze

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAnalyzer(t *testing.T) {
	for text, want := range map[string]string{
		"parseHTTPConfig __max_retries__":         "parsehttpconfig pars http config maxretri max retri",
		"URLs PDFs s3a Base64Encoder OPS-42":      "url pdf s3a base64encod base64 encod ops42 op 42",
		"Don’t chose the user's Café, ＡＢＣ":        "dont choos  the user cafe abc",
		"v1.2.3 go1.22 TS2345 C++ C# a && b ----": "1.2.3 1 1.2 go 1.22 1 ts2345 2345 c++ c ++ c# c  a && b",
		"连接池x": "连 连接 接 接池 池 x",
	} {
		var got []string
		Tokens(text, func(tok *Token) { got = append(got, tok.Term) })
		if diff := cmp.Diff(want, strings.Join(got, " ")); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func FuzzVocabularyAgreesWithTokens(f *testing.F) {
	f.Add("## Don’t parseHTTPConfig the user's Café 12345 x1\n连接池 __max_retries__ which ＡＢＣ " + strings.Repeat("long", 50))
	f.Fuzz(func(t *testing.T, text string) {
		want, v := map[string]bool{}, NewVocabulary()
		Tokens(text, func(tok *Token) {
			if tok.Approximable() {
				want[tok.Word] = true
			}
		})
		v.Add(text)
		if diff := cmp.Diff(want, v.Words()); diff != "" {
			t.Error(diff)
		}
	})
}
