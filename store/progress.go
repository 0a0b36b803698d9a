package store

// Progress is where a workflow stands. It follows from the transitions in its envelopes alone.
// The journal keeps it up to date, so that a step costs the same however many came before.
type Progress struct {
	Status   string // of the last accepted step; "" before the first
	Due      string
	Number   int    // of the last accepted step
	Finished string // the stage that was done last, unless a loopback undid it
}

// The words of a Transition that change how it counts.
const (
	continues      = "CONTINUE"
	asks           = "CLARIFICATION_NEEDED"
	loopsBack      = "LOOPBACK_ACCEPTED"
	completed      = "COMPLETED"
	blocked        = "BLOCKED"
	refused        = "ERROR"
	reportingIssue = "reporting_issue"
)

// accepts is false for a refusal, and for a step after completion, which only an import can bring.
func (p Progress) accepts(t Transition) bool { return t.Status != refused && p.Status != completed }

// After returns where the workflow stands once t has happened.
func (p Progress) After(t Transition) Progress {
	switch {
	case !p.accepts(t):
		return p
	case p.Finishes(t):
		p.Finished = t.Stage
	case t.Status == loopsBack:
		p.Finished = ""
	}
	p.Status, p.Due, p.Number = t.Status, t.Due, t.Number
	return p
}

// Finishes reports whether t does the work of its stage, rather than ask, answer or give up.
func (p Progress) Finishes(t Transition) bool {
	answering := t.Answers && p.Status == asks
	return t.Status == completed || t.Status == continues && t.Stage != reportingIssue && !answering
}
