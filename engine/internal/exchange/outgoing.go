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
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// gone returns the entries whose text must not be shared: those that are erased for everyone, here or elsewhere.
// Those that are erased here only are neither sent nor taken back, and it notes them in r.withheld.
func (r *run) gone(ctx context.Context) (*set, error) {
	gone := new(set)
	r.withheld = set{}
	err := r.guarded.View(ctx, func(j *store.Reader) error {
		erased, err := j.Seqs(store.Filter{Erased: true})
		noted, notedErr := j.AwaitingErasure()
		here, hereErr := j.ErasedHereOnly()
		gone.add(erased...)
		for _, e := range noted {
			gone.add(e.Seq)
		}
		r.withheld.add(here...)
		return cmp.Or(err, notedErr, hereErr)
	})
	gone.AndNot(&r.withheld.Bitmap)
	gone.add(r.erasing...)
	return gone, err
}

// due returns the entries that are selected and that the target lacks, and those that it has and
// does not know to be gone. An erasure reaches whatever was once sent, even if that is no longer selected.
func (r *run) due(ctx context.Context, gone *set) ([]int64, error) {
	held := r.state.held()
	if err := r.choose(ctx, held); err != nil {
		return nil, err
	}
	due := set{*roaring.AndNot(&r.state.Chosen.Bitmap, roaring.FastOr(&held.Texts.Bitmap, &held.Blanks.Bitmap, &r.state.Received.Bitmap, &r.withheld.Bitmap))}
	if err := cmp.Or(r.leaveTakenBack(ctx, &due), r.leaveOtherBranches(ctx, &due)); err != nil {
		return nil, err
	}
	due.Or(roaring.And(&held.Texts.Bitmap, &gone.Bitmap))
	due.AndNot(&held.Blanks.Bitmap)
	return due.numbers(), nil
}

// leaveTakenBack takes from due what was distilled and then undone. Nobody has ever said it.
func (r *run) leaveTakenBack(ctx context.Context, due *set) error {
	if due.IsEmpty() {
		return nil
	}
	return r.guarded.View(ctx, func(j *store.Reader) error {
		var takenBack set
		seqs, err := j.TakenBack()
		takenBack.add(seqs...)
		due.AndNot(&takenBack.Bitmap)
		return err
	})
}

// leaveOtherBranches takes from due what belongs to other branches. While nothing that the answer rests on changes, it asks no second time.
func (r *run) leaveOtherBranches(ctx context.Context, due *set) error {
	if due.IsEmpty() {
		return nil
	}
	s, checkout := r.state, r.rule.Checkout().String()
	if s.Checkout != checkout || !roaring.AndNot(&due.Bitmap, &s.OtherBranches.Bitmap).IsEmpty() {
		var others []store.Head
		err := r.guarded.View(ctx, func(j *store.Reader) (err error) {
			others, err = r.rule.OfOtherBranches(ctx, j, due.numbers())
			return err
		})
		if err != nil {
			return err
		}
		s.OtherBranches, s.Branches, s.Checkout = set{}, nil, checkout
		for _, h := range others {
			s.OtherBranches.add(h.Seq)
			if h.Branch != "" && !slices.Contains(s.Branches, h.Branch) {
				s.Branches = append(s.Branches, h.Branch)
			}
		}
	}
	r.result.OtherBranches, r.result.Branches = int(due.AndCardinality(&s.OtherBranches.Bitmap)), s.Branches
	due.AndNot(&s.OtherBranches.Bitmap)
	return nil
}

// choose adds to Chosen what is selected of the entries that were written since the last sync.
func (r *run) choose(ctx context.Context, held *holding) error {
	var fresh []int64
	var size int64
	err := r.guarded.View(ctx, func(j *store.Reader) (err error) {
		if size, err = j.Size(); err == nil {
			fresh, err = j.Seqs(r.rule.Narrow(store.Filter{After: r.state.Looked, Projects: r.outgoing}))
		}
		return err
	})
	if r.rule.Depth == share.Everything {
		r.state.Chosen.add(fresh...)
		fresh = nil
	}
	isHeld := func(seq int64) bool { return held.Texts.has(seq) || held.Blanks.has(seq) }
	for page := range slices.Chunk(fresh, entry.PageSize) {
		err = cmp.Or(err, r.guarded.View(ctx, func(j *store.Reader) error {
			found, err := r.rule.Chooser(j, r.state.Chosen.has, isHeld).Choose(page)
			r.state.Chosen.add(found...)
			return err
		}))
	}
	if err == nil {
		r.state.Looked = size
	}
	return err
}

// recorder turns entries into lines, within one snapshot.
type recorder struct {
	ctx     context.Context
	journal *store.Reader
	origins map[store.ID]project.Origin
}

// of returns e as it is sent. An entry that was erased elsewhere goes as a blank, although it has its text here.
// One that comes back with ErasedHere must not be sent.
func (p recorder) of(e *store.Entry) (line record.Entry, err error) {
	origin, known := p.origins[e.Project]
	if !known {
		origin, err = project.OriginOf(p.ctx, p.journal, e.Project)
		if err != nil {
			return line, err
		}
		p.origins[e.Project] = origin
	}
	reach, err := p.journal.ReachOfErasure(e.UID)
	line = entry.Record(e)
	line.Remote, line.Basis = origin.Remote, string(origin.Basis)
	line.Erased, line.ErasedHere = e.Erased || reach == store.ErasedElsewhere, reach == store.ErasedHere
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
			seqs, err = r.pack(ctx, j, seqs, p, maxBytes, projects)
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
func (r *run) pack(ctx context.Context, j *store.Reader, seqs []int64, p *parcel, maxBytes int, projects map[string]bool) (rest []int64, err error) {
	own, err := r.holdersProject(j)
	if err != nil {
		return nil, err
	}
	paths, err := r.rule.Paths(j)
	if err != nil {
		return nil, err
	}
	records := recorder{ctx, j, r.origins}
	for ; len(seqs) > 0 && p.Len() < maxBytes; seqs = seqs[1:] {
		e, err := j.WithTurnsOf(r.TurnsOf).Entry(seqs[0])
		if err != nil {
			return nil, err
		}
		line, err := records.of(&e)
		if err != nil {
			return nil, err
		}
		if line.ErasedHere || e.Hidden {
			continue
		}
		paths.Clean(&line)
		line.OfRepository, line.ProjectID = e.Project == own, cmp.Or(r.onServer[e.Project], e.Project).String()
		if err := p.add(&r.guarded, e.Seq, line); err != nil {
			r.noteTrouble(fmt.Errorf("#%d was not sent: %w", e.Seq, err))
		} else if !line.Erased {
			projects[e.ProjectName] = true
		}
	}
	return seqs, nil
}
