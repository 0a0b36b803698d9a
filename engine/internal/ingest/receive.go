package ingest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// Admission says which lines of a sync may come in.
type Admission struct {
	Projects []store.ID // nil for all
	// Unknown is the projects that are admitted although the journal does not have them yet.
	Unknown []project.Place
	// Repository, if it has a Top, is the project of the lines that say they are of the folder's repository.
	Repository project.Place
	// ByToken refuses a line of another project, where otherwise it is left out. A project is then matched by its id alone.
	ByToken bool
	// Author, if set, replaces that of each line.
	Author string
}

// Admits reports whether a project that the journal has is among those admitted.
func (a *Admission) Admits(id store.ID) bool {
	return a.Projects == nil || slices.Contains(a.Projects, id)
}

// Receipt says what a parcel held, by the numbers that its entries have in this journal. A dry run has none for new entries.
type Receipt struct {
	Texts, Blanks []int64
	Added         []int64
	Erasing       []int64 // the entries that it says are erased, and that have their text here
	Emptied       []int64 // those that were added without their text, since that was erased before it came
	LeftOut       int     // lines of projects that are not admitted
}

// Receive adds the entries of a parcel that the journal lacks, and notes those that it says are erased. It erases nothing.
func (im *Importer) Receive(ctx context.Context, p Parcel, a *Admission) (receipt Receipt, err error) {
	for len(p) > 0 && err == nil {
		n := 0
		for size := 0; n < min(len(p), batchEntries) && size < batchBytes; n++ {
			size += p[n].size()
		}
		err = im.inBatch(ctx, func(b *batch) error {
			w, err := b.writer(scope.Caller{}, scope.Location{}, b.Now())
			if err != nil {
				return err
			}
			w.Scope.Host = scope.Host{Remote: true} // a name that another journal chose is never looked up on this disk
			d := delivery{b, newMerger(w), a, &receipt, map[origin]destination{}, map[store.ID][]store.Link{}}
			for _, l := range p[:n] {
				if err := d.take(l); err != nil {
					return err
				}
			}
			return d.recordRequests()
		})
		p = p[n:]
	}
	return receipt, err
}

// delivery is one transaction of Receive.
type delivery struct {
	*batch
	merger *merger
	*Admission
	*Receipt
	destinations map[origin]destination
	requests     map[store.ID][]store.Link // by project, to erase what this journal wrote itself
}

// origin is what a line says of its project.
type origin struct {
	store.Project
	remote       string
	ofRepository bool
}

type destination struct {
	project  store.ID
	admitted bool
}

func (d *delivery) take(l *line) error {
	if l.Kind == store.Erasure {
		for _, uid := range l.Linked(store.LinkErases) {
			if err := d.noteErased(uid); err != nil {
				return err
			}
		}
		return nil
	}
	seq, err := d.r.Seq(l.UID)
	if err == nil && seq == 0 {
		seq, err = d.add(l)
	} else if err == nil && l.Blank {
		err = d.noteErased(l.UID)
	}
	switch {
	case seq == 0:
	case l.Blank:
		d.Blanks = append(d.Blanks, seq)
	default:
		d.Texts = append(d.Texts, seq)
	}
	return err
}

// add returns the number that a new line gets, or 0.
func (d *delivery) add(l *line) (int64, error) {
	to, err := d.destinationOf(l)
	switch {
	case err != nil:
		return 0, err
	case !to.admitted && l.Blank: // its project may have lost its name, and its text may yet come under that
		return 0, d.noteErased(l.UID)
	case !to.admitted && d.ByToken:
		return 0, problem.Denied("line %d: this token is limited to other projects", l.number)
	case !to.admitted:
		d.LeftOut++
		return 0, nil
	}
	e := l.Entry
	// A fork imports the same file under other uids. Such a line is not kept as a blank, which would erase it for the sender too.
	// The erasure of a copy counts only in its project, so that erasing one project, or one team on a server, does not keep out another's file.
	if !e.Blank && len(e.Files) == 1 {
		if like, err := d.erasedLike(e.UID); err != nil {
			return 0, err
		} else if slices.ContainsFunc(like, func(gone store.Envelope) bool { return !gone.Copied || gone.Project == to.project }) {
			d.warn("a part of %q, imported elsewhere into %q, was left out because the same text was erased here; it stays at its source until its author erases it",
				e.Files[0], l.ProjectName)
			return 0, nil
		}
	}
	if gone, err := d.r.IsErasedElsewhere(e.UID); err != nil {
		return 0, err
	} else if gone || e.Blank {
		e.Blank, e.Body = true, store.Body{Claimed: e.Claimed}
	} else {
		e.Author = cmp.Or(d.Author, e.Author)
	}
	err = d.offer(e.UID, e.Claimed, d.counted[e.UID], l.redacted, func() error {
		err := d.merger.addTo(to.project, &e)
		if d.Added = append(d.Added, e.Seq); e.Blank && !l.Blank {
			d.Emptied = append(d.Emptied, e.Seq)
		}
		return err
	})
	return e.Seq, err
}

func (d *delivery) destinationOf(l *line) (to destination, err error) {
	if !l.Workflow.IsZero() { // a workflow has one project
		if w, err := d.r.Workflow(l.Workflow); err != nil || w.Seq != 0 {
			return destination{w.Project, d.Admits(w.Project)}, err
		}
	}
	from := origin{store.Project{ID: l.Project, Name: l.ProjectName}, l.remote, l.ofRepository && d.Repository.Top != ""}
	to, known := d.destinations[from]
	if !known {
		to, err = d.resolve(from)
		d.destinations[from] = to
	}
	return to, err
}

// resolve finds or creates a line's project. It remembers the id that the other journal has for it, so that a rename does not part the two.
func (d *delivery) resolve(from origin) (to destination, err error) {
	if from.ID, err = d.r.MergedInto(from.ID); err != nil {
		return to, err
	}
	if project.IsPath(from.remote) {
		from.remote = ""
	}
	byID, err := d.r.Project(from.ID)
	found := byID
	switch {
	case err != nil || d.ByToken:
		return destination{from.ID, d.Admits(from.ID)}, err
	case from.ofRepository:
		found, err = project.Find(d.r, d.Repository)
	case found.ID.IsZero() && from.Name != "":
		from.Name = project.Named(from.Name).Name
		found, err = project.Match(d.r, from.remote, from.Name)
	}
	if to = (destination{found.ID, d.Admits(found.ID)}); err == nil && found.ID.IsZero() {
		to, err = d.create(from)
	}
	// If the folder was copied from another repository, that project's id must not become this one's, or its other entries
	// would come here too. A fork is not a copy: its remote has the same name.
	copied := from.ofRepository && from.remote != "" && !d.Repository.IsNamedLike(from.remote)
	if err != nil || d.DryRun || copied || !to.admitted || !byID.ID.IsZero() || from.ID.IsZero() || from.ID == to.project {
		return to, err
	}
	return to, d.tx.MergeProject(from.ID, to.project)
}

// create makes a project for a line that fits none, if such a project is admitted.
func (d *delivery) create(from origin) (to destination, err error) {
	var place project.Place
	i := slices.IndexFunc(d.Unknown, func(p project.Place) bool {
		return strings.EqualFold(p.Name, from.Name) || p.Remote != "" && p.Remote == from.remote
	})
	switch {
	case from.ofRepository:
		place = d.Repository
	case i >= 0:
		place = d.Unknown[i]
	case d.Projects != nil:
		return to, nil
	}
	switch to.admitted = true; {
	case d.DryRun:
		return to, nil
	case place.Root != "":
		var p store.Project
		if p, err = project.Find(d.r, place); err == nil {
			p, err = project.Register(d.tx, place, p)
		}
		to.project = p.ID
	default:
		to.project, err = d.merger.projectOf(from.Project, from.remote)
	}
	if d.Projects != nil {
		d.Projects = append(slices.Clip(d.Projects), to.project)
	}
	return to, err
}

// noteErased records that the sender has erased an entry, unless that is of a project which is not admitted.
func (d *delivery) noteErased(uid store.ID) error {
	seq, err := d.r.Seq(uid)
	if err != nil {
		return err
	}
	e, err := d.r.Entry(seq)
	if err != nil || seq != 0 && (e.Erased || e.Kind == store.Erasure || !d.Admits(e.Project)) {
		return err
	}
	if seq != 0 {
		d.Erasing = append(d.Erasing, seq)
	}
	if noted, err := d.r.IsErasedElsewhere(uid); noted || d.DryRun || err != nil {
		return err
	}
	if seq != 0 && !e.Copied {
		d.requests[e.Project] = append(d.requests[e.Project], store.Link{Type: store.LinkErases, Target: uid})
	}
	return d.tx.NoteErasedElsewhere(uid)
}

// recordRequests puts in the log what now waits to be accepted. That is how the clients of a server learn of it meanwhile.
func (d *delivery) recordRequests() error {
	for id, links := range d.requests {
		for some := range slices.Chunk(links, maxLinks) {
			err := d.tx.Append(&store.Entry{
				Envelope: store.Envelope{Kind: store.Erasure, Imported: true, Appended: d.merger.Appended, Project: id, Links: some},
				Body:     store.Body{Author: d.Author},
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
