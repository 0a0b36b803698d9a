package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// Admission says which lines of a sync may come in.
type Admission struct {
	Projects []store.ID // nil for all
	// Unknown is the projects that are admitted although the journal does not have them yet.
	Unknown []project.Place
	// Holder, if it has a Root, is the project of the lines that say they are of the folder's repository.
	Holder project.Place
	// TrustNames lets a project that the other side knows only by its name be this journal's repository of that name.
	// That is for a server, whose team has agreed on the names, and for projects that the user has named.
	TrustNames bool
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
	WithoutText   []int64 // those that were added without their text
	Emptied       []int64 // those of them whose line had its text, which was erased before it came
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
			m, err := b.newMerger(scope.Caller{}, scope.Location{})
			if err != nil {
				return err
			}
			d := delivery{m, a, &receipt, map[projectKey]destination{}, map[store.ID][]store.Link{}, nil}
			for _, l := range p[:n] {
				if err := d.take(l); err != nil {
					return err
				}
			}
			for _, doc := range d.documents {
				if err := b.reconcile(doc.project, doc.file); err != nil {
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
	*merger
	*Admission
	receipt      *Receipt
	destinations map[projectKey]destination
	requests     map[store.ID][]store.Link // by project, to erase what this journal wrote itself
	documents    []projectFile             // of which a version was added
}

type projectFile struct {
	project store.ID
	file    string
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
	if !share.Syncs(l.Kind) {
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
		d.receipt.Blanks = append(d.receipt.Blanks, seq)
	default:
		d.receipt.Texts = append(d.receipt.Texts, seq)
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
		d.receipt.LeftOut++
		return 0, nil
	}
	e := l.Entry
	if erased, err := d.wasErasedUnderAnotherUID(l, to); erased || err != nil {
		return 0, err
	}
	doc := (projectFile{to.project, e.Document()})
	if doc.file != "" && !slices.Contains(d.documents, doc) {
		d.documents = append(d.documents, doc)
	}
	reach, err := d.r.ReachOfErasure(e.UID)
	if err == nil && reach == store.ErasedHere && l.Blank {
		err = d.noteErased(e.UID)
	}
	if err != nil {
		return 0, err
	}
	if reach != "" || e.Blank {
		e.Blank, e.Body = true, store.Body{Claimed: e.Claimed}
	} else {
		e.Author = cmp.Or(d.Author, e.Author)
	}
	e.WorkingCopy = to.workingCopy
	err = d.offer(e.UID, e.Claimed, d.counted[e.UID], l.redacted, func() error {
		err := d.addTo(to.project, &e)
		d.receipt.Added = append(d.receipt.Added, e.Seq)
		if e.Blank {
			d.receipt.WithoutText = append(d.receipt.WithoutText, e.Seq)
		}
		if e.Blank && !l.Blank {
			d.receipt.Emptied = append(d.receipt.Emptied, e.Seq)
		}
		return err
	})
	return e.Seq, err
}

// wasErasedUnderAnotherUID reports whether a line is text from a file that was erased here, and that a fork or a teammate has imported too.
// Such a line is not kept as a blank, which would erase it for the sender.
func (d *delivery) wasErasedUnderAnotherUID(l *line, to destination) (erased bool, err error) {
	if l.Blank || !l.MayBeFromFile() {
		return false, nil
	}
	erased, err = d.wasErased(l.Entry, arrival{to.project, l.origin().Name, l.origin().Remote, d.ByToken}, l.UID)
	if !erased || err != nil {
		return false, err
	}
	// The very entry that was erased comes in without its text, so that its erasure can go on to others.
	if known, err := d.r.Knows(l.UID); known || err != nil {
		return false, err
	}
	what := "a line"
	if l.Document() != "" {
		what = fmt.Sprintf("a part of %q", l.Document())
	}
	d.warn("%s, imported elsewhere into %q, was left out because the same text was erased here; it stays at its source until its author erases it", what, l.ProjectName)
	return true, nil
}

// noteErased records that the sender has erased an entry, unless that is of a project which is not admitted.
func (d *delivery) noteErased(uid store.ID) error {
	seq, err := d.r.Seq(uid)
	if err != nil {
		return err
	}
	e, err := d.r.Entry(seq)
	if err != nil || seq != 0 && (!share.Syncs(e.Kind) || !d.Admits(e.Project)) {
		return err
	}
	if e.Erased && d.DryRun {
		return nil
	}
	if e.Erased { // if that was for this journal only, it may now go on to others
		return d.tx.Erase([]int64{seq}, true, d.Author, d.Appended)
	}
	if seq != 0 {
		d.receipt.Erasing = append(d.receipt.Erasing, seq)
	}
	if reach, err := d.r.ReachOfErasure(uid); reach == store.ErasedElsewhere || d.DryRun || err != nil {
		return err
	}
	if seq != 0 && !e.Copied {
		d.requests[e.Project] = append(d.requests[e.Project], store.Link{Type: store.LinkErases, Target: uid})
	}
	return d.tx.NoteErasure(uid, store.ErasedElsewhere)
}

// recordRequests puts in the log what now waits to be accepted. That is how the clients of a server learn of it meanwhile.
func (d *delivery) recordRequests() error {
	for id, links := range d.requests {
		for some := range slices.Chunk(links, maxLinks) {
			err := d.tx.Append(&store.Entry{
				Envelope: store.Envelope{Kind: store.Erasure, Imported: true, Appended: d.Appended, Project: id, Links: some},
				Body:     store.Body{Author: d.Author},
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
