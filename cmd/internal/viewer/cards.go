package viewer

import (
	"cmp"
	"html/template"
	"strings"

	"github.com/thinklog/thinklog/engine"
)

const (
	// markdownBudget is how many bytes of Markdown one page renders. An entry that does not
	// fit shows its first words and a link, so a page's cost does not follow its entries' size.
	markdownBudget = 160_000
	previewLength  = 280
)

// card is an entry made ready to show.
type card struct {
	engine.Entry
	Heading     string
	ShortCommit string
	Badge       badge // what the entry did, if that is remarkable
	Passages    []passage
	Preview     string // stands for the passages if they did not fit
	// Away says that the entry's project or session is not the one that the page names at its top.
	AwayProject, AwaySession bool
	InWorkflow               bool // the page is that of its workflow
	Repeated                 bool // the page may show it more than once, so it has no anchor
}

// passage is one of an entry's texts. The thought itself has no label.
type passage struct {
	Label, Tone string
	HTML        template.HTML
}

// cards renders entries in order, as far as markdownBudget goes.
func cards(entries []engine.Entry, project, session string) []card {
	return cardsWithin(entries, project, session, markdownBudget)
}

func cardsWithin(entries []engine.Entry, project, session string, budget int) []card {
	list := make([]card, len(entries))
	for i := range entries {
		e := &entries[i]
		size := len(e.Thought) + len(e.Request) + len(e.Answer) + len(e.Issue) + len(strings.Join(e.Questions, ""))
		fits := size <= budget
		if fits {
			budget -= size
		}
		list[i] = cardOf(e, fits)
		list[i].AwayProject, list[i].AwaySession = e.Project != project, e.Session != session
	}
	return list
}

func cardOf(e *engine.Entry, whole bool) card {
	c := card{Entry: *e, Heading: heading(e), Badge: effectBadge(e), AwayProject: true, AwaySession: true}
	c.ShortCommit = strings.TrimSuffix(clip(e.Commit, 10), "…")
	if !whole {
		c.Preview = clip(e.Thought, previewLength)
		return c
	}
	c.Passages = passages(e, engine.TextHTML)
	return c
}

// passages returns the texts of an entry in reading order, as show makes them.
func passages(e *engine.Entry, show func(string) template.HTML) (list []passage) {
	add := func(label, tone string, texts ...string) {
		p := passage{Label: label, Tone: tone}
		for _, text := range texts {
			if text != "" {
				p.HTML += show(text)
			}
		}
		if p.HTML != "" {
			list = append(list, p)
		}
	}
	add("Request", "grey", e.Request)
	add("The user's answer", "blue", e.Answer)
	for i, part := range engine.WhoSaid(e) {
		tone := "said"
		if part.Failed {
			tone = "red"
		} else if i == 0 {
			tone = "blue"
		}
		add(part.Label, tone, part.Text)
	}
	add("Asked of the user", "blue", e.Questions...)
	add("What blocks the task", "red", e.Issue)
	add("Why it was refused", "red", e.Reason)
	return list
}

func heading(e *engine.Entry) string {
	if e.Stage == "" && e.Decision {
		return "Decision"
	}
	if e.Kind == "turn" && e.Outcome == "retracted" {
		return "Rewind"
	}
	return words(cmp.Or(e.Stage, e.Kind))
}

// effectBadge says what an entry did. It uses the colours that engine.StagePath gives the same entries.
func effectBadge(e *engine.Entry) badge {
	switch {
	case e.Kind == "refusal":
		return badge{"red", "Refused"}
	case e.Kind == "turn" && e.LatestOutcome == "retracted":
		return badge{"red", "Withdrawn"}
	case e.Status == statusLoopback:
		return badge{"amber", "Back to " + strings.ToLower(words(e.Due))}
	case e.Status == statusAsked:
		return badge{"blue", "Asked for clarification"}
	case e.Status == statusCompleted, e.Status == statusBlocked:
		return statusBadge(e.Status)
	case e.Answers:
		return badge{"blue", "Answered"}
	case e.Decision && e.Stage != "":
		return badge{"violet", "Decision"}
	case e.Decision:
		return badge{Tone: "violet"} // the heading says it
	}
	return badge{}
}
