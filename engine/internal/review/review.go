// Package review finds the thoughts that need a person.
package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/store"
)

// Cause is why a thought needs a person.
type Cause string

// The causes.
const (
	Waits       Cause = "waits"
	CodeChanged Cause = "code_changed"
	BranchGone  Cause = "branch_gone"
	Contradicts Cause = "contradiction"
	Distilled   Cause = "distilled"
)

// urgency orders the causes, the most urgent first.
func (c Cause) urgency() int {
	return slices.Index([]Cause{Waits, CodeChanged, BranchGone, Contradicts, Distilled}, c)
}

// Reason is one cause, in words.
type Reason struct {
	Cause Cause  `json:"cause"`
	Text  string `json:"text"`
	// Other is the thought that it would replace, or that may contradict it.
	Other *record.Entry `json:"other,omitempty"`

	other *store.Entry
}

// Item is a thought with all its reasons, the most urgent first.
type Item struct {
	record.Entry
	Gist    string   `json:"gist"`
	Reasons []Reason `json:"reasons"`

	entry *store.Entry
}

// Page is some of a project's items.
type Page struct {
	Project string `json:"project"`
	Total   int    `json:"total"`
	Items   []Item `json:"items"`
	// Note says why branches and code could not be compared, or is "".
	Note string `json:"note,omitempty"`
}

const (
	// newlyDistilled is how long a distilled thought is listed, unless a person keeps it.
	newlyDistilled = 14 * 24 * time.Hour
	// comparedDecisions is how many of the latest decisions are compared with each other.
	comparedDecisions = 200
	gistLength        = 200
)

type finder struct {
	*entry.Snapshot
	items    map[int64]*Item
	branches []git.Branch // nil if git was not asked
}

// Read returns up to limit items of the caller's project after the first offset: the most urgent first, and among those the latest.
// It reads every thought that holds once for each survey, and after that only those that were not in order.
func Read(ctx context.Context, s *entry.Snapshot, offset, limit int) (page Page, err error) {
	here := s.Scope.Here
	page = Page{Project: cmp.Or(here.Name, s.Scope.Location.Name), Items: []Item{}, Note: s.Scope.Checkout.Failure()}
	f := &finder{Snapshot: s, items: map[int64]*Item{}}
	if s.Scope.Checkout.Covers(here.ID) {
		repository, err := s.Scope.Location.Repository(ctx)
		if err == nil {
			f.branches, err = repository.Branches()
		}
		if err != nil {
			page.Note = err.Error()
		}
	} else if !here.ID.IsZero() {
		page.Note = "no working copy of this project is at hand"
	}
	if page.Note != "" {
		page.Note = "Branches and code were not compared, because " + page.Note + "."
	}
	if err := cmp.Or(f.addWaiting(), f.addHolding(), f.addContradictions()); err != nil {
		return page, err
	}
	all := slices.SortedFunc(maps.Values(f.items), func(a, b *Item) int {
		return cmp.Or(a.Reasons[0].Cause.urgency()-b.Reasons[0].Cause.urgency(), store.ByTime(b.entry, a.entry))
	})
	page.Total, all = len(all), all[min(offset, len(all)):]
	for _, item := range all[:min(limit, len(all))] {
		if err := f.describe(item); err != nil {
			return page, err
		}
		page.Items = append(page.Items, *item)
	}
	return page, nil
}

func (f *finder) describe(item *Item) (err error) {
	for i, reason := range item.Reasons {
		if reason.other == nil {
			continue
		}
		other, err := f.Describe(reason.other)
		if err != nil {
			return err
		}
		item.Reasons[i].Other = &other
	}
	item.Gist = entry.Gist(item.entry, gistLength)
	item.Entry, err = f.Describe(item.entry)
	return err
}

func (f *finder) add(e *store.Entry, reason Reason) {
	if f.items[e.Seq] == nil {
		f.items[e.Seq] = &Item{entry: e}
	}
	item := f.items[e.Seq]
	item.Reasons = append(item.Reasons, reason)
	slices.SortStableFunc(item.Reasons, func(a, b Reason) int { return a.Cause.urgency() - b.Cause.urgency() })
}

func (f *finder) own() store.Filter { return store.Filter{Projects: []store.ID{f.Scope.Here.ID}} }

// addWaiting adds the changes that wait. To keep what a change would replace is to refuse it.
func (f *finder) addWaiting() error {
	holders := f.own()
	holders.HasLink = store.LinkWouldSupersede
	seqs, err := f.Journal.Seqs(holders)
	for _, seq := range seqs {
		source, sourceErr := f.Source(seq)
		e, entryErr := f.Entry(source)
		waiting, err := f.WaitingFor(e)
		if err = cmp.Or(sourceErr, entryErr, err); err != nil {
			return err
		}
		for _, change := range waiting {
			refused, err := f.IsKeptAfter(change.Old, change.In)
			if err != nil {
				return err
			}
			if change.In == seq && !refused && entry.Recallable(e) && e.Standing.Stands() {
				f.add(e, Reason{Cause: Waits, Text: fmt.Sprintf("would replace #%d, which holds until you keep this one", change.Old.Seq), other: change.Old})
			}
		}
	}
	return err
}

// addHolding adds the thoughts that hold or are pinned, and that do not fit the checkout or were newly distilled.
func (f *finder) addHolding() error {
	var all []*store.Entry
	r, checked := recall.NewReader(f.Snapshot, nil), f.Scope.Checkout.Checked(f.Journal)
	for _, role := range store.AllRoles() {
		if !role.Lasts() {
			continue
		}
		holding, err := r.AllHolding(role, func(seq int64) bool { return checked.Contains(uint64(seq)) })
		if err != nil {
			return err
		}
		all = append(all, holding...)
	}
	pins, err := f.Pins(f.Scope.Here.ID)
	for _, pin := range pins {
		e, err := f.Entry(pin.Target)
		if err != nil {
			return err
		}
		if entry.MayBePinned(e) && e.Standing.Holds == "" && !slices.Contains(all, e) {
			all = append(all, e)
		}
	}
	for _, e := range all {
		if entry.KindOf(e.Kind).Captured || entry.Superseded(e) {
			continue
		}
		fit, fitErr := f.Fit(e)
		if err = cmp.Or(err, fitErr, f.addDistilled(e)); err != nil {
			return err
		}
		f.addUnfit(e, fit)
		if !fit.Away && fit.CodeChanged == nil && !f.isNewlyDistilled(e) {
			checked.Add(uint64(e.Seq))
		}
	}
	f.Scope.Checkout.KeepChecked(f.Journal, checked)
	return err
}

// addUnfit passes over a dead end, whose code is meant to be gone.
func (f *finder) addUnfit(e *store.Entry, fit record.Fit) {
	if e.Standing.Holds == store.DeadEnd {
		return
	}
	for _, change := range fit.CodeChanged {
		f.add(e, Reason{Cause: CodeChanged, Text: fmt.Sprintf("code changed: %s, since commit %s", change.What, change.Commit)})
	}
	exists := func(b git.Branch) bool { return b.Name == e.Branch }
	if fit.Away && f.branches != nil && (e.Branch == "" || !checkout.IsTrunk(e.Branch)) && !slices.ContainsFunc(f.branches, exists) {
		f.add(e, Reason{Cause: BranchGone, Text: "its branch is gone: it was written " + reply.BranchLabel(fit)})
	}
}

func (f *finder) isNewlyDistilled(e *store.Entry) bool {
	return e.Distilled && !e.Copied && f.Scope.Now.Sub(e.Appended) <= newlyDistilled
}

func (f *finder) addDistilled(e *store.Entry) error {
	if !f.isNewlyDistilled(e) {
		return nil
	}
	kept, keptErr := f.IsKeptAfter(e, e.Seq)
	pinned, err := f.IsPinned(e)
	if !kept && !pinned {
		f.add(e, Reason{Cause: Distilled, Text: "newly distilled"})
	}
	return cmp.Or(keptErr, err)
}

// addContradictions adds each of the latest decisions that has the subject of a later one.
func (f *finder) addContradictions() error {
	pairs, err := recall.NewReader(f.Snapshot, nil).Rivals(comparedDecisions)
	for _, pair := range pairs {
		f.add(pair.Earlier, Reason{Cause: Contradicts, Text: fmt.Sprintf("the later decision #%d seems to be on the same subject", pair.Later.Seq), other: pair.Later})
	}
	return err
}
