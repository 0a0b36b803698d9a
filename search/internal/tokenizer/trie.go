package tokenizer

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
)

// trie maps strings to values that are not negative, and is read in place.
//
// Nodes are numbered breadth first from the root, so a node's children are consecutive
// and end where those of the next node start.
type trie struct {
	nodes  []byte // two int32 for each node, its first child and its value, and then the number of nodes
	labels []byte // for each node, the byte that leads to it
}

const root = 0

func openTrie(section []byte) trie {
	count := max(len(section)-4, 0) / 9
	return trie{nodes: section[:len(section)-count], labels: section[len(section)-count:]}
}

// child returns the node that b leads to from node, or none.
func (t trie) child(node int, b byte) int {
	first, end := int(intAt(t.nodes, 2*node)), int(intAt(t.nodes, 2*node+2))
	if first < 0 || first >= end || end > len(t.labels) {
		return none
	}
	i := bytes.IndexByte(t.labels[first:end], b)
	if i < 0 {
		return none
	}
	return first + i
}

// value returns the value of the key that ends at node, or none.
func (t trie) value(node int) int32 { return intAt(t.nodes, 2*node+1) }

// walk returns the node that all of text leads to from node, or none.
func (t trie) walk(node int, text string) int {
	for i := 0; i < len(text) && node != none; i++ {
		node = t.child(node, text[i])
	}
	return node
}

// longest returns the value and length of the longest start of text that leads from node to the end of a key.
// The length is zero if there is none.
func (t trie) longest(node int, text string) (value int32, length int) {
	for i := range len(text) {
		node = t.child(node, text[i])
		if node == none {
			break
		}
		if v := t.value(node); v != none {
			value, length = v, i+1
		}
	}
	return value, length
}

// buildTrie returns the section that holds entries.
func buildTrie(entries map[string]int32) ([]byte, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	keys := slices.Sorted(maps.Keys(entries))
	total := 0
	for _, key := range keys {
		if len(key) > maxPieceBytes {
			return nil, fmt.Errorf("the token that starts with %.20q is longer than %d bytes", key, maxPieceBytes)
		}
		total += len(key)
	}
	if total > maxVocabularyBytes {
		return nil, fmt.Errorf("the tokens together are longer than %d MB", maxVocabularyBytes>>20)
	}

	var nodes []byte
	labels := []byte{0}
	level := [][]string{keys} // for each node at this depth, the keys that pass through it
	for depth := 0; len(level) > 0; depth++ {
		var next [][]string
		for _, group := range level {
			value := int32(none)
			if len(group[0]) == depth {
				value, group = entries[group[0]], group[1:]
			}
			nodes = appendInts(nodes, int32(len(labels)), value)
			for len(group) > 0 {
				label, n := group[0][depth], 1
				for n < len(group) && group[n][depth] == label {
					n++
				}
				labels, next, group = append(labels, label), append(next, group[:n]), group[n:]
			}
		}
		level = next
	}
	return append(appendInts(nodes, int32(len(labels))), labels...), nil
}
