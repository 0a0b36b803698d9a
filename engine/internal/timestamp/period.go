package timestamp

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Period is the time from From up to To. Phrase is the words that named it.
type Period struct {
	From, To time.Time
	Phrase   string

	day time.Time // for "2 weeks ago", the start of the day that is exactly so long ago
}

var counts = strings.Fields("one two three four five six seven eight nine ten")

var phrase = sync.OnceValue(func() *regexp.Regexp {
	count, unit := `\d{1,4}|`+strings.Join(counts, "|"), `day|week|month|year`
	return regexp.MustCompile(`(?i)(?:^|[\s("])((?:` +
		`(?P<day>today|this morning|this afternoon|yesterday|last night)` +
		`|(?P<count>` + count + `|a)\s+(?P<unit>` + unit + `)s?\s+ago` +
		`|(?P<rolling>(?:the\s+)?past|the\s+last)\s+(?P<unit>` + unit + `)` +
		`|(?P<rolling>past|last)\s+(?P<count>` + count + `)\s+(?P<unit>` + unit + `)s?` +
		`|(?P<which>this|last)\s+(?P<unit>week|month|year)` +
		`|(?:last|on)\s+(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day)` +
		`))(?:$|[\s)",;:?!'’]|\.(?:\s|$))`)
})

// FindPeriod returns the period that the first phrase in text names, such as "yesterday", "last week"
// or "3 days ago". Days are those of now's zone, and weeks start on Monday.
func FindPeriod(text string, now time.Time) (p Period, found bool) {
	m := phrase().FindStringSubmatch(text)
	if m == nil {
		return p, false
	}
	part := map[string]string{}
	for i, name := range phrase().SubexpNames() {
		part[name] += strings.ToLower(m[i])
	}
	back, unit := 1, part["unit"]
	if n, err := strconv.Atoi(part["count"]); err == nil {
		back = n
	} else if i := slices.Index(counts, part["count"]); i >= 0 {
		back = i + 1
	}
	if part["which"] == "this" || part["day"] == "today" || strings.HasPrefix(part["day"], "this") {
		back = 0
	}
	for part["weekday"] != "" && !strings.EqualFold(now.AddDate(0, 0, -back).Weekday().String(), part["weekday"]) {
		back++
	}
	today := startOf(now, "day")
	if part["rolling"] != "" {
		return Period{From: shift(today, unit, -back), To: shift(today, "day", 1), Phrase: m[1]}, true
	}
	from := shift(startOf(now, unit), unit, -back)
	p = Period{From: from, To: shift(from, unit, 1), Phrase: m[1]}
	if part["count"] != "" {
		p.day = shift(today, unit, -back)
	}
	return p, true
}

// startOf returns the start of the week, month or year that t is in, or for any other unit, of its day.
func startOf(t time.Time, unit string) time.Time {
	year, month, day := t.Date()
	switch unit {
	case "week":
		day -= (int(t.Weekday()) + 6) % 7
	case "month":
		day = 1
	case "year":
		month, day = time.January, 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, t.Location())
}

func shift(t time.Time, unit string, n int) time.Time {
	switch unit {
	case "week":
		return t.AddDate(0, 0, 7*n)
	case "month":
		shifted := t.AddDate(0, n, 0)
		if shifted.Day() != t.Day() { // that month is too short, so take its last day
			return shifted.AddDate(0, 0, -shifted.Day())
		}
		return shifted
	case "year":
		return shift(t, "month", 12*n)
	}
	return t.AddDate(0, 0, n)
}
