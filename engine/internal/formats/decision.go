package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

// decision is what a trace says about one choice, sorted into the parts of a record. The texts are as stored.
type decision struct {
	entry   *record.Entry
	context []string

	drivers, options, outcome, consequences, confirmation string

	stated     bool // outcome is a Decision section, not a whole evaluation
	unfinished bool // its workflow is not known to have completed
	others     []thought.Section
	notes      []string // in our words
}

func decisions(t *record.Trace) (list []*decision) {
	steps := map[string][]*record.Entry{} // by workflow
	for i := range t.Entries {
		e := &t.Entries[i]
		if e.Kind == kindStep {
			steps[e.Workflow] = append(steps[e.Workflow], e)
		}
	}
	for i := range t.Entries {
		e := &t.Entries[i]
		if !e.Decision || e.Erased || !entry.KindOf(e.Kind).MayDecide || t.Kind == record.OfThought && t.ID != number(e.ID) {
			continue
		}
		run := steps[e.Workflow]
		if e.Kind != kindStep {
			list = append(list, thoughtDecision(e))
		} else if t.Kind == record.OfThought || e == lastChoice(run) {
			list = append(list, workflowDecision(t.Request, run, e))
		}
	}
	return list
}

// lastChoice prefers an evaluation to a step of another stage that has a Decision section.
func lastChoice(steps []*record.Entry) (choice *record.Entry) {
	for _, e := range steps {
		if e.Decision && (choice == nil || e.Stage == workflow.SimplicityEvaluation || choice.Stage != workflow.SimplicityEvaluation) {
			choice = e
		}
	}
	return choice
}

const introduction = "Introduction"

func thoughtDecision(e *record.Entry) *decision {
	// The added heading makes a section of whatever comes before the first one.
	o := thought.Parse("# " + introduction + "\n\n" + strings.TrimPrefix(e.Thought, "\ufeff"))
	body := func(name string) string {
		text, _ := o.Body(name)
		return text
	}
	d := &decision{
		entry: e, context: []string{body(thought.Problem)}, drivers: body(thought.Constraints), options: body(thought.Options),
		outcome: body(thought.Decision), confirmation: body(thought.Verification), stated: true,
	}
	if !o.IsDecision() {
		d.outcome, d.stated = e.Thought, false
		return d
	}
	for _, s := range o.Sections {
		name := strings.ToLower(s.Name)
		switch {
		case s.Body == "" && s.Name == introduction, slices.Contains([]string{thought.Problem, thought.Constraints, thought.Options, thought.Decision, thought.Verification}, s.Name):
		case name == "context" || name == "background":
			d.context = append(d.context, s.Body)
		case name == "consequences" && d.consequences == "":
			d.consequences = s.Body
		default:
			d.others = append(d.others, s)
		}
	}
	return d
}

// workflowDecision takes each part from the last step of its stage before the choice.
func workflowDecision(request string, steps []*record.Entry, choice *record.Entry) *decision {
	d := thoughtDecision(choice)
	d.unfinished = true
	var latest [unknownStage + 1]string
	chosenAt := slices.Index(steps, choice)
	for i, e := range steps {
		request = cmp.Or(request, e.Request)
		m, _ := moveOf(e)
		switch {
		case i < chosenAt && (m.effect == advanced || m.effect == answered && latest[m.stage] == ""):
			latest[m.stage] = e.Thought
		case m.effect == loopback && i < chosenAt:
			d.notes = append(d.notes, "Before this choice, the workflow looped back to "+m.due.inSentence()+" at "+entryNames(e, e.ID)+".")
		case m.effect == loopback:
			d.notes = append(d.notes, "After this choice, the workflow looped back to "+m.due.inSentence()+" at "+entryNames(e, e.ID)+".")
		case m.effect == blocked:
			d.notes = append(d.notes, "The workflow was blocked at "+entryNames(e, e.ID)+".")
		case m.effect == completed:
			d.unfinished = false
			d.notes = append(d.notes, "The workflow completed at "+entryNames(e, e.ID)+".")
			d.confirmation = cmp.Or(verification(e.Thought), d.confirmation)
		}
	}
	d.context = append([]string{request, latest[contextAnalysis]}, d.context...)
	d.drivers = joinParagraphs(latest[outcomeDefinition], d.drivers)
	explored := latest[solutionExploration]
	o := thought.Parse(explored)
	if len(o.Sections) == 1 && o.Sections[0].Name == thought.Options && strings.HasPrefix(explored, "#") {
		explored = o.Sections[0].Body // Its heading would repeat that of the record.
	}
	d.options = joinParagraphs(explored, d.options)
	return d
}

func joinParagraphs(a, b string) string { return strings.TrimSpace(a + "\n\n" + b) }

// verification returns what a closing step says of how the work was checked, if it says anything.
func verification(text string) string {
	body, _ := thought.Parse(text).Body(thought.Verification)
	if body != "" {
		return body
	}
	if thought.MentionsVerification(text) {
		return text
	}
	return ""
}

// subject returns the first sentence of the context, or "".
func (d *decision) subject() string {
	for _, text := range d.context {
		list, _ := sentences(text)
		if len(list) > 0 {
			return list[0]
		}
	}
	return ""
}
