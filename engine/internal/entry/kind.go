// Package entry holds the rules about single entries: what each kind may do, what
// belongs with an entry, and how it appears to the index and to readers.
package entry

import (
	"slices"

	"github.com/thinklog/thinklog/store"
)

// Kind says what the entries of one kind may do. The zero Kind may do nothing.
type Kind struct {
	Name store.Kind
	// Title names such an entry in a document.
	Title string
	// Reasoning is indexed and recalled, and a thought may supersede it.
	Reasoning bool
	// MayDecide lets it be a decision.
	MayDecide bool
	// HasText means that it has a thought.
	HasText bool
	// InSession means that it belongs to a session, and can be erased.
	InSession bool
	// InWorkflow means that it has a workflow and a transition.
	InWorkflow bool
	// Private means that it retells a conversation, and so is shared only when the user asks for that.
	Private bool
	// Captured means that nobody chose to record it. There are many such entries, so they are
	// searched apart from the others, and only in their own project.
	Captured bool
	// Links is the types of link that it may have.
	Links []store.LinkType
}

// kinds is the one list of the kinds of entry. Other code asks what a kind may do, and never lists those that may not.
var kinds = []Kind{
	{Name: store.Thought, Title: "Thought", Reasoning: true, MayDecide: true, HasText: true, InSession: true, Links: thoughtLinks},
	{Name: store.Step, Title: "Step", Reasoning: true, MayDecide: true, HasText: true, InSession: true, InWorkflow: true, Links: reasoningLinks},
	{Name: store.Refusal, Title: "Refusal", HasText: true, InSession: true, InWorkflow: true, Links: []store.LinkType{store.LinkSupersedes}},
	{Name: store.Summary, Title: "Summary", Reasoning: true, HasText: true, InSession: true, Private: true, Links: reasoningLinks},
	{Name: store.Turn, Title: "Turn", Reasoning: true, HasText: true, InSession: true, Private: true, Captured: true, Links: reasoningLinks},
	{Name: store.Commit, Title: "Commit", Reasoning: true, HasText: true, InSession: true, Captured: true, Links: reasoningLinks},
	{Name: store.Linking, Title: "Link", InSession: true, Links: addedLinks},
	{Name: store.Erasure, Title: "Erasure", Links: []store.LinkType{store.LinkErases}},
}

var (
	reasoningLinks = []store.LinkType{store.LinkSupersedes, store.LinkAbout}
	thoughtLinks   = []store.LinkType{store.LinkSupersedes, store.LinkAbout, store.LinkSource, store.LinkWouldSupersede}
	addedLinks     = []store.LinkType{store.LinkFrom, store.LinkSupersedes, store.LinkAbout, store.LinkWouldSupersede, store.LinkPins, store.LinkKeeps}
)

// KindOf looks a kind up. One that a later release added has only a title, so it is shown and has no other effect.
func KindOf[Name ~string](name Name) Kind {
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == store.Kind(name) }); i >= 0 {
		return kinds[i]
	}
	return Kind{Title: "Entry"}
}

// KindNames returns the name of every kind.
func KindNames() (names []string) {
	for _, k := range kinds {
		names = append(names, string(k.Name))
	}
	return names
}

// Recallable reports whether e is reasoning that still has its text.
func Recallable(e *store.Entry) bool { return KindOf(e.Kind).Reasoning && !e.Erased }

// OnlyRecallable narrows f to the entries that are Recallable.
func OnlyRecallable(f store.Filter) store.Filter {
	f.WithText, f.Kinds = true, KindsThat(func(k Kind) bool { return k.Reasoning })
	return f
}

// KindsThat returns the names of the kinds that pass a test.
func KindsThat(pass func(Kind) bool) (names []store.Kind) {
	for _, k := range kinds {
		if pass(k) {
			names = append(names, k.Name)
		}
	}
	return names
}
