// Package timestamp reads times as people and programs write them.
package timestamp

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store/lazy"
)

var (
	dates = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006",
		"Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006",
	}
	clocks = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "3:04PM", "150405"}
	zones  = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " Z07"}

	weekday   = lazy.Regexp(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]* `)
	isoT      = lazy.Regexp(`(\d)T(\d)`)
	ordinal   = lazy.Regexp(`(\d)(?:ST|ND|RD|TH)\b`)
	namedUTC  = lazy.Regexp(` ?\b(?:UTC|GMT)`)
	yearLast  = lazy.Regexp(`^(\d\d?)[/-](\d\d?)[/-](\d{4})\b`)
	unixEpoch = lazy.Regexp(`^\d{9,19}(?:\.\d+)?$`)
	age       = lazy.Regexp(`^(\d{1,6}(?:\.\d+)?) ?([a-z]+?)s?(?: ago)?$`)
)

// Parse reads a date or a time; one without a zone is UTC. It refuses to guess
// whether 01/02/2026 is in January.
func Parse(text string) (time.Time, error) {
	t, _, err := parse(text)
	if err == nil && (t.Year() < 1970 || t.Year() > 9999) {
		err = fmt.Errorf("%q is not between the years 1970 and 9999", plain.Line(text, 40))
	}
	return t, err
}

func parse(text string) (t time.Time, dateOnly bool, err error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t.UTC(), false, nil
	}
	s := strings.Join(strings.Fields(strings.ToUpper(strings.ReplaceAll(plain.Clip(text, 80), ", ", " "))), " ")
	if unixEpoch().MatchString(s) {
		return fromEpoch(s), false, nil
	}
	s = ordinal().ReplaceAllString(isoT().ReplaceAllString(weekday().ReplaceAllString(s, ""), "$1 $2"), "$1")
	s = namedUTC().ReplaceAllString(strings.Replace(s, " AT ", " ", 1), "")
	if s, err = yearFirst(s); err != nil {
		return t, false, fmt.Errorf("%q %w", plain.Line(text, 40), err)
	}
	for _, date := range dates {
		if t, err := time.Parse(date, s); err == nil {
			return t, true, nil
		}
		for _, clock := range clocks {
			for _, zone := range zones {
				if t, err := time.Parse(date+" "+clock+zone, s); err == nil {
					return t.UTC(), false, nil
				}
			}
		}
	}
	if t, err := time.Parse("Jan 2 15:04:05 2006", s); err == nil {
		return t, false, nil
	}
	return t, false, fmt.Errorf("%q is not a date such as 2026-12-20 or a time such as 2026-12-20T14:02:00Z", plain.Line(text, 40))
}

// yearFirst rewrites 31/12/2026 and 12/31/2026.
func yearFirst(s string) (string, error) {
	m := yearLast().FindStringSubmatch(s)
	if m == nil {
		return s, nil
	}
	month, _ := strconv.Atoi(m[1])
	day, _ := strconv.Atoi(m[2])
	if month > 12 {
		month, day = day, month
	} else if day <= 12 && day != month {
		return s, errors.New("could have the day or the month first: write it as YYYY-MM-DD")
	}
	return fmt.Sprintf("%s-%d-%d%s", m[3], month, day, s[len(m[0]):]), nil
}

// fromEpoch tells seconds from milli-, micro- and nanoseconds by their size.
func fromEpoch(s string) time.Time {
	n, _ := strconv.ParseFloat(s, 64)
	for n >= 1e11 {
		n /= 1000
	}
	return time.UnixMicro(int64(math.Round(n * 1e6))).UTC()
}

const day = 24 * time.Hour

var units = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
	"mo": 30 * day, "month": 30 * day, "y": 365 * day, "year": 365 * day,
}

// Bounds returns the period that text names, without its end: a whole day in UTC for a date, one local day for
// "2 weeks ago", what FindPeriod gives for another phrase, and an instant for a time or for an age such as "7d".
func Bounds(text string, now time.Time) (from, to time.Time, err error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	if p, ok := FindPeriod(lower, now); ok && strings.TrimPrefix(p.Phrase, "the ") == strings.TrimPrefix(lower, "the ") {
		if !p.day.IsZero() {
			return p.day, shift(p.day, "day", 1), nil
		}
		return p.From, p.To, nil
	}
	if length, ok := lengthOf(lower); ok {
		return now.Add(-length), now.Add(-length), nil
	}
	from, dateOnly, err := parse(text)
	if dateOnly {
		return from, from.Add(day), err
	}
	return from, from.Add(time.Microsecond), err
}

// End is like Parse, but for a date it returns the end of that day.
func End(text string) (time.Time, error) {
	t, dateOnly, err := parse(text)
	if dateOnly {
		t = t.Add(day - time.Second)
	}
	return t, err
}

// Ahead is like End, and also takes a length of time from now, such as "30d" or "in 2 weeks".
func Ahead(text string, now time.Time) (time.Time, error) {
	length, ok := lengthOf(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "in "))
	if ok && !strings.Contains(strings.ToLower(text), "ago") {
		return now.Add(length), nil
	}
	return End(text)
}

// lengthOf reads a length of time such as "7d", of at most 200 years.
func lengthOf(text string) (length time.Duration, ok bool) {
	m := age().FindStringSubmatch(text)
	if m == nil || units[m[2]] == 0 {
		return 0, false
	}
	n, _ := strconv.ParseFloat(m[1], 64)
	return time.Duration(min(n*float64(units[m[2]]), float64(200*365*day))), true
}
