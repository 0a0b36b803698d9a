package entry

import (
	"slices"

	"github.com/thinklog/thinklog/store"
)

// Decided is the part of a journal that says what was decided and what came of it: the decisions,
// the workflows that made one, and whatever replaces or gives an outcome to any of these.
type Decided struct {
	s          *Snapshot
	isDecision func(*store.Entry) bool
	has        map[int64]bool
	workflows  map[store.ID]bool
	expanded   map[store.ID]bool // the workflows whose steps Around has returned
}

// NewDecided returns that part of s. isDecision says what it starts from.
func NewDecided(s *Snapshot, isDecision func(*store.Entry) bool) *Decided {
	return &Decided{s, isDecision, map[int64]bool{}, map[store.ID]bool{}, map[store.ID]bool{}}
}

// Has reports whether the entry with this number belongs to it.
func (d *Decided) Has(seq int64) (has bool, err error) {
	if has, known := d.has[seq]; known {
		return has, nil
	}
	d.has[seq] = false // links may form a circle
	defer func() { d.has[seq] = has }()
	e, err := d.s.Entry(seq)
	if err != nil || d.isDecision(e) {
		return err == nil, err
	}
	if has, err := d.hasWorkflow(e.Workflow); has || err != nil {
		return has, err
	}
	links, err := d.s.linksOf(e)
	for _, link := range links {
		if link.Type != store.LinkSupersedes && (link.Type != store.LinkAbout || e.Outcome == "") {
			continue
		}
		target, err := d.s.target(e, link.Target)
		if target != nil {
			has, err = d.Has(target.Seq)
		}
		if has || err != nil {
			return has, err
		}
	}
	return false, err
}

func (d *Decided) hasWorkflow(id store.ID) (bool, error) {
	if has, known := d.workflows[id]; known || id.IsZero() {
		return has, nil
	}
	steps, err := d.s.Steps(id)
	d.workflows[id] = slices.ContainsFunc(steps, func(e store.Entry) bool { return d.isDecision(&e) })
	return d.workflows[id], err
}

// Around returns the entries that may belong to it because the one with this number does.
func (d *Decided) Around(seq int64) (seqs []int64, err error) {
	e, err := d.s.Entry(seq)
	if err == nil && !e.Workflow.IsZero() && !d.expanded[e.Workflow] {
		d.expanded[e.Workflow] = true
		seqs, err = d.s.Journal.Seqs(store.Filter{Workflow: e.Workflow})
	}
	if err != nil {
		return nil, err
	}
	from, err := d.s.source(store.Backlink{Seq: seq})
	if err != nil {
		return nil, err
	}
	links, err := d.s.linksTo(e)
	for _, link := range links {
		seqs = append(seqs, link.Seq)
	}
	return append(seqs, from.Seq), err
}
