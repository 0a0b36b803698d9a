package retrieve

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
	segment "github.com/blevesearch/scorch_segment_api/v2"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/store"
)

// postings reads a view for one search. It reads each term's list once, however many groups ask for it.
type postings struct {
	*shard.View
	*workspace
	captured bool         // it searches the captured documents, and not the others
	parts    []partReader // those that have documents of the projects searched
	total    shard.Volume // of those projects

	admitted   *bitset.BitSet // the entries that pass the filter
	known      map[string][]uint32
	repeats    map[string][]repeat
	lookalikes map[lookalike][]string
	// These are reused from one term to the next.
	key      []byte
	list     segment.PostingsList
	iterator segment.PostingsIterator
}

type partReader struct {
	*shard.Part
	dictionary segment.TermDictionary // nil until it is needed
}

// repeat says that an entry holds a term more than twice.
type repeat struct {
	seq   uint32
	count float32
}

// newPostings is for some projects, or for all if that is nil. For captured documents it must be some.
func newPostings(v *shard.View, s *workspace, projects []store.ID, captured bool) *postings {
	p := &postings{View: v, workspace: s, captured: captured}
	p.known, p.repeats, p.lookalikes = map[string][]uint32{}, map[string][]repeat{}, map[lookalike][]string{}
	p.parts, p.total = p.partsOf(projects)
	return p
}

// partsOf returns the parts that have documents of some projects, and how much those are.
func (p *postings) partsOf(projects []store.ID) (parts []partReader, total shard.Volume) {
	var ids []uint32
	for _, project := range projects {
		ids = append(ids, shard.ProjectID(project, p.captured))
	}
	for _, part := range p.Parts {
		before := total
		if projects == nil {
			total.Add(part.Total)
		}
		for _, id := range ids {
			total.Add(part.ByProject[id])
		}
		if total != before {
			parts = append(parts, partReader{Part: part})
		}
	}
	return parts, total
}

// maxKept is how many postings a search keeps. Only a pasted text in a large journal has more, and those are read again.
const maxKept = 1 << 19

// holdersOf returns the entries that hold a term, in order. Some may be of other projects than those searched.
// The list is valid until the next call.
func (p *postings) holdersOf(term string) ([]uint32, error) {
	return p.listedUnder(shard.Term(term, p.captured))
}

func (p *postings) listedUnder(term string) ([]uint32, error) {
	if seqs, known := p.known[term]; known {
		return seqs, nil
	}
	start := len(p.holders)
	all, err := p.appendHolders(p.holders, term, 0)
	p.holders = all
	if start < maxKept {
		p.known[term] = all[start:]
	} else {
		p.holders = all[:start]
	}
	return all[start:], err
}

// appendHolders appends the entries that are listed under a term, from the parts that go beyond the entry after.
func (p *postings) appendHolders(seqs []uint32, term string, after int64) ([]uint32, error) {
	for i := range p.parts {
		r, start := &p.parts[i], len(seqs)
		switch {
		case r.Last <= after:
		case r.Segment == nil:
			for _, posting := range r.Light[term] {
				seqs = append(seqs, uint32(posting.Doc))
			}
		default:
			list, err := p.seek(r, term, false)
			if err != nil {
				return seqs, err
			}
			seqs = appendDocs(seqs, list, int(p.list.Count()))
		}
		added, first := seqs[start:], uint32(r.First)
		for j := range added {
			added[j] += first
		}
	}
	return seqs, nil
}

func appendDocs(docs []uint32, list segment.PostingsIterator, n int) []uint32 {
	if n == 0 {
		return docs
	}
	packed := list.(segment.OptimizablePostingsIterator)
	if doc, single := packed.DocNum1Hit(); single {
		return append(docs, uint32(doc))
	}
	docs = slices.Grow(docs, n)[:len(docs)+n]
	packed.ActualBitmap().ManyIterator().NextMany(docs[len(docs)-n:])
	return docs
}

// repeatsOf returns the entries that hold a term more than twice, in order.
func (p *postings) repeatsOf(term string) ([]repeat, error) {
	repeats, known := p.repeats[term]
	if known {
		return repeats, nil
	}
	key := shard.OftenKey + shard.Term(term, p.captured)
	for i := range p.parts {
		r := &p.parts[i]
		if r.Segment == nil {
			for _, posting := range r.Light[key] {
				repeats = append(repeats, repeat{uint32(r.First) + uint32(posting.Doc), float32(posting.Count)})
			}
			continue
		}
		list, err := p.seek(r, key, true)
		for err == nil {
			var posting segment.Posting
			if posting, err = list.Next(); posting == nil {
				break
			}
			repeats = append(repeats, repeat{uint32(r.First) + uint32(posting.Number()), float32(posting.Frequency())})
		}
		if err != nil {
			return nil, err
		}
	}
	p.repeats[term] = repeats
	return repeats, nil
}

// seek sets p.list to the postings of a term in one part, and returns an iterator over them.
func (p *postings) seek(r *partReader, term string, withCounts bool) (_ segment.PostingsIterator, err error) {
	if r.dictionary == nil {
		if r.dictionary, err = r.Segment.Dictionary(shard.Field); err != nil {
			return nil, err
		}
	}
	p.key = append(p.key[:0], term...)
	if p.list, err = r.dictionary.PostingsList(p.key, nil, p.list); err != nil {
		return nil, err
	}
	iterator := p.list.Iterator(withCounts, false, false, p.iterator)
	if p.list.Count() > 0 { // an empty list has a shared iterator, which must not be reused
		p.iterator = iterator
	}
	return iterator, nil
}

func (p *postings) noEntries() *bitset.BitSet { return bitset.New(uint(p.Size() + 1)) }

// having returns the entries that have one of the values under a filter's key.
func (p *postings) having(key string, values ...string) (*bitset.BitSet, error) {
	entries := p.noEntries()
	for _, value := range values {
		seqs, err := p.holdersOf(key + value)
		if err != nil {
			return nil, err
		}
		words := entries.Words()
		for _, seq := range seqs {
			words[seq/64] |= 1 << (seq % 64)
		}
	}
	return entries, nil
}
