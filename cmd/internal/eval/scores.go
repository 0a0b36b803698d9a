package eval

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// Share counts how often something holds.
type Share struct{ Yes, Of int }

// Add counts one case.
func (s *Share) Add(holds bool) {
	s.Of++
	if holds {
		s.Yes++
	}
}

func (s Share) String() string {
	return fmt.Sprintf("%.0f%% (%d of %d)", 100*float64(s.Yes)/float64(max(s.Of, 1)), s.Yes, s.Of)
}

// AnyIn reports whether two lists of ids have one in common.
func AnyIn(some, others []string) bool {
	return slices.ContainsFunc(some, func(id string) bool { return slices.Contains(others, id) })
}

// Figure is one measure of recall's answers. testdata/README.md defines each by its name.
type Figure struct {
	Name string
	// Good says that a higher share is better.
	Good bool
	Share
}

// Result is what recall gave for a question.
type Result struct {
	Question  Item
	First     string   // the id of the first hit
	Names     []string // the ids of the thoughts that this names
	Weak      bool     // it is marked so
	Confident bool     // some hit from the question's project is not
	Reply     string
}

// Miss is a question that went wrong by one figure.
type Miss struct {
	Figure string
	Result
}

// Scores is how well recall answered the questions of some journals.
type Scores struct {
	Figures        []*Figure
	Misses         []Miss
	MeanCharacters int // of a reply
}

// Score works out the figures.
func Score(results []Result) (s Scores) {
	figure := func(name string, good bool) *Figure {
		f := &Figure{Name: name, Good: good}
		s.Figures = append(s.Figures, f)
		return f
	}
	answered, right := figure("answered first", true), figure("right first", true)
	stale, misled := figure("stale first", false), figure("misled", false)
	needless := figure("needless pointer", false)
	confident, timid := figure("false confidence", false), figure("right but called weak", false)
	for _, r := range results {
		q := r.Question
		s.MeanCharacters += utf8.RuneCountInString(r.Reply)
		isAnswer, isStale := slices.Contains(q.Answers, r.First), slices.Contains(q.Stale, r.First)
		leadsToAnswer := isAnswer || AnyIn(r.Names, q.Answers)
		count := func(f *Figure, applies, holds bool) {
			if !applies {
				return
			}
			f.Add(holds)
			if holds != f.Good {
				s.Misses = append(s.Misses, Miss{f.Name, r})
			}
		}
		count(answered, len(q.Answers) > 0, leadsToAnswer)
		count(right, len(q.Answers) > 0, isAnswer)
		count(stale, len(q.Stale) > 0, isStale)
		count(misled, len(q.Stale) > 0, isStale && !leadsToAnswer)
		count(needless, isAnswer, slices.ContainsFunc(r.Names, func(id string) bool { return !slices.Contains(q.Answers, id) }))
		count(confident, len(q.Answers) == 0, r.Confident)
		count(timid, leadsToAnswer, r.Weak)
	}
	s.MeanCharacters /= len(results)
	return s
}

// Ask asks each question in its own project, of a server whose journal starts with j.Thoughts.
func (j Journals) Ask(server *driver.Stdio) (Scores, error) {
	var results []Result
	for _, q := range j.Questions {
		reply, err := server.Call("recall", driver.Args{"query": q.Text, "project": q.Project})
		if err != nil {
			return Scores{}, err
		}
		hits := j.hits(reply)
		first := append(hits, shownHit{})[0]
		confident := slices.ContainsFunc(hits, func(h shownHit) bool { return h.Project == q.Project && !h.weak })
		results = append(results, Result{q, first.ID, first.names, first.weak, confident, reply})
	}
	return Score(results), nil
}

// shownHit is a hit as a reply shows it.
type shownHit struct {
	Item
	weak  bool
	names []string // the ids of the thoughts in its header and its Followed by lines
}

func (j Journals) hits(reply string) (hits []shownHit) {
	for line := range strings.Lines(reply) {
		if rest, ok := strings.CutPrefix(line, "### Thought #"); ok {
			thought := Item{Project: strings.Split(rest, " · ")[1]} // a turn, which answers nothing
			n := driver.Numbers(line)[0]
			if n <= len(j.Thoughts) {
				thought = j.Thoughts[n-1]
			}
			hits = append(hits, shownHit{thought, strings.Contains(rest, "· weak match"), j.Mentioned(rest)})
		}
		if strings.HasPrefix(line, "Followed by #") {
			lead, _, _ := strings.Cut(line, ":")
			last := &hits[len(hits)-1]
			last.names = append(last.names, j.Mentioned(lead)...)
		}
	}
	return hits
}

// Opening returns the reply's first line and its first hit.
func (r Result) Opening() string {
	parts := strings.SplitAfterN(r.Reply, "\n\n", 3)
	return strings.Join(parts[:min(len(parts), 2)], "")
}
