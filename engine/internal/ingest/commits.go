package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

const (
	// commitSession names the one session that holds a project's commits.
	commitSession = "git-commits"
	// commitsInBatch keeps a transaction to about a tenth of a second, so that other writers get their turn.
	commitsInBatch = 500
)

func commitSessionOf(project store.ID) store.ID { return store.IDOf(commitSession + project.String()) }

// CommitSource is some commits of a working copy, and whose they are.
type CommitSource struct {
	Caller     scope.Caller
	At         scope.Location
	Repository *git.Repository
	Selection  []string // arguments of rev-list
	// Live says that a hook reads them, and not an import that the user asked for. Off says that capture is off for that hook.
	Live, Off bool
	// Progress, if set, is told how many commits have been read.
	Progress func(done int)
}

// commitImport is the import of one CommitSource.
type commitImport struct {
	*Importer
	CommitSource
	pending    []*commit
	offBranch  []offBranch    // among the project's latest commits, in the order of the log
	registered bool           // the project, in this transaction
	met        map[int64]bool // the entries whose commits are known to be on the branch
}

// commit is the entry for a commit, before it has a uid.
type commit struct {
	store.Body
	// identity is what a rebase, an amendment and a cherry-pick all keep: the message.
	identity store.ID
	redacted int
}

// Commits imports the commits that have a body, oldest first, and holds one batch of them at a time.
func (im *Importer) Commits(ctx context.Context, from CommitSource) error {
	if err := mayImport(&from.Caller); err != nil {
		return err
	}
	ci := &commitImport{Importer: im, CommitSource: from, met: map[int64]bool{}}
	if err := ci.findOffBranch(ctx); err != nil {
		return err
	}
	branchOf, err := from.Repository.BranchOf(from.Selection)
	if err != nil {
		return err
	}
	done := 0
	err = from.Repository.Messages(from.Selection, func(m git.Message) error {
		done++
		if from.Progress != nil {
			from.Progress(done)
		}
		if m.HasBody() {
			ci.pending = append(ci.pending, ci.newCommit(m, branchOf(m.Hash)))
		}
		if len(ci.pending) < commitsInBatch {
			return nil
		}
		return ci.flush(ctx)
	})
	if err == nil && len(ci.pending) > 0 {
		err = ci.flush(ctx)
	}
	if err != nil || im.DryRun || from.Off {
		return err
	}
	return ci.retractDropped(ctx)
}

func (ci *commitImport) newCommit(m git.Message, branch string) *commit {
	in := input.New(ci.Redact)
	text := plain.Clip(m.Text, 2*input.MaxThought) // the last cut comes after redacting, since a part of a credential may not be known as one
	c := &commit{
		Body:     store.Body{Thought: plain.Clip(in.Redact(text), input.MaxThought), SessionName: commitSession, Author: m.Author, Client: "git", Branch: branch, Commit: m.Hash, Claimed: m.Authored},
		identity: store.IDOf("commit:" + redact.ForUIDs(text)),
	}
	c.redacted = in.Redacted()
	in.Label(&c.Author)
	in.Label(&c.Branch)
	if c.Claimed.UTC().Year() > 9999 { // which JSON cannot hold
		c.Claimed = ci.Now()
	}
	return c
}

// flush writes the pending commits in one transaction.
func (ci *commitImport) flush(ctx context.Context) error {
	commits := ci.pending
	ci.pending = nil
	if err := ci.addFiles(commits); err != nil {
		return err
	}
	return ci.inBatch(ctx, func(b *batch) error {
		ci.registered = false
		w, err := b.writer(ci.Caller, ci.At, b.Now())
		for i := 0; i < len(commits) && err == nil; i++ {
			err = ci.add(b, w, commits[i])
		}
		return err
	})
}

// addFiles gives each commit as many of its files as an entry may have. A merge has none,
// and neither has the commit at which a shallow clone is cut, since that seems to add them all.
func (ci *commitImport) addFiles(commits []*commit) error {
	var hashes []string
	for _, c := range commits {
		if !ci.Repository.IsCut(c.Commit) {
			hashes = append(hashes, c.Commit)
		}
	}
	paths, err := ci.Repository.Paths(hashes)
	for _, c := range commits {
		changed := paths[c.Commit]
		for _, path := range changed[:min(len(changed), input.MaxItems)] {
			c.Files = append(c.Files, strings.ToValidUTF8(path, "\uFFFD"))
		}
		input.New(ci.Redact).List("files", &c.Files, input.MaxPath) // which ends the list at a path that is too long
	}
	return err
}

// add appends a commit's entry, unless the project has it or must not get it. Only a new commit
// registers the project, so that a project which was erased does not get its name back.
func (ci *commitImport) add(b *batch, w *write.Writer, c *commit) error {
	uid, isNew, err := ci.find(b, w.Scope.Here.ID, c)
	if err != nil || !isNew {
		return err
	}
	if ci.Live {
		wasOff, err := b.Off.Covers(b.r, w.Scope.Here.ID, w.Scope.Location.Place, c.Claimed, c.Claimed)
		if err != nil {
			return err
		}
		if wasOff || ci.CommitSource.Off || b.Off.Keeps(c.identity.String()) {
			return b.Off.Add(c.identity.String())
		}
	}
	if !ci.registered && !b.DryRun {
		ci.registered = true
		if err := w.EnsureProject(); err != nil {
			return err
		}
		return ci.add(b, w, c) // that may have merged it with a project which has the commit
	}
	return b.offer(uid, c.Claimed, false, c.redacted, func() error {
		project := w.Scope.Here.ID
		links, err := ci.replaced(b, project, c)
		if err != nil {
			return err
		}
		e := store.Entry{Body: c.Body, WorkingCopy: w.Scope.WorkingCopy, Envelope: store.Envelope{
			UID: uid, Kind: store.Commit, Appended: w.Appended, Imported: true, Links: links, Project: project, Session: commitSessionOf(project),
		}}
		err = b.tx.Append(&e)
		ci.met[e.Seq] = true
		return err
	})
}

// find returns a free uid for a commit that is new to a project, and counts any other. A message has further uids, for other projects,
// for its return after it was dropped, and for other files. None depends on the project, so they still fit after a merge of projects.
func (ci *commitImport) find(b *batch, project store.ID, c *commit) (uid store.ID, isNew bool, err error) {
	for uid = c.identity; ; {
		e, err := b.entryOf(uid)
		var retraction store.Entry // a commit that the user has retracted stays so
		if e.Standing.RetractedIn != 0 {
			retraction, err = b.r.Entry(e.Standing.RetractedIn)
		}
		switch {
		case err != nil:
			return uid, false, err
		case e.Seq == 0 && b.counted[uid]:
			b.counts.Known++
			return uid, false, nil
		case e.Seq == 0:
			erased, err := b.has(uid) // before a restore
			if erased {
				b.counts.LeftOut++
			}
			return uid, !erased, err
		case e.Erased && (e.Project == project || e.ProjectName == ""): // a project that was erased may have been this one
			b.counts.LeftOut++
			return uid, false, nil
		case e.Project != project || retraction.Kind == store.Commit:
			uid = store.IDOf("again:" + uid.String())
		case slices.ContainsFunc(c.Files, func(file string) bool { return !slices.Contains(e.Files, file) }):
			uid = store.IDOf(fmt.Sprint("files:", uid, c.Files))
		default:
			ci.met[e.Seq] = true
			b.counts.Known++
			return uid, false, nil
		}
	}
}
