package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// isProposal reports whether tags are those of an imported record that is no decision, whatever its sections.
func isProposal(tags []string) bool {
	return slices.Contains(tags, document.RecordTag) && slices.Contains(tags, document.Proposed)
}

// adr is a decision record that is being imported.
type adr struct {
	document.Record
	*source
	replaces   []*adr
	isReplaced bool         // by one of the others
	entry      *store.Entry // once it is in the journal; nil if it was erased
	isOwn      bool         // the entry is the one that it was exported from
}

// records imports the sources that are decision records, oldest first.
func (im *Importer) records(ctx context.Context, sources []*source) error {
	var all []*adr
	var parsed []*document.Record
	var tooLong []error
	for _, s := range sources {
		r, ok := document.ParseRecord(s.path, s.text)
		switch {
		case !ok:
			im.warn("%s is not a decision record, and was passed over", s.name)
		case plain.Len(r.Text) > input.MaxThought:
			tooLong = append(tooLong, fmt.Errorf("%s was not imported: it has over %d characters; --from markdown reads it by section", s.name, input.MaxThought))
		default:
			all = append(all, &adr{Record: r, source: s})
			parsed = append(parsed, &all[len(all)-1].Record)
		}
	}
	document.SettleDates(parsed)
	for _, r := range all {
		if r.Doubt != "" {
			im.warn("%s counts as an open question, because %s; write \"Status: accepted\", rejected or deprecated if it is that", r.name, r.Doubt)
		}
		if r.Date.Doubt != "" {
			im.warn("%s: %s; write it as year-month-day", r.name, r.Date.Doubt)
		}
		if r.Date.Time.IsZero() {
			r.Date.Time = r.created()
		}
	}
	slices.SortStableFunc(all, func(a, b *adr) int { return a.Date.Time.Compare(b.Date.Time) })
	im.resolve(all)
	const recordsInBatch = 100
	if err := inBatches(ctx, im, all, recordsInBatch, (*batch).addRecord); err != nil {
		return err
	}
	if err := inBatches(ctx, im, all, recordsInBatch, (*batch).linkRecord); err != nil {
		return err
	}
	return errors.Join(tooLong...)
}

// resolve works out which record replaces which. Either of the two may say so.
func (im *Importer) resolve(all []*adr) {
	find := func(ref document.Reference, from *adr) *adr {
		var numbered []*adr
		for _, r := range all {
			byPath, byNumber := ref.Means(&r.Record, &from.Record)
			if byPath {
				return r
			} else if byNumber {
				numbered = append(numbered, r)
			}
		}
		if len(numbered) != 1 {
			im.warn("%s replaces or is replaced by a record that is not in this import; import their whole folder to link them", from.name)
			return nil
		}
		return numbered[0]
	}
	replace := func(old, newer *adr) {
		if old != nil && newer != nil && old != newer && !slices.Contains(newer.replaces, old) && !slices.Contains(old.replaces, newer) {
			old.isReplaced, newer.replaces = true, append(newer.replaces, old)
		}
	}
	for _, r := range all {
		for _, ref := range r.ReplacedBy {
			replace(r, find(ref, r))
		}
	}
	for _, r := range all {
		for _, ref := range r.Replaces {
			if r.Status != document.Proposed && r.Status != document.Rejected { // those replace nothing
				replace(find(ref, r), r)
			}
		}
	}
}

// outcomes says what came of a record that does not stand, and has no successor among the others.
var outcomes = map[string]string{document.Rejected: record.Failed, document.Deprecated: record.Retracted, document.Superseded: record.Retracted}

func (b *batch) addRecord(r *adr) error {
	v, err := b.versionsToWrite(r.source, r.Text)
	if err != nil {
		return err
	}
	e := &store.Entry{Body: store.Body{Thought: r.Text, Tags: []string{document.RecordTag, r.Status}, Decision: r.Status != document.Proposed, Claimed: r.Date.Time}}
	if !e.Decision {
		e.Tags = append(e.Tags, string(store.Question))
	}
	original, unchanged, err := b.exportedFrom(v.w.Scope, r.Origin)
	r.entry, r.isOwn = original, unchanged
	if err != nil || unchanged {
		return cmp.Or(err, b.offer(store.ID{}, r.Date.Time, true, 0, nil))
	}
	if v.current[""] == nil && original != nil && original.Project == v.w.Scope.Here.ID {
		v.current[""] = []*store.Entry{original}
	}
	for _, old := range r.replaces {
		if old.entry != nil && old.entry.Project == v.w.Scope.Here.ID {
			e.Links = append(e.Links, store.Link{Type: store.LinkSupersedes, Target: old.entry.UID})
		}
	}
	r.entry, err = v.put("", e)
	outcome := outcomes[r.Status]
	if err != nil || r.entry != e || b.DryRun || outcome == "" || r.isReplaced {
		return err
	}
	return v.append(&store.Entry{
		Envelope: store.Envelope{Links: []store.Link{{Type: store.LinkAbout, Target: e.UID}}, Outcome: outcome},
		Body:     store.Body{Thought: fmt.Sprintf("The record %s is marked %s.", r.name, r.Status), Claimed: e.Claimed},
	})
}

// linkRecord adds the links that the record's entry could not have, because it was written before what it replaces.
func (b *batch) linkRecord(r *adr) error {
	for _, old := range r.replaces {
		if b.DryRun || old.isOwn && r.isOwn || old.entry == nil || r.entry == nil || slices.Contains(r.entry.Linked(store.LinkSupersedes), old.entry.UID) {
			continue
		}
		c := r.caller
		c.Session = r.entry.SessionName
		w, err := b.writer(c, r.at, b.Now())
		if err != nil {
			return err
		}
		_, err = w.Supersede(old.entry.Seq, r.entry.Seq)
		switch {
		case err == nil:
		case !errors.Is(err, problem.ErrInvalid):
			return err
		case !r.entry.Erased:
			b.warn("%s was not linked to %s: %v", old.name, r.name, err)
		}
	}
	return nil
}

// exportedFrom returns the entry that a record was exported from, or nil, and whether the record still says only what that does.
// In another journal the entry has another number, so a record without a handle is known there by its time and its words.
func (b *batch) exportedFrom(s *scope.Scope, o document.Origin) (original *store.Entry, unchanged bool, err error) {
	if o.Time.IsZero() {
		return nil, false, nil
	}
	candidates, err := b.r.Entries(store.Filter{Since: o.Time, Until: o.Time.Add(time.Minute)})
	if err == nil && o.Handle != "" {
		o.Number, err = numberOf(s, b.r, scope.ParseID(o.Handle))
	}
	if err != nil {
		return nil, false, err
	}
	named, err := b.r.Entry(o.Number)
	isNamed := o.Handle != "" || slices.ContainsFunc(candidates, func(e store.Entry) bool { return e.Seq == o.Number })
	if isNamed && (named.Decision || named.Erased) {
		original, candidates = &named, slices.Insert(candidates, 0, named)
	}
	if err != nil || original != nil && original.Erased {
		return original, true, err
	}
	for i, e := range candidates {
		if !e.Decision {
			continue
		}
		texts := e.Prose()
		if !e.Workflow.IsZero() {
			steps, err := b.r.Entries(store.Filter{Workflow: e.Workflow})
			if err != nil {
				return nil, false, err
			}
			for _, step := range steps {
				texts = append(texts, step.Prose()...)
				if step.Erased && e.Seq == o.Number { // what it said must not come back
					return original, true, nil
				}
			}
		}
		if o.MadeFrom(texts) {
			return &candidates[i], true, err
		}
	}
	return original, false, err
}
