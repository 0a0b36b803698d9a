package viewer

import (
	"fmt"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine"
)

// A chart's own units. The style sheet stretches it to the room that it has.
const (
	barPitch    = 10
	chartHeight = 100
	stubHeight  = 3 // of a day without entries
	leastHeight = 9 // of a day with some, so that it stands out from those
)

// chart is a count by day.
type chart struct {
	Bars        []bar
	Width       int
	Noun        string // what is counted
	First, Last string // days
	Summary     string // stands for the picture where it cannot be seen
}

type bar struct {
	X, Y, Height int
	Count        int
	Day          string
}

// activity charts the days up to today or, for a project that was idle in all of them, up to its last entry.
func (v *viewer) activity(r request, p engine.Project, days int) (chart, error) {
	end := time.Now()
	if !p.Time.IsZero() && p.Time.Before(end.UTC().Truncate(day).AddDate(0, 0, 1-days)) {
		end = p.Time
	}
	start := end.UTC().Truncate(day).AddDate(0, 0, 1-days)
	counts, err := v.engine.Activity(r.Context(), r.caller, p.Name, start, days)
	if err != nil {
		return chart{}, err
	}
	c := chartOf(start, counts, "entry")
	if p.Turns > 0 {
		c.Summary += ", with turns"
	}
	return c, nil
}

// hooksChart shows how often the hooks spoke on each day of the usual period.
func hooksChart(s engine.Stats) chart {
	counts := make([]int, engine.StatsDays)
	for i := range counts {
		for _, d := range s.Days {
			if d.Date == s.Since.AddDate(0, 0, i).Format(time.DateOnly) {
				counts[i] = d.Spoke
			}
		}
	}
	return chartOf(s.Since, counts, "hook answer")
}

// chartOf has a bar for each day from start on. noun is what they count.
func chartOf(start time.Time, counts []int, noun string) chart {
	days := len(counts)
	c := chart{Width: days * barPitch, Noun: noun, First: start.Format("2 Jan"), Last: start.AddDate(0, 0, days-1).Format("2 Jan 2006")}
	peak, total := slices.Max(counts), 0
	for i, n := range counts {
		height := stubHeight
		if n > 0 {
			height = max(leastHeight, n*chartHeight/peak)
		}
		total += n
		c.Bars = append(c.Bars, bar{i * barPitch, chartHeight - height, height, n, start.AddDate(0, 0, i).Format("Mon 2 Jan")})
	}
	c.Summary = fmt.Sprintf("%s in %d days", count(total, noun), days)
	return c
}
