package document

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/lazy"
)

// Date is when a record says that it was made.
type Date struct {
	Time time.Time // zero if the record has no date that can be read
	// Doubt says why Time may be wrong, or is "".
	Doubt string
	// A date such as 03/04/2016 has two readings. One such as 03/24/2016 has only one of them.
	dayFirst, monthFirst time.Time
}

func (d Date) isGiven() bool { return !d.Time.IsZero() }

// dateForms has the layout for each way of writing a date, once its separators are hyphens and its month has three letters.
var dateForms = []struct {
	pattern func() *regexp.Regexp
	layout  string
}{
	{lazy.Regexp(`\b\d{4}[-/.年년] ?\d\d?[-/.月월] ?\d\d?`), "2006-1-2"},
	{lazy.Regexp(`\b\d\d?[-/.] ?\d\d?[-/.] ?\d{4}\b`), numeric},
	{lazy.Regexp(`\b\d\d?\.?[ -]\pL{3,9}[.,]?[ -]\d{4}\b`), "2-Jan-2006"},
	{lazy.Regexp(`\b\pL{3,9}\.? \d\d?,? \d{4}\b`), "Jan-2-2006"},
	{lazy.Regexp(`\b\d{4}[ -]\pL{3,9}[ -]\d\d?\b`), "2006-Jan-2"},
	{lazy.Regexp(`\b\pL{3,9}\.? ?,? \d{4}\b`), "Jan-2006"},
	{lazy.Regexp(`^\d{4}-\d\d$`), "2006-1"},
	{lazy.Regexp(`^(?:19|20)\d{6}`), "20060102"},
}

const numeric = "2-1-2006"

var (
	ordinal   = lazy.Regexp(`(\d)(?:st|nd|rd|th)\b(?: of)?`)
	separator = lazy.Regexp(`[-/., 年月년월]+`)
	monthName = lazy.Regexp(`(\pL{3})\pL+`)
	digit     = lazy.Regexp(`\d`)
)

// firstDate returns the first date in a text, or the zero Date.
func firstDate(text string) (first Date) {
	const earliest = 1971 // an earlier one is a placeholder
	text = ordinal().ReplaceAllString(strings.TrimSpace(text), "$1")
	firstAt := len(text)
	for _, form := range dateForms {
		at := form.pattern().FindStringIndex(text)
		if at == nil || at[0] >= firstAt {
			continue
		}
		written := text[at[0]:at[1]]
		uniform := monthName().ReplaceAllString(separator().ReplaceAllString(written, "-"), "$1")
		var d Date
		d.Time, _ = time.Parse(form.layout, uniform)                   // what is no date gives the zero time
		if form.layout == numeric && !strings.Contains(written, ".") { // with dots, the day is always first
			d.dayFirst = d.Time
			d.monthFirst, _ = time.Parse("1-2-2006", uniform)
		}
		if !d.isGiven() {
			d.Time = d.monthFirst
		}
		if d.Time.Year() >= earliest {
			first, firstAt = d, at[0]
		}
	}
	return first
}

// dateOf returns the first date that a record states, or else the one in its name or its folder's.
func dateOf(stated []string, name, folder string) (d Date) {
	for i, text := range append(slices.Clip(stated), name, folder) {
		doubt := d.Doubt
		d = firstDate(text)
		switch {
		case d.isGiven():
			return d
		case i < len(stated) && digit().MatchString(text):
			doubt = fmt.Sprintf("its date %q cannot be read, so the file's own counts", excerpt(text))
		}
		d.Doubt = doubt
	}
	return d
}

// SettleDates reads each date such as 03/04/2016 in the order that the other records of its folder use.
// If those do not tell, the day is first, and the date gets a Doubt.
func SettleDates(records []*Record) {
	dayFirst, monthFirst := map[string]bool{}, map[string]bool{} // by folder, whether a date has only that reading
	for _, r := range records {
		in := r.collection()
		dayFirst[in] = dayFirst[in] || !r.Date.dayFirst.IsZero() && r.Date.monthFirst.IsZero()
		monthFirst[in] = monthFirst[in] || !r.Date.monthFirst.IsZero() && r.Date.dayFirst.IsZero()
	}
	for _, r := range records {
		d, in := &r.Date, r.collection()
		switch {
		case d.monthFirst.IsZero() || d.monthFirst.Equal(d.Time):
		case dayFirst[in] == monthFirst[in]:
			d.Doubt = fmt.Sprintf("its date %s is read as %s, but could be %s", d.Time.Format("02/01/2006"), d.Time.Format("2 January"), d.monthFirst.Format("2 January"))
		case monthFirst[in]:
			d.Time = d.monthFirst
		}
	}
}
