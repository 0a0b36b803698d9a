package exchange

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// gone returns the entries whose text must not be shared: those that are erased, here or elsewhere.
func (r *run) gone(ctx context.Context) (*set, error) {
	gone := new(set)
	gone.add(r.erasing...)
	return gone, r.guarded.View(ctx, func(j *store.Reader) error {
		erased, err := j.Seqs(store.Filter{Erased: true})
		noted, notedErr := j.ErasedElsewhere()
		gone.add(erased...)
		for _, e := range noted {
			gone.add(e.Seq)
		}
		return cmp.Or(err, notedErr)
	})
}

// due returns the entries that are selected and that the target lacks, and those that it has and
// does not know to be gone. An erasure reaches whatever was once sent, even if that is no longer selected.
func (r *run) due(ctx context.Context, gone *set) ([]int64, error) {
	held := r.state.held()
	if err := r.choose(ctx, held); err != nil {
		return nil, err
	}
	due := set{*roaring.AndNot(&r.state.Chosen.Bitmap, roaring.Or(&held.Texts.Bitmap, &r.state.Received.Bitmap))}
	due.Or(roaring.And(&held.Texts.Bitmap, &gone.Bitmap))
	due.AndNot(&held.Blanks.Bitmap)
	return due.numbers(), nil
}

// choose adds to Chosen what is selected of the entries that were written since the last sync.
func (r *run) choose(ctx context.Context, held *holding) error {
	var fresh []int64
	var size int64
	err := r.guarded.View(ctx, func(j *store.Reader) (err error) {
		if size, err = j.Size(); err == nil {
			fresh, err = j.Seqs(entry.OnlyShared(store.Filter{After: r.state.Looked, Projects: r.outgoing}))
		}
		return err
	})
	if !r.DecisionsOnly {
		r.state.Chosen.add(fresh...)
		fresh = nil
	}
	// An erased entry no longer says whether it was a decision, but what replaces it must still follow it.
	isDecision := func(e *store.Entry) bool {
		return e.Decision || e.Erased && (r.state.Chosen.has(e.Seq) || held.Texts.has(e.Seq) || held.Blanks.has(e.Seq))
	}
	for page := range slices.Chunk(fresh, entry.PageSize) {
		err = cmp.Or(err, r.guarded.View(ctx, func(j *store.Reader) error {
			return r.chooseDecided(entry.NewDecided(entry.Whole(j), isDecision), page)
		}))
	}
	if err == nil {
		r.state.Looked = size
	}
	return err
}

// chooseDecided also takes the earlier entries that belong with a new one, such as the steps that led to a decision.
func (r *run) chooseDecided(decided *entry.Decided, queue []int64) error {
	var found set
	for queue = slices.Clone(queue); len(queue) > 0; queue = queue[1:] {
		if r.state.Chosen.has(queue[0]) || found.has(queue[0]) {
			continue
		}
		if has, err := decided.Has(queue[0]); err != nil {
			return err
		} else if has {
			around, err := decided.Around(queue[0])
			if err != nil {
				return err
			}
			found.add(queue[0])
			queue = append(queue, around...)
		}
	}
	r.state.Chosen.Or(&found.Bitmap)
	return nil
}

// recorder turns entries into lines, within one snapshot.
type recorder struct {
	journal *store.Reader
	remotes map[store.ID]string
}

// of returns e as it is sent. An entry that was erased elsewhere goes as a blank, although it has its text here.
func (p recorder) of(e *store.Entry) (line record.Entry, err error) {
	remote, known := p.remotes[e.Project]
	if !known {
		remote, err = project.Remote(p.journal, e.Project)
		p.remotes[e.Project] = remote
	}
	line = entry.Record(e)
	if line.Remote = remote; !e.Erased && err == nil {
		line.Erased, err = p.journal.IsErasedElsewhere(e.UID)
	}
	return line, err
}

// parcel is lines that are ready to be sent.
type parcel struct {
	bytes.Buffer
	holding
	entries int
}

// add fails only for an entry that no journal would take, such as one of a later release.
func (p *parcel) add(im *ingest.Importer, seq int64, e record.Entry) error {
	line, err := im.Outgoing(e)
	if err == nil {
		err = jsonl.WriteShared(p, line)
	}
	switch {
	case err != nil:
		return err
	case line.Erased:
		p.Blanks.add(seq)
	default:
		p.Texts.add(seq)
	}
	p.entries++
	return nil
}

// send gives the entries to deliver in parcels of about maxBytes, and packs each while the one before is delivered.
// deliver returns the holding that has them from then on.
func (r *run) send(ctx context.Context, seqs []int64, maxBytes int, deliver func(*parcel) (*holding, error)) error {
	var delivering errgroup.Group
	for len(seqs) > 0 {
		p, projects := new(parcel), map[string]bool{}
		err := r.guarded.View(ctx, func(j *store.Reader) (err error) {
			seqs, err = r.pack(j, seqs, p, maxBytes, projects)
			return err
		})
		if err = cmp.Or(delivering.Wait(), err); err != nil {
			return err
		}
		delivering.Go(func() error {
			if p.entries > 0 && !r.DryRun {
				h, err := deliver(p)
				if err != nil {
					return err
				}
				h.Texts.Or(&p.Texts.Bitmap)
				h.Blanks.Or(&p.Blanks.Bitmap)
			}
			r.result.Sent += p.entries
			r.result.SentErased += int(p.Blanks.GetCardinality())
			r.result.Projects = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(r.result.Projects, maps.Keys(projects)))))
			return nil
		})
	}
	return delivering.Wait()
}

// pack fills p from the start of seqs, and returns the rest. It adds to projects the names of those whose text it takes.
func (r *run) pack(j *store.Reader, seqs []int64, p *parcel, maxBytes int, projects map[string]bool) (rest []int64, err error) {
	var own store.Project
	if r.around.Top != "" {
		if own, err = project.Find(j, r.around); err != nil {
			return nil, err
		}
	}
	records := recorder{j, map[store.ID]string{}}
	for ; len(seqs) > 0 && p.Len() < maxBytes; seqs = seqs[1:] {
		e, err := j.Entry(seqs[0])
		if err != nil {
			return nil, err
		}
		line, err := records.of(&e)
		if err != nil {
			return nil, err
		}
		line.OfRepository, line.ProjectID = e.Project == own.ID, cmp.Or(r.onServer[e.Project], e.Project).String()
		if err := p.add(&r.guarded, e.Seq, line); err != nil {
			r.noteTrouble(fmt.Errorf("#%d was not sent: %w", e.Seq, err))
		} else if !line.Erased {
			projects[e.ProjectName] = true
		}
	}
	return seqs, nil
}
