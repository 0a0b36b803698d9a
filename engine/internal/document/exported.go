package document

import (
	"fmt"
	"hash/crc32"
	"html"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/thinklog/thinklog/store/lazy"
)

// Origin is what a record that thinklog exported says of the entry that it was made from.
type Origin struct {
	Number int64     // in the journal that exported it
	Handle string    // such as @1a2b3c4d; the first release wrote none
	Linked []string  // the handles of the entries that it names, such as the one that replaced it
	Time   time.Time // to the minute
	words  []string  // of the record, without those that the export adds
	Edited bool      // its checksum does not match
}

var (
	provenance  = lazy.Regexp(`(?m)^## More Information\n+[-*] Recorded in thinklog as entry (\d+)(?: \W?(@[0-9a-f]{8})\W?)? on (\d{4}-\d\d-\d\d \d\d:\d\d) UTC`)
	linkedEntry = lazy.Regexp("\\d `(@[0-9a-f]{8})`")
	// added matches the export's own words, the numbers of lists, and words that it cut short or spelled out.
	added = lazy.Regexp(`(?m)^#.*|^Status: .*|^Not recorded\.|^Chosen option: (?:not recorded by name)?|", because |^[ >]*\d+[.)] |[\pL\pN\pM]*…|\\+[xu][0-9a-f]{2,4}`)
)

// OriginOf returns the zero Origin for a file that thinklog did not write.
func OriginOf(file string) (o Origin) {
	_, body := cutFrontMatter(file)
	at := provenance().FindStringSubmatchIndex(body)
	if at == nil {
		return o
	}
	o.Number, _ = strconv.ParseInt(body[at[2]:at[3]], 10, 64) // one that is too long matches no entry
	o.Time, _ = time.Parse("2006-01-02 15:04", body[at[6]:at[7]])
	if at[4] >= 0 {
		o.Handle = body[at[4]:at[5]]
	}
	for _, m := range linkedEntry().FindAllStringSubmatch(body[at[1]:], -1) {
		o.Linked = append(o.Linked, m[1])
	}
	o.words = words(added().ReplaceAllString(body[:at[0]], " "))
	at = checksumLine().FindStringSubmatchIndex(file)
	if at != nil {
		o.Edited = checksum(file[:at[0]]+file[at[1]:]) != file[at[2]:at[3]]
	}
	return o
}

var checksumLine = lazy.Regexp(`(?m)^[-*] Checksum as exported: ([0-9a-f]{8})\.$`)

// ChecksumLine returns the line that lets an import tell whether the rest of an exported record was edited.
func ChecksumLine(rest string) string { return "- Checksum as exported: " + checksum(rest) + ".\n" }

// checksum covers only the words, so that a formatter does not change it.
func checksum(text string) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(strings.Join(words(listNumber().ReplaceAllString(text, "")), " "))))
}

// local matches what differs between two journals' exports of one record.
var local = lazy.Regexp("(?m)^[-*] (?:Recorded in thinklog as|Checksum as exported:) .*|\\d+ `@")

// SameRecord reports whether two exports of a record say the same, even if two journals made them.
func SameRecord(a, b string) bool {
	return checksum(local().ReplaceAllString(a, " ")) == checksum(local().ReplaceAllString(b, " "))
}

var listNumber = lazy.Regexp(`(?m)^[ >]*\d+[.)] `)

// MadeFrom reports whether the record is an unedited export of the texts. The first release wrote no checksum, so there only added words show an edit.
func (o Origin) MadeFrom(texts []string) bool {
	all := strings.Join(words(strings.Join(texts, " ")), "") // the export may have dropped markup from within a word
	return !o.Edited && !slices.ContainsFunc(o.words, func(word string) bool { return !strings.Contains(all, word) })
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(html.UnescapeString(text)), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
}
