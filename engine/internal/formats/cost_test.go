package formats

import (
	"sort"
	"strings"
	"testing"
)

// slowText makes a text whose cost grows with n, up to about the 100,000 characters of the longest thought.
type slowText struct {
	name string
	make func(n int) string
}

const longest = 100_000

func fill(unit string, n int) string { return strings.Repeat(unit, n/len(unit)) }

func slowTexts() []slowText {
	texts := []slowText{
		{"mismatched emphasis", func(n int) string { return fill("*a ", n/2) + fill("a_ ", n/2) }},
		{"nested emphasis", func(n int) string { return fill("*a **a ", n/2) + fill(" a** a*", n/2) }},
		{"bold that is never opened", func(n int) string { return fill("*a ", n/2) + fill("a** ", n/2) }},
		{"nested lists", func(n int) string { return fill("1. ", n) + fill("a\n", longest-n) }},
		{"a long line in nested lists", func(n int) string { return fill("1. ", n) + fill("a", longest-n) }},
		{"backticks over many lines", func(n int) string { return fill("\\``", n) + fill("a\n", longest-n) }},
		{"links that are never closed", func(n int) string { return fill(" [`](http://a)`", n) }},
		{"nested brackets", func(n int) string { return "://" + fill(" [a", n/2) + fill("]", n/2) }},
		{"links in a long line", func(n int) string { return fill(" [a](http://a", n) + fill("a", longest-n) }},
		{"padded table", func(n int) string { return fill("|a", n/4) + "\n" + fill("|-", n/4) + "\n" + fill("a\n", n/2) }},
		{"escaped pipes", func(n int) string { return fill("a|b\n-|-\n`\\|`\n\n", n) }},
		{"blank lines in lists", func(n int) string { return fill("1. ", 96) + "a" + fill("\n", n) + "a" }},
		{"wide table", func(n int) string { return fill("|a", n/2) + "|\n" + fill("|-", n/2) + "|" }},
		{"addresses", func(n int) string { return "://" + fill(" http://a.b/)", n/2) + fill(")", n/2) }},
		{"entities after an address", func(n int) string { return "http://a.b/" + fill("&a;", n) }},
		{"spaces with an address", func(n int) string { return "://" + fill(" a", n) }},
		{"stairs", func(n int) string {
			var b strings.Builder
			for i := 0; b.Len() < n/2; i++ {
				b.WriteString(strings.Repeat("\t", i/2) + strings.Repeat("  ", i%2) + "- a\n")
			}
			return b.String() + fill("\n", n/2) + "a"
		}},
	}
	for _, unit := range []string{
		">", "- ", "1. ", "[", "]", "*", "*a", "~a", "`", "` ``", "<", "<a", "<a:", "[a](<", "![a]", "!", "\\", "\t", "a\n", "- a\n", "-\n", "#",
		"a|b\n-|-\n", "-|\n", "|-\n", ":-\n", "a\n=\n", "\x1b", "://_a", "://(www.", "a  \n",
	} {
		texts = append(texts, slowText{"run of " + unit, func(n int) string { return fill(unit, n) }})
	}
	return texts
}

// BenchmarkSlowText times each bad case at the largest size that is still parsed.
func BenchmarkSlowText(b *testing.B) {
	for _, slow := range slowTexts() {
		text := slow.make(sort.Search(longest, func(n int) bool { return parseCost(slow.make(n+1)) > costBudget }))
		b.Run(slow.name, func(b *testing.B) {
			for b.Loop() {
				TextHTML(text)
				textMarkdown(text)
			}
		})
	}
}

func TestSlowTextIsShownAsCode(t *testing.T) {
	for _, slow := range slowTexts()[:6] {
		text := slow.make(longest)
		if tags, shown := checkHTML(t, string(TextHTML(text)), "pre code"); len(tags) != 2 || shown != text+"\n\n" {
			t.Errorf("%s was parsed or lost text", slow.name)
		}
		if got := textMarkdown(text); got != "```\n"+text+"\n```" {
			t.Errorf("%s is not fenced in Markdown", slow.name)
		}
	}
}

func TestLongOrdinaryTextIsParsed(t *testing.T) {
	for _, unit := range []string{sampleThought + "\n\n", "- change `a_b()` in **one** file\n", "Plain words, on and on.\n"} {
		if cost := parseCost(fill(unit, longest)); cost > costBudget {
			t.Errorf("%q costs %d", unit, cost)
		}
	}
}
