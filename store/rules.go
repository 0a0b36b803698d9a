package store

import (
	"cmp"
	"slices"
)

// rules works standing out from a graph. docs/words.md says the same in words.
// The result depends on which entries a project has, and not on the order in which they arrived.
type rules struct {
	*graph
	retractions map[*node]retraction
	roles       map[*node]Role   // of the entries whose stored role may be outdated
	onCopies    map[text][]*node // the supersedingLinks of all the entries with a text
}

func newRules(r *Reader) *rules {
	return &rules{newGraph(r), map[*node]retraction{}, map[*node]Role{}, map[text][]*node{}}
}

// reports returns the thoughts that are about n, oldest first. For a choice, those about any step of its round count.
func (r *rules) reports(n *node) []*node {
	return slices.DeleteFunc(r.linking(LinkAbout, r.choiceOf(n).steps...), func(report *node) bool { return report == n })
}

// retraction says whether an entry is retracted.
type retraction struct {
	in int64 // the report that retracts it, or 0
	// undecided means that the answer depends on reports that retract each other in a circle, which only an import can bring.
	undecided bool
}

// retraction looks for the latest report that says retracted or worked, and is not retracted itself.
// A report that says failed does not bring back what was retracted.
// If no report decides, a distilled thought is retracted while its latest source is.
func (r *rules) retraction(n *node) (found retraction) {
	if known, ok := r.retractions[n]; ok {
		return known
	}
	r.retractions[n] = retraction{undecided: true}
	defer func() { r.retractions[n] = found }()
	if !r.wasEverRetracted(n) {
		return retraction{}
	}
	for _, report := range slices.Backward(r.reports(n)) {
		if report.outcome != Retracted && report.outcome != Worked {
			continue
		}
		ofReport := r.retraction(report)
		switch {
		case ofReport.undecided:
			return ofReport
		case ofReport.in != 0: // the report does not count, so the one before it decides
		case report.outcome == Retracted:
			return retraction{in: report.seq}
		default:
			return retraction{}
		}
	}
	source := r.latestSource(n)
	if source == nil {
		return retraction{}
	}
	return r.retraction(source)
}

// latestSource returns the last turn or commit that n was drawn from, or nil if the journal lacks that.
func (r *rules) latestSource(n *node) *node {
	sources := r.targets(n, LinkSource)
	for _, link := range slices.Backward(n.links) {
		if link.Type == LinkSource {
			sources = slices.DeleteFunc(sources, func(s *node) bool { return s.uid != link.Target || !s.captured })
			break
		}
	}
	return append(sources, nil)[0]
}

func (r *rules) wasEverRetracted(n *node) bool {
	isRetraction := func(report *node) bool { return report.outcome == Retracted }
	source := r.latestSource(n)
	return slices.ContainsFunc(r.reports(n), isRetraction) || source != nil && slices.ContainsFunc(r.reports(source), isRetraction)
}

// counts is false for a retracted entry. Its links and its outcome have no effect.
func (r *rules) counts(n *node) bool { return r.retraction(n).in == 0 }

// additions returns the entries that add links to n.
func (r *rules) additions(n *node) []*node {
	return slices.DeleteFunc(r.linking(LinkFrom, n), func(holder *node) bool { return r.source(holder) != n })
}

// note returns the latest of n's notes that is not retracted, or an empty node. Only a thought that has its text has one.
func (r *rules) note(n *node) *node {
	for _, holder := range slices.Backward(r.additions(n)) {
		if n.canHold && holder.isNote && r.counts(holder) {
			return holder
		}
	}
	return new(node)
}

// namedAsReplaced returns the entries that n says it supersedes, with those that were added to it later.
func (r *rules) namedAsReplaced(n *node) []*node {
	old := r.targets(n, LinkSupersedes)
	for _, holder := range r.additions(n) {
		if r.counts(holder) {
			old = append(old, r.targets(holder, LinkSupersedes)...)
		}
	}
	return slices.DeleteFunc(old, func(other *node) bool { return other == n })
}

// supersedingLinks returns the holders of the supersedes links to any of the nodes, oldest first, unless such a link was added later and then retracted.
func (r *rules) supersedingLinks(nodes ...*node) []*node {
	return slices.DeleteFunc(r.linking(LinkSupersedes, nodes...), func(holder *node) bool { return r.source(holder) != holder && !r.counts(holder) })
}

// unretracted returns those of the holders whose thoughts take the place of n. A retracted thought takes no place, but what supersedes it does.
// A version of a document keeps its place even then, since the file no longer says what the earlier one said.
func (r *rules) unretracted(n *node, holders []*node) (counting []*node) {
	seen := map[*node]bool{}
	for ; len(holders) > 0; holders = holders[1:] {
		holder := holders[0]
		newer := r.source(holder)
		if newer == n || seen[holder] {
			continue
		}
		seen[holder] = true
		if r.counts(newer) || newer.document {
			counting = append(counting, holder)
		} else {
			holders = append(holders, r.supersedingLinks(newer)...)
		}
	}
	return counting
}

// supersededBy returns the holders of the links that replace n. The first of these that applies decides:
//
//  1. A link points to n, or to another step of the same choice.
//  2. n is a choice that its workflow went back on.
//  3. A later thought with other text supersedes a copy of n, since the writer meant the statement and not one of its numbers. The latest such link counts.
func (r *rules) supersededBy(n *node) []*node {
	choice := r.choiceOf(n)
	if holders := r.unretracted(n, r.supersedingLinks(choice.choices...)); holders != nil {
		return holders
	}
	if choice.replacedBy != nil {
		return []*node{choice.replacedBy}
	}
	if _, known := r.onCopies[n.text]; !known {
		r.onCopies[n.text] = r.supersedingLinks(r.copiesOf(n)...)
	}
	for _, holder := range slices.Backward(r.onCopies[n.text]) {
		newer := r.source(holder)
		writtenAfterwards := !n.imported && n.seq > newer.seq // whatever the clocks say
		if newer.text == n.text || byRank(newer, n) < 0 || writtenAfterwards {
			continue
		}
		if holders := r.unretracted(n, []*node{holder}); holders != nil {
			return holders
		}
	}
	return nil
}

// heirs returns the thoughts that inherit from n.
func (r *rules) heirs(n *node) (newer []*node) {
	for _, holder := range r.supersedingLinks(n) {
		if source := r.source(holder); source.inheritable != nil {
			newer = append(newer, source)
		}
	}
	return newer
}

func (r *rules) role(n *node) Role {
	if role, ok := r.roles[n]; ok {
		return role
	}
	return n.stored.Role
}

// passOnRoles works out the roles of the nodes, which must include all that inherit from any of them.
// Each starts from its own role and only gains weight, so this ends even if thoughts supersede each other in a circle.
func (r *rules) passOnRoles(nodes []*node) {
	for _, n := range nodes {
		r.roles[n] = cmp.Or(n.own, r.note(n).as)
	}
	for queue := slices.Clone(nodes); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		was := r.roles[n]
		for _, old := range r.namedAsReplaced(n) {
			r.roles[n] = n.inheritable.Inherit(r.roles[n], r.role(old))
		}
		if r.roles[n] != was {
			queue = append(queue, r.heirs(n)...)
		}
	}
}

// waits reports whether n would supersede a rule that is still in force.
func (r *rules) waits(n *node) bool {
	return slices.ContainsFunc(r.targets(n, LinkWouldSupersede), func(rule *node) bool { return r.counts(rule) && r.supersededBy(rule) == nil })
}

// standing returns that of n, and the time by which it is listed: for a dead end that of the report, and otherwise its own.
func (r *rules) standing(n *node) (st Standing, listedAt int64) {
	st = Standing{Role: r.role(n), Replaces: sortedNumbers(r.namedAsReplaced(n)), RetractedIn: r.retraction(n).in, NotedIn: r.note(n).seq}
	if holders := r.supersededBy(n); holders != nil {
		st.ReplacedIn = slices.MaxFunc(holders, byRank).seq
		for i, holder := range holders {
			holders[i] = r.source(holder)
		}
		st.SupersededBy = sortedNumbers(holders)
	}
	reports := r.reports(n)
	r.complete(reports...)
	var outcomeIn *node
	answered := false
	for _, holder := range reports {
		report := r.source(holder)
		if report != holder && (report == n || !r.counts(holder)) {
			continue
		}
		st.ReportedIn = append(st.ReportedIn, report.seq)
		answered = answered || st.Role == Question && r.counts(report)
		if holder.outcome != "" && r.counts(report) {
			st.Outcome, st.OutcomeIn, outcomeIn = holder.outcome, report.seq, report
		}
	}
	if st.RetractedIn != 0 && !st.DeadEnd() { // a rule that is broken after its retraction is still just retracted
		st.Outcome, st.OutcomeIn = Retracted, st.RetractedIn
	}
	switch {
	case !n.canHold:
	case st.DeadEnd():
		st.Holds = DeadEnd
		return st, outcomeIn.time
	case st.Stands() && !answered && st.Role.Lasts() && !r.waits(n):
		st.Holds = st.Role
	}
	return st, n.time
}

func sortedNumbers(nodes []*node) (seqs Numbers) {
	for _, n := range nodes {
		seqs = append(seqs, n.seq)
	}
	slices.SortFunc(seqs, cmp.Compare)
	return slices.Compact(seqs)
}
