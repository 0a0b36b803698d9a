package store

import (
	"cmp"
	"maps"
	"slices"
)

// affected returns the entries whose standing may have changed, in the order of the log, and works out their roles.
func (u *unsettled) affected() []*node {
	u.complete(u.changed...)
	s := spread{rules: u.rules, queue: slices.Clone(u.changed), found: map[*node]bool{}, workflows: map[ID]bool{}, texts: map[text]bool{}}
	for workflow := range u.workflows {
		s.addChoices(workflow)
	}
	followed := map[*node]bool{}
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		if !followed[s.queue[0]] {
			followed[s.queue[0]] = true
			s.followLinks(s.queue[0])
		}
	}
	u.passOnRoles(s.addHeirs(inLogOrder(followed)))
	return inLogOrder(s.found)
}

func inLogOrder(nodes map[*node]bool) []*node {
	return slices.SortedFunc(maps.Keys(nodes), func(a, b *node) int { return cmp.Compare(a.seq, b.seq) })
}

// spread finds what a change can reach. It goes on from an entry only if that entry's links may have begun or ceased to count,
// so the newest of a long chain of replacements costs no more than the first.
type spread struct {
	*rules
	queue []*node // the entries whose links are still to be followed
	found map[*node]bool
	// These have the workflows whose choices, and the texts whose copies, are in found.
	workflows map[ID]bool
	texts     map[text]bool
}

// followLinks adds n and all that it links to.
func (s *spread) followLinks(n *node) {
	s.add(n)
	s.queue = append(append(s.queue, s.source(n)), s.additions(n)...)
	s.queue = append(s.queue, s.linking(LinkSource, n)...)
	for _, target := range s.targets(n, LinkAbout) {
		s.add(target)
	}
	for _, target := range s.targets(n, LinkSupersedes) {
		s.add(target)
		s.addCopies(target)
	}
	if len(s.linking(LinkSupersedes, n)) > 0 { // n may have arrived after what replaces it, and so after its copies too
		s.addCopies(n)
	}
}

func (s *spread) add(n *node) {
	if s.found[n] {
		return
	}
	s.found[n] = true
	s.queue = append(s.queue, s.linking(LinkWouldSupersede, n)...)
	if s.wasEverRetracted(n) {
		s.queue = append(s.queue, n)
	}
	if n.isChoice || len(s.linking(LinkAbout, n)) > 0 {
		s.addChoices(n.workflow)
	}
}

func (s *spread) addChoices(workflow ID) {
	if s.workflows[workflow] {
		return
	}
	s.workflows[workflow] = true
	for step := range s.roundsOf(workflow) {
		if step.isChoice {
			s.add(step)
		}
	}
}

func (s *spread) addCopies(n *node) {
	if s.texts[n.text] {
		return
	}
	s.texts[n.text] = true
	for _, same := range s.copiesOf(n) {
		s.add(same)
	}
}

// addHeirs adds what replaces the nodes. It returns the nodes with all that inherit from them, directly or not.
func (s *spread) addHeirs(nodes []*node) []*node {
	inherit := map[*node]bool{}
	for ; len(nodes) > 0; nodes = nodes[1:] {
		n := nodes[0]
		if inherit[n] {
			continue
		}
		inherit[n], s.found[n] = true, true
		nodes = append(nodes, s.heirs(n)...)
		for _, holder := range s.linking(LinkSupersedes, n) { // n is in their lists of what they replace
			s.found[holder], s.found[s.source(holder)] = true, true
		}
	}
	return inLogOrder(inherit)
}
