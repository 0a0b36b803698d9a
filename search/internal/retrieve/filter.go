package retrieve

import (
	"cmp"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/store"
)

func idStrings(ids ...store.ID) []string {
	values := make([]string, len(ids))
	for i, id := range ids {
		values[i] = id.String()
	}
	return values
}

// ofProjects returns the entries of some projects, or of all if that is nil.
func (p *postings) ofProjects(projects []store.ID) (*bitset.BitSet, error) {
	if projects != nil {
		return p.having(shard.ProjectKey, idStrings(projects...)...)
	}
	entries := p.noEntries()
	for _, part := range p.Parts {
		entries.FlipRange(uint(part.First), uint(part.Last+1))
		for _, doc := range part.Captured {
			entries.Clear(uint(part.First) + uint(doc))
		}
	}
	return entries, nil
}

// passing returns those of some entries that pass f, whatever their projects.
func (p *postings) passing(entries *bitset.BitSet, f *store.Filter) (_ *bitset.BitSet, err error) {
	entries = entries.Clone()
	having := func(key string, values ...string) *bitset.BitSet {
		found, readErr := p.having(key, values...)
		err = cmp.Or(err, readErr)
		return cmp.Or(found, p.noEntries())
	}
	if f.Sessions != nil {
		entries.InPlaceIntersection(having(shard.SessionKey, idStrings(f.Sessions...)...))
	}
	if f.Tag != "" {
		entries.InPlaceIntersection(having(shard.TagKey, strings.ToLower(f.Tag)))
	}
	if f.Decisions {
		entries.InPlaceIntersection(having(shard.DecisionKey, ""))
	}
	if !f.NotSession.IsZero() {
		entries.InPlaceDifference(having(shard.SessionKey, f.NotSession.String()))
	}
	if f.Seqs != nil {
		listed := p.noEntries()
		for _, seq := range f.Seqs {
			listed.Set(uint(seq))
		}
		entries.InPlaceIntersection(listed)
	}
	if f.Since.IsZero() && f.Until.IsZero() {
		return entries, err
	}
	since, until := f.Since.UnixMicro(), f.Until.UnixMicro()
	for _, part := range p.parts {
		for doc, row := range part.Rows {
			if !f.Since.IsZero() && row.Time < since || !f.Until.IsZero() && row.Time >= until {
				entries.Clear(uint(part.First) + uint(doc))
			}
		}
	}
	return entries, err
}
