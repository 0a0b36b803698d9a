package clients

import (
	"slices"
	"testing"
)

func FuzzSplitShell(f *testing.F) {
	f.Add(`"/my bin/thinklog" hook prompt --home='a b'\ c && echo "$(x)" # d`)
	f.Fuzz(func(t *testing.T, line string) {
		words, _ := splitShell(line)
		end := 0
		for _, w := range words {
			if w.span.start < end || w.span.end < w.span.start || w.span.end > len(line) {
				t.Fatalf("the words of %q are %v", line, words)
			}
			end = w.span.end
		}
		if quoted, compound := splitShell(QuoteShell(line, "linux")); compound || !slices.Equal(textsOf(quoted), []string{line}) {
			t.Errorf("%q, quoted, is read as %v", line, quoted)
		}
	})
}
