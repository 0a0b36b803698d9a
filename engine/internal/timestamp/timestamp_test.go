package timestamp

import (
	"testing"
	"time"
)

var moment = time.Date(2026, 3, 25, 14, 2, 0, 0, time.UTC)

func TestParse(t *testing.T) {
	for _, text := range []string{
		"2026-03-25T14:02:00Z", "2026-03-25t15:02:00.000+0100", "2026-03-25 14:02", "2026-03-25 14:02:00 UTC", "2026-03-25 16:02:00 +0200", "2026/3/25 14:02:00",
		"20260325T140200Z", "25.03.2026 14:02", "25/03/2026 14:02", "3/25/2026 2:02 pm", "March 25th, 2026 at 2:02 PM", "Wed, 25 Mar 2026 14:02:00 GMT",
		"Wed Mar 25 14:02:00 UTC 2026", "1774447320", "1774447320000", "1774447320.0",
	} {
		if got, err := Parse(text); err != nil || !got.Equal(moment) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	// A named zone is refused rather than taken for UTC.
	for _, text := range []string{"", "soon", "03/04/2026", "2026-13-01", "2026-03-25 14:02 EST", "0001-01-01T00:00:00Z", "46106"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestBounds(t *testing.T) {
	midnight := moment.Truncate(day)
	for text, want := range map[string][2]time.Time{
		"7d": {moment.Add(-7 * day), moment.Add(-7 * day)}, "2 Hours ago": {moment.Add(-2 * time.Hour), moment.Add(-2 * time.Hour)},
		"30s":        {moment.Add(-30 * time.Second), moment.Add(-30 * time.Second)},
		"2026-03-25": {midnight, midnight.Add(day)}, "yesterday": {midnight.Add(-day), midnight},
		"1 year ago": {midnight.Add(-365 * day), midnight.Add(-364 * day)}, "two weeks ago": {midnight.Add(-14 * day), midnight.Add(-13 * day)},
		"2026-03-25T14:02:00Z": {moment, moment.Add(time.Microsecond)},
	} {
		if from, to, err := Bounds(text, moment); err != nil || !from.Equal(want[0]) || !to.Equal(want[1]) {
			t.Errorf("%q: got %v to %v, %v", text, from, to, err)
		}
	}
}

func TestAMonthAgoStaysInThatMonth(t *testing.T) {
	from, _, err := Bounds("1 month ago", time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC))
	if got := from.Format(time.DateOnly); err != nil || got != "2026-02-28" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestPhrasesAreInTheLocalZone(t *testing.T) {
	zone := time.FixedZone("", 13*3600)
	now := moment.In(zone) // early on Thursday 26 March
	for text, want := range map[string]string{
		"today": "03-26 03-27", "Yesterday?": "03-25 03-26", "what broke 3 days ago": "03-23 03-24", "this week": "03-23 03-30",
		"(last week)": "03-16 03-23", "two weeks ago": "03-09 03-16", "last month": "02-01 03-01", "in the past 10 days": "03-16 03-27",
		"last Thursday": "03-19 03-20", "on monday": "03-23 03-24", "today()": "", "last_week": "", "yesterday.go": "",
	} {
		got := ""
		if p, found := FindPeriod(text, now); found {
			got = p.From.Format("01-02 ") + p.To.Format("01-02")
			if _, offset := p.From.Zone(); offset != 13*3600 || p.From.Hour() != 0 {
				t.Errorf("%q starts at %v", text, p.From)
			}
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if from, _, err := Bounds("2026-03-25", now); err != nil || !from.Equal(moment.Truncate(day)) {
		t.Errorf("a date starts at %v, %v", from, err)
	}
}

func FuzzBounds(f *testing.F) {
	for _, text := range []string{"2026-01-02", "2026-01-02T03:04:05+09:00", "7d", "last week", "3 days ago", "1767322800000"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if from, to, err := Bounds(text, time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC)); err == nil && to.Before(from) {
			t.Errorf("%q is from %v to %v", text, from, to)
		}
	})
}
