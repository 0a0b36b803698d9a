package formats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/record"
)

// maxEdgeNumbers bounds an arrow's label, and with it the diagram: Mermaid refuses large ones.
const maxEdgeNumbers = 5

// jumped marks the arrow to a step that was accepted at another stage than the due one.
const jumped effect = "jump"

// arrows gives the word and the arrow for each effect that is not drawn as a plain one.
var arrows = map[effect]field{
	loopback: {"loopback", "==>"}, asked: {"asked", "-.->"}, answered: {"answered", "-.->"}, jumped: {"jump", "-.->"}, refused: {"refused", "-.-x"},
}

// node is a box as Mermaid declares it.
type node struct{ id, shape string }

func stageNode(s stage) node { return node{fmt.Sprint("s", int(s)+1), `["` + s.String() + `"]`} }

// edge stands for all the moves of one kind between two boxes.
type edge struct {
	from, to node
	effect   effect
}

func edgeOf(m move) edge {
	user := node{"user", `{{"Clarification"}}`}
	e := edge{stageNode(m.stage), stageNode(m.due), m.effect}
	switch m.effect {
	case refused:
		e.from, e.to = e.to, e.from
	case asked:
		e.to = user
	case answered:
		e.from = user
	case completed:
		e.to = node{"completed", `(["Completed"])`}
	case blocked:
		e.to = node{"blocked", `(["Blocked"])`}
	}
	return e
}

// mermaid draws each stage once, with an arrow from where an entry was made to what was due after it.
func mermaid(path []move) string {
	var nodes []node
	var edges []edge
	var ids [][]int64 // of each edge
	add := func(e edge, id int64) {
		i := slices.Index(edges, e)
		if i < 0 {
			i, edges, ids = len(edges), append(edges, e), append(ids, nil)
		}
		ids[i] = append(ids[i], id)
		for _, n := range [...]node{e.from, e.to} {
			if !slices.Contains(nodes, n) {
				nodes = append(nodes, n)
			}
		}
	}
	due := unknownStage
	for _, m := range path {
		if m.effect != refused && m.effect != answered && due != unknownStage && m.stage != due {
			add(edge{stageNode(due), stageNode(m.stage), jumped}, m.id)
		}
		add(edgeOf(m), m.id)
		due = m.due
	}
	var b strings.Builder
	b.WriteString("```mermaid\nflowchart TD\n")
	for _, n := range nodes {
		b.WriteString("    " + n.id + n.shape + "\n")
	}
	for i, e := range edges {
		arrow, label := "-->", entryNames(new(record.Entry), ids[i][:min(len(ids[i]), maxEdgeNumbers)]...)
		more := len(ids[i]) - maxEdgeNumbers
		if more > 0 {
			label += fmt.Sprintf(" and %d more", more)
		}
		if special, ok := arrows[e.effect]; ok {
			arrow, label = special.value, label+": "+special.label
		}
		fmt.Fprintf(&b, "    %s %s|\"%s\"| %s\n", e.from.id, arrow, label, e.to.id)
	}
	return b.String() + "```\n"
}
