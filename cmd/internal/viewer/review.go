package viewer

import (
	"cmp"

	"github.com/thinklog/thinklog/engine"
)

const (
	itemsPerPage = 10
	// sourcesShown is how many of a thought's last sources stand beside it. Its own page has all.
	sourcesShown = 2
)

type reviewPage struct {
	tending
	Project string
	Choices []string // the other projects
	Note    string
	Items   []reviewItem
	Pager   pager
}

type reviewItem struct {
	engine.ReviewItem
	Card            card
	Others, Sources []card
}

// review shows the project that the address names, or else the one that was last active.
func (v *viewer) review(r request) (page, error) {
	p := reviewPage{tending: r.tending()}
	names, err := v.engine.ProjectNames(r.Context(), r.caller)
	if err != nil || len(names) == 0 {
		return p, err
	}
	var items []engine.ReviewItem
	items, p.Pager, err = paged(r, itemsPerPage, "thought", func(offset, limit int) ([]engine.ReviewItem, int, error) {
		found, err := v.engine.Review(r.Context(), r.caller, cmp.Or(r.param("project"), names[0]), offset, limit)
		p.Project, p.Note = found.Project, found.Note
		return found.Items, found.Total, err
	})
	if err != nil {
		return nil, err
	}
	p.Pager.BackLabel, p.Pager.NextLabel = "Previous", "Next"
	p.Here = r.with("did", "", "to", "", "project", p.Project)
	for _, name := range names[:min(len(names), maxChoices)] {
		if name != p.Project {
			p.Choices = append(p.Choices, name)
		}
	}
	for _, item := range items {
		shown, err := v.reviewItem(r, item)
		if err != nil {
			return nil, err
		}
		p.Items = append(p.Items, shown)
	}
	return p, nil
}

func (v *viewer) reviewItem(r request, item engine.ReviewItem) (reviewItem, error) {
	last := item.Entry
	last.SourceIDs = last.SourceIDs[max(len(last.SourceIDs)-sourcesShown, 0):]
	sources, err := v.engine.Sources(r.Context(), r.caller, &last)
	entries := []engine.Entry{item.Entry}
	for _, reason := range item.Reasons {
		if reason.Other != nil {
			entries = append(entries, *reason.Other)
		}
	}
	all := cardsWithin(append(entries, sources...), item.Project, item.Session, markdownBudget/itemsPerPage)
	for i := range all[1:] {
		all[i+1].Repeated = true
	}
	return reviewItem{item, all[0], all[1:len(entries)], all[len(entries):]}, err
}
