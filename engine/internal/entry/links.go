package entry

import (
	"slices"

	"github.com/thinklog/thinklog/store"
)

// text is what identical thoughts in one project share.
type text struct {
	project store.ID
	digest  int64
}

// linksTo returns the links to e and to its copies. For most entries there are none, and this is the only query.
func (s *Snapshot) linksTo(e *store.Entry) (links []store.Backlink, err error) {
	key := text{e.Project, store.Digest(e.Thought)}
	links, known := s.backlinks[key]
	if !known {
		if links, err = s.Journal.Backlinks(e); err == nil && key.digest != 0 {
			s.backlinks[key] = links
		}
	}
	return links, err
}

// linksOf returns the links that start from e: its own, and those that were added later.
func (s *Snapshot) linksOf(e *store.Entry) ([]store.Link, error) {
	incoming, err := s.linksTo(e)
	links := slices.Clone(e.Links)
	for _, in := range incoming {
		if in.Type != store.LinkFrom || in.Target != e.Seq {
			continue
		}
		linking, err := s.Entry(in.Seq)
		if err != nil {
			return nil, err
		}
		for _, uid := range linking.Linked(store.LinkSupersedes) {
			links = append(links, store.Link{Type: store.LinkSupersedes, Target: uid})
		}
	}
	return links, err
}

// target returns the entry that a link of e points to, or nil if e's project does not have it.
func (s *Snapshot) target(e *store.Entry, uid store.ID) (*store.Entry, error) {
	seq, err := s.Journal.Seq(uid)
	if seq == 0 {
		return nil, err
	}
	target, err := s.Entry(seq)
	if err != nil || target.Seq == 0 || target.Project != e.Project {
		return nil, err
	}
	return target, nil
}

// source returns the thought that a link starts from. That is the entry which holds the link, unless it names another.
func (s *Snapshot) source(link store.Backlink) (*store.Entry, error) {
	holder, err := s.Entry(link.Seq)
	if from := holder.Linked(store.LinkFrom); len(from) > 0 {
		if thought, err := s.target(holder, from[0]); thought != nil || err != nil {
			return thought, err
		}
	}
	return holder, err
}
