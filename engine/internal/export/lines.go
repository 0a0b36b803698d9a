package export

import (
	"cmp"
	"context"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// Lines writes JSONL. A link that was added to a selected thought comes too, even if it is not selected itself.
// What was erased in this journal only is left out, since a reader would pass that erasure on.
func (x *Exporter) Lines(ctx context.Context) error {
	remotes := map[store.ID]string{}
	erasedHere := map[store.ID]bool{}
	err := x.View(ctx, func(s *entry.Snapshot) error {
		uids, err := s.Journal.UIDsErasedHereOnly()
		for _, uid := range uids {
			erasedHere[uid] = true
		}
		return err
	})
	if err != nil {
		return err
	}
	write := func(e *store.Entry) (seq int64, err error) {
		e.Links = slices.DeleteFunc(e.Links, func(l store.Link) bool { return l.Type == store.LinkErases && erasedHere[l.Target] })
		if erasedHere[e.UID] || e.Kind == store.Erasure && len(e.Links) == 0 {
			return e.Seq, nil
		}
		if _, known := remotes[e.Project]; !known {
			err = x.View(ctx, func(s *entry.Snapshot) (err error) {
				remotes[e.Project], err = project.Remote(s.Journal, e.Project)
				return err
			})
		}
		line := entry.Record(e)
		x.noteProject(e.ProjectName)
		line.Remote, x.Count = remotes[e.Project], x.Count+1
		return e.Seq, cmp.Or(err, jsonl.Write(x.Out, line))
	}
	if err := each(ctx, x.View, x.target.Entries, (*store.Reader).Entries, write); err != nil {
		return err
	}
	links := store.Filter{HasLink: store.LinkFrom, Projects: x.target.Entries.Projects}
	return each(ctx, x.View, links, (*store.Reader).Entries, func(link *store.Entry) (int64, error) {
		missing, err := x.lacks(ctx, link)
		if !missing || err != nil {
			return link.Seq, err
		}
		return write(link)
	})
}

// lacks reports whether the selection has the thought that a link starts from, but not the link.
func (x *Exporter) lacks(ctx context.Context, link *store.Entry) (missing bool, err error) {
	err = x.View(ctx, func(s *entry.Snapshot) error {
		selected, err := x.selects(s, link.Seq)
		if selected || err != nil {
			return err
		}
		described, err := s.Describe(link)
		if described.FromID == 0 || err != nil {
			return err
		}
		missing, err = x.selects(s, described.FromID)
		return err
	})
	return missing, err
}
