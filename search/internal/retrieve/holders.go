package retrieve

import (
	"slices"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/search/internal/shard"
)

const (
	// maxHolders is how many of the entries that hold a term are compared with a text for that. It bounds the cost, whatever the size of the project.
	maxHolders = 128
	// maxRemembered is the size in bytes at which a holderCache forgets everything.
	maxRemembered = 8 << 20
)

// holderList is the entries of one project that hold one term. It never changes.
type holderList struct {
	upTo   uint32 // the last entry that was looked at
	count  uint32
	latest []uint32 // up to maxHolders, in order
}

type projectTerm struct {
	project uint32
	term    string
}

// holderCache remembers holderLists. Most words of a text were looked up for an earlier one, so only the newest parts need be read.
type holderCache struct {
	mu    sync.Mutex
	epoch uint64 // of the views that the lists are true of
	lists map[projectTerm]holderList
	bytes int // roughly
}

// of returns the list of a term in the one project that p searches.
func (c *holderCache) of(p *postings, key projectTerm) (holderList, error) {
	c.mu.Lock()
	if c.lists == nil || c.epoch != p.Epoch || c.bytes > maxRemembered {
		c.epoch, c.lists, c.bytes = p.Epoch, map[projectTerm]holderList{}, 0
	}
	lists := c.lists
	old := lists[key]
	c.mu.Unlock()
	if int64(old.upTo) >= p.Size() {
		return old, nil
	}
	seqs, err := p.appendHolders(p.holders[:0], shard.Term(key.term, p.captured), int64(old.upTo))
	if err != nil {
		return old, err
	}
	p.holders = seqs
	parts := p.parts
	seqs = slices.DeleteFunc(seqs, func(seq uint32) bool {
		for int64(seq) > parts[0].Last {
			parts = parts[1:]
		}
		return seq <= old.upTo || parts[0].Rows[int64(seq)-parts[0].First].Project != key.project
	})
	list := holderList{uint32(p.Size()), old.count + uint32(len(seqs)), old.latest}
	if len(seqs) > 0 {
		seqs = seqs[max(len(seqs)-maxHolders, 0):]
		list.latest = slices.Concat(old.latest[max(len(old.latest)+len(seqs)-maxHolders, 0):], seqs)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old.upTo == 0 {
		c.bytes += 100 // with its share of the map
	}
	key.term = strings.Clone(key.term)
	lists[key], c.bytes = list, c.bytes+4*(len(list.latest)-len(old.latest))
	return list, nil
}
