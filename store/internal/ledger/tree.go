// Package ledger holds the cryptography of the log, and no SQL: the Merkle tree of
// RFC 6962, the commitment that binds an envelope to its body, and the layout of a bundle.
package ledger

import "golang.org/x/mod/sumdb/tlog"

// Subtrees returns the hash of the 2^level leaves that end with leaf number last, counted from 1.
type Subtrees func(level int, last int64) (tlog.Hash, error)

// ReadHashes adapts s to the numbering of package tlog.
func (s Subtrees) ReadHashes(indexes []int64) (hashes []tlog.Hash, err error) {
	hashes = make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, n := tlog.SplitStoredHashIndex(index)
		if hashes[i], err = s(level, (n+1)<<level); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}

// Tree adds leaves to a Merkle tree. It holds only the tree's right edge.
type Tree struct {
	size   int64
	latest map[int]tlog.Hash // by level, for the subtrees that Add completed
	stored Subtrees
}

// NewTree continues a tree of this size, whose hashes stored returns. For an empty tree, stored may be nil.
func NewTree(size int64, stored Subtrees) *Tree {
	return &Tree{size: size, latest: map[int]tlog.Hash{}, stored: stored}
}

// Size returns the number of leaves.
func (t *Tree) Size() int64 { return t.size }

// Add returns the hashes to store beside a new leaf: its own, then that of each subtree which it completes.
func (t *Tree) Add(leaf []byte) ([]byte, error) {
	hashes, err := tlog.StoredHashes(t.size, leaf, Subtrees(func(level int, last int64) (tlog.Hash, error) {
		if hash, ok := t.latest[level]; ok {
			return hash, nil
		}
		return t.stored(level, last)
	}))
	if err != nil {
		return nil, err
	}
	t.size++
	joined := make([]byte, 0, len(hashes)*tlog.HashSize)
	for level, hash := range hashes {
		t.latest[level] = hash
		joined = append(joined, hash[:]...)
	}
	return joined, nil
}
