package document

import (
	"regexp"
	"time"

	"github.com/thinklog/thinklog/engine/internal/lazy"
)

// dateForms has the layouts to try for each way of writing a date. Where day and month could be either, the day is first.
var dateForms = []struct {
	pattern func() *regexp.Regexp
	layouts []string
}{
	{lazy.Regexp(`\b\d{4}[-/.]\d\d?[-/.]\d\d?`), []string{"2006-1-2", "2006/1/2", "2006.1.2"}},
	{lazy.Regexp(`\b\d\d?[-/.]\d\d?[-/.]\d{4}\b`), []string{"2/1/2006", "2.1.2006", "2-1-2006", "1/2/2006", "1-2-2006"}},
	{lazy.Regexp(`\b\d\d?[ -]\pL{3,9},?[ -]\d{4}\b`), []string{"2 January 2006", "2 Jan 2006", "2-Jan-2006", "2-January-2006", "2 January, 2006"}},
	{lazy.Regexp(`\b\pL{3,9} \d\d?,? \d{4}\b`), []string{"January 2, 2006", "Jan 2, 2006", "January 2 2006", "Jan 2 2006"}},
	{lazy.Regexp(`\b\pL{3,9} ?,? \d{4}\b`), []string{"January 2006", "Jan 2006", "January, 2006", "January , 2006"}},
	{lazy.Regexp(`^(?:19|20)\d{6}`), []string{"20060102"}},
}

var ordinal = lazy.Regexp(`(\d)(?:st|nd|rd|th)\b`)

// firstDate returns the date in the first text that has one, or the zero time.
func firstDate(texts ...string) time.Time {
	const earliest = 1971
	for _, text := range texts {
		text = ordinal().ReplaceAllString(text, "$1")
		for _, form := range dateForms {
			for _, layout := range form.layouts {
				if t, err := time.Parse(layout, form.pattern().FindString(text)); err == nil && t.Year() >= earliest {
					return t
				}
			}
		}
	}
	return time.Time{}
}
