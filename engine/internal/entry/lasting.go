package entry

import (
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// Lasts reports whether later work must respect e: whether it is a decision, a rule, a finding, a question, or an attempt that failed.
func (s *Snapshot) Lasts(e *store.Entry) (bool, error) {
	if e.Decision || HasTag(e, RuleTag) || HasTag(e, FindingTag) || HasTag(e, QuestionTag) {
		return true, nil
	}
	if !Recallable(e) {
		return false, nil
	}
	st, err := s.Standing(e)
	return st.Outcome == record.Failed, err
}

// Part is some entries of a journal with all that they need to be understood: the workflows that have
// one of them, and whatever replaces, answers or gives an outcome to any of these.
type Part struct {
	s         *Snapshot
	starts    func(*store.Entry) (bool, error)
	has       map[int64]bool
	workflows map[store.ID]bool
	expanded  map[store.ID]bool // the workflows whose steps Around has returned
}

// NewPart returns the part of s that starts from the entries which pass a test.
func NewPart(s *Snapshot, starts func(*store.Entry) (bool, error)) *Part {
	return &Part{s, starts, map[int64]bool{}, map[store.ID]bool{}, map[store.ID]bool{}}
}

// Has reports whether the entry with this number belongs to it.
func (p *Part) Has(seq int64) (has bool, err error) {
	if has, known := p.has[seq]; known {
		return has, nil
	}
	p.has[seq] = false // links may form a circle
	defer func() { p.has[seq] = has }()
	e, err := p.s.Entry(seq)
	if err != nil {
		return false, err
	}
	if has, err := p.starts(e); has || err != nil {
		return has, err
	}
	if has, err := p.hasWorkflow(e.Workflow); has || err != nil {
		return has, err
	}
	links, err := p.s.linksOf(e)
	for _, link := range links {
		target, err := p.s.target(e, link.Target)
		if target != nil && follows(e, link, target) {
			has, err = p.Has(target.Seq)
		}
		if has || err != nil {
			return has, err
		}
	}
	return false, err
}

// follows reports whether e, by one of its links, changes whether target holds, or says that it was merged.
func follows(e *store.Entry, link store.Link, target *store.Entry) bool {
	return link.Type == store.LinkSupersedes || link.Type == store.LinkFrom && e.MainTime != 0 ||
		link.Type == store.LinkAbout && (e.Outcome != "" || HasTag(target, QuestionTag))
}

func (p *Part) hasWorkflow(id store.ID) (bool, error) {
	if has, known := p.workflows[id]; known || id.IsZero() {
		return has, nil
	}
	steps, err := p.s.Steps(id)
	has := false
	for i := 0; i < len(steps) && !has && err == nil; i++ {
		has, err = p.starts(&steps[i])
	}
	p.workflows[id] = has
	return has, err
}

// Around returns the entries that may belong to it because the one with this number does.
func (p *Part) Around(seq int64) (seqs []int64, err error) {
	e, err := p.s.Entry(seq)
	if err != nil {
		return nil, err
	}
	for _, uid := range e.Linked(store.LinkAbout) { // the outcome that e gives may have made that a dead end
		target, err := p.s.target(e, uid)
		if err != nil {
			return nil, err
		}
		if target != nil {
			seqs = append(seqs, target.Seq)
		}
	}
	if !e.Workflow.IsZero() && !p.expanded[e.Workflow] {
		p.expanded[e.Workflow] = true
		var steps []int64
		steps, err = p.s.Journal.Seqs(store.Filter{Workflow: e.Workflow})
		seqs = append(seqs, steps...)
	}
	if err != nil {
		return nil, err
	}
	from, err := p.s.source(store.Backlink{Seq: seq})
	if err != nil {
		return nil, err
	}
	links, err := p.s.linksTo(e)
	for _, link := range links {
		seqs = append(seqs, link.Seq)
	}
	return append(seqs, from.Seq), err
}
