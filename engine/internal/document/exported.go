package document

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Origin is what a record that thinklog exported says of the entry that it was made from.
type Origin struct {
	Number int64     // in the journal that exported it
	Time   time.Time // to the minute
	words  []string  // of the record, without those that the export adds
}

var (
	provenance = regexp.MustCompile(`(?m)^## More Information\n+[-*] Recorded in thinklog as entry (\d+) on (\d{4}-\d\d-\d\d \d\d:\d\d) UTC`)
	// added matches the export's own words, the numbers of lists, and words that it cut short or spelled out.
	added = regexp.MustCompile(`(?m)^#.*|^Status: .*|^Not recorded\.|^Chosen option: (?:not recorded by name)?|", because |^[ >]*\d+[.)] |[\pL\pN\pM]*…|\\+[xu][0-9a-f]{2,4}`)
)

// Origin returns the zero Origin for a record that thinklog did not write.
func (r *Record) Origin() (o Origin) {
	at := provenance.FindStringSubmatchIndex(r.Text)
	if at == nil {
		return o
	}
	o.Number, _ = strconv.ParseInt(r.Text[at[2]:at[3]], 10, 64) // one that is too long matches no entry
	o.Time, _ = time.Parse("2006-01-02 15:04", r.Text[at[4]:at[5]])
	o.words = words(added.ReplaceAllString(r.Text[:at[0]], " "))
	return o
}

// MadeFrom reports whether every word of the record is in the texts, as it is unless someone has edited it.
func (o Origin) MadeFrom(texts []string) bool {
	all := strings.Join(words(strings.Join(texts, " ")), "") // the export may have dropped markup from within a word
	return !slices.ContainsFunc(o.words, func(word string) bool { return !strings.Contains(all, word) })
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(html.UnescapeString(text)), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
}
