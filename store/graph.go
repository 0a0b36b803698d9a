package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// node is what the rules of standing need of an entry. It has no text, since a migration holds very many.
type node struct {
	seq, time, rank        int64 // time is in Unix microseconds
	uid, project, workflow ID
	links                  []Link
	outcome                string
	imported, erased       bool

	own         Role
	decision    bool // by its own text
	canHold     bool // it is reasoning that has its text, and so can hold as something
	captured    bool // it is a turn or a commit
	isNote      bool // distilling added it to another thought
	as          Role // that it gives to that one
	document    bool // it is a version of an imported file
	inheritable Roles
	isChoice    bool // it is the step in which a workflow chose its approach
	text        text
	stored      Standing // as the table has it

	source   *node // nil until graph.source is asked
	complete bool  // the graph has all that links to it, and its copies if one of them is superseded
}

// text is what the copies of a thought share. Its digest is 0 for an entry that has no thought.
type text struct {
	project ID
	digest  int64
	exact   ID // a hash of the thought's Wording, its files and its own role
}

// graph is the entries that have been read to work standing out, and the links between them.
// It reads more as they are asked for. Its answers mean nothing once err is set.
type graph struct {
	r       *Reader
	err     error
	bySeq   map[int64]*node
	byUID   map[ID]*node
	holders map[Link][]*node
	copies  map[text][]*node
	digests map[int64]bool // those whose copies have been looked for
	rounds  map[ID]rounds  // by workflow
}

func newGraph(r *Reader) *graph {
	return &graph{
		r: r, bySeq: map[int64]*node{}, byUID: map[ID]*node{}, holders: map[Link][]*node{},
		copies: map[text][]*node{}, digests: map[int64]bool{}, rounds: map[ID]rounds{},
	}
}

// add returns the node of an entry.
func (g *graph) add(e *Entry) *node {
	if n := g.bySeq[e.Seq]; n != nil {
		return n
	}
	n := &node{
		seq: e.Seq, time: e.Time().UnixMicro(), rank: e.rank(), uid: e.UID, project: e.Project, workflow: e.Workflow,
		outcome: e.Outcome, imported: e.Imported, erased: e.Erased, decision: e.Decision, document: e.Document() != "",
		isChoice: e.Decision && e.Stage == SimplicityEvaluation, stored: e.Standing,
		captured: e.Kind == Turn || e.Kind == Commit, isNote: e.Kind == Linking && e.Distilled, as: e.As,
	}
	if e.Kind == Thought || e.Kind == Step || e.Kind == Summary {
		n.own, n.inheritable, n.canHold = e.OwnRole(), e.Inheritable(), !e.Erased
		if e.Erased { // it keeps the role that it had, so that what replaces it does too
			n.own = e.Standing.Role
		}
	}
	if e.Thought != "" {
		n.text = text{e.Project, Digest(e.Thought), IDOf(fmt.Sprintln(n.own, e.Files, Wording(e.Thought)))}
		g.copies[n.text] = append(g.copies[n.text], n)
	}
	for _, link := range e.Links {
		if link.Type != LinkErases && link.Target != e.UID {
			n.links = append(n.links, link)
			g.holders[link] = append(g.holders[link], n)
		}
	}
	g.bySeq[n.seq], g.byUID[n.uid] = n, n
	return n
}

// read returns the nodes of the entries with these numbers.
func (g *graph) read(seqs []int64) (nodes []*node) {
	missing := slices.DeleteFunc(slices.Clone(seqs), func(seq int64) bool { return g.bySeq[seq] != nil })
	for some := range slices.Chunk(missing, fewSeqs) {
		var c clause
		c.among("e.seq", some)
		g.readWhere(c.String(), c.args...)
	}
	for _, seq := range seqs {
		if n := g.bySeq[seq]; n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// readWhere passes over an entry that does not decode, so that one damaged entry cannot stop a migration. Verify reports it.
func (g *graph) readWhere(where string, args ...any) {
	err := g.r.c.Each(selectEntries+"entries e"+joinRest+where, args, func(row conn.Row) error {
		e, err := scanEntry(row)
		if err == nil {
			g.add(&e)
		}
		return unlessDamaged(err)
	})
	g.err = cmp.Or(g.err, err)
}

func unlessDamaged(err error) error {
	if errors.Is(err, sqlite.ErrDamaged) {
		return nil
	}
	return err
}

// complete reads the entries that link to the nodes, and the copies of each text that is superseded somewhere.
// It costs one query, and another if that finds any.
func (g *graph) complete(nodes ...*node) {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.complete })
	for some := range slices.Chunk(nodes, fewSeqs) {
		seqs, digests := []int64{}, []int64{}
		for _, n := range some {
			n.complete = true
			seqs = append(seqs, n.seq)
			if !g.digests[n.text.digest] {
				g.digests[n.text.digest], digests = true, append(digests, n.text.digest)
			}
		}
		g.read(g.linked("l.seq", seqs, digests))
	}
}

// linked looks for links to the entries with these numbers, and returns a column of each: l.seq is its holder, and t.seq its target.
// It adds the numbers of all entries that have one of the digests, if an entry with that digest is superseded.
func (g *graph) linked(column string, seqs, digests []int64) []int64 {
	var targets, texts clause
	targets.among("t.seq", seqs)
	texts.among("d.digest", digests)
	found, err := conn.Collect(g.r.c, conn.Value[int64],
		"SELECT "+column+" FROM entries t CROSS JOIN links l ON l.target = t.uid"+targets.String()+" AND l.type != 'erases'"+
			" UNION SELECT seq FROM digests WHERE digest IN (SELECT d.digest FROM digests d CROSS JOIN entries t ON t.seq = d.seq"+
			" CROSS JOIN links l ON l.target = t.uid"+texts.String()+" AND l.type = 'supersedes')",
		slices.Concat(targets.args, texts.args)...)
	g.err = cmp.Or(g.err, err)
	return found
}

// targets returns the entries of its own project that n has links of one type to.
func (g *graph) targets(n *node, t LinkType) (targets []*node) {
	for _, link := range n.links {
		if link.Type != t {
			continue
		}
		if _, known := g.byUID[link.Target]; !known {
			g.byUID[link.Target] = nil
			g.readWhere(" WHERE e.uid = ?", link.Target)
		}
		if target := g.byUID[link.Target]; target != nil && target.project == n.project {
			targets = append(targets, target)
		}
	}
	return targets
}

// linking returns the entries of their own project that have a link of one type to any of the nodes, oldest first.
func (g *graph) linking(t LinkType, nodes ...*node) (holders []*node) {
	g.complete(nodes...)
	for _, n := range nodes {
		for _, holder := range g.holders[Link{t, n.uid}] {
			if holder.project == n.project {
				holders = append(holders, holder)
			}
		}
	}
	slices.SortFunc(holders, byRank)
	return slices.Compact(holders)
}

func byRank(a, b *node) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.seq, b.seq)) }

// source returns the thought that the links of holder start from. That is holder itself, unless it adds them to another.
func (g *graph) source(holder *node) *node {
	if holder.source == nil {
		holder.source = append(g.targets(holder, LinkFrom), holder)[0]
	}
	return holder.source
}

// copiesOf returns the entries that share n's text, n included. If none of them is superseded, it may leave out any.
func (g *graph) copiesOf(n *node) []*node {
	g.complete(n)
	g.complete(g.copies[n.text]...)
	return g.copies[n.text]
}
