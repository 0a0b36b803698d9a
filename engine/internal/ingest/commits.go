package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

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
	// maxAlike bounds the entries of the same second, or with the same text, that a new commit is compared with.
	maxAlike = 5
)

// CommitSource is some commits of a working copy, and whose they are.
type CommitSource struct {
	Caller     scope.Caller
	At         scope.Location
	Repository *git.Repository
	Selection  []string // arguments of rev-list
	// Progress, if set, is told how many commits have been read.
	Progress func(done int)
}

// commitImport is the import of one CommitSource.
type commitImport struct {
	*Importer
	CommitSource
	pending []*commit
	met     map[int64]bool // the entries whose commits are known to be on the branch
}

// commit is the entry for a commit, before it has a uid.
type commit struct {
	store.Body
	// identity is what a rebase, an amendment and a cherry-pick all keep: the author's time and the message.
	identity store.ID
	redacted int
}

// Commits imports the commits that have a body, oldest first, and holds one batch of them at a time.
func (im *Importer) Commits(ctx context.Context, from CommitSource) error {
	if err := mayImport(&from.Caller); err != nil {
		return err
	}
	ci := &commitImport{Importer: im, CommitSource: from, met: map[int64]bool{}}
	done := 0
	err := from.Repository.Messages(from.Selection, func(m git.Message) error {
		done++
		if from.Progress != nil {
			from.Progress(done)
		}
		if m.HasBody() {
			ci.pending = append(ci.pending, ci.newCommit(m))
		}
		if len(ci.pending) < commitsInBatch {
			return nil
		}
		return ci.flush(ctx)
	})
	if err != nil || len(ci.pending) == 0 {
		return err
	}
	return ci.flush(ctx)
}

func (ci *commitImport) newCommit(m git.Message) *commit {
	in := input.New(ci.Redact)
	text := plain.Clip(m.Text, 2*input.MaxThought) // the last cut comes after redacting, since a part of a credential may not be known as one
	c := &commit{
		Body:     store.Body{Thought: plain.Clip(in.Redact(text), input.MaxThought), SessionName: commitSession, Author: m.Author, Client: "git", Commit: m.Hash, Claimed: m.Authored},
		identity: store.IDOf(fmt.Sprint("commit:", m.Authored.Unix(), ":", redact.ForUIDs(text))),
	}
	c.redacted = in.Redacted()
	in.Label(&c.Author)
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
		w, err := b.writer(ci.Caller, ci.At, b.Now())
		if err == nil {
			commits, err = ci.skipKnown(b, w, commits)
		}
		for i := 0; i < len(commits) && err == nil; i++ {
			err = ci.add(b, w, commits[i])
		}
		return err
	})
}

// skipKnown counts the commits before the first new one, and returns the rest. Only a new one
// registers the project, so that a project which was erased does not get its name back.
func (ci *commitImport) skipKnown(b *batch, w *write.Writer, commits []*commit) ([]*commit, error) {
	for ; len(commits) > 0 && !b.DryRun; commits = commits[1:] {
		_, known, err := ci.find(b, w.Scope.Here.ID, commits[0])
		if err != nil {
			return nil, err
		}
		if !known {
			return commits, w.EnsureProject()
		}
		b.counts.Known++
	}
	return commits, nil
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

func (ci *commitImport) add(b *batch, w *write.Writer, c *commit) error {
	project := w.Scope.Here.ID
	uid, known, err := ci.find(b, project, c)
	if err != nil {
		return err
	}
	return b.offer(uid, c.Claimed, known, c.redacted, func() error {
		links, err := ci.rewords(b, project, c)
		if err != nil {
			return err
		}
		e := store.Entry{Body: c.Body, WorkingCopy: w.Scope.WorkingCopy, Envelope: store.Envelope{
			UID: uid, Kind: store.Commit, Appended: w.Appended, Imported: true, Links: links,
			Project: project, Session: store.IDOf(commitSession + project.String()),
		}}
		err = b.tx.Append(&e)
		ci.met[e.Seq] = true
		return err
	})
}

// find reports whether a project has a commit, even erased, and otherwise returns a free uid for it. Projects that share a commit
// take its uids in turn. These do not depend on the project, so they still fit after a merge of projects, and in another journal.
func (ci *commitImport) find(b *batch, project store.ID, c *commit) (uid store.ID, known bool, err error) {
	for uid = c.identity; ; uid = store.IDOf("again:" + uid.String()) {
		e, err := b.entryOf(uid)
		if err != nil {
			return uid, false, err
		}
		if e.Seq == 0 {
			break
		}
		if e.Project == project || e.ProjectName == "" { // a project that was erased may have been this one
			ci.met[e.Seq] = true
			return uid, true, nil
		}
	}
	if known, err := b.has(uid); known || err != nil {
		return uid, true, err
	}
	// A commit that was only given another date has the same message and files.
	redated, err := ci.rewritten(b, project, store.Filter{Digest: store.Digest(c.Thought)}, func(old *store.Entry) bool { return slices.Equal(old.Files, c.Files) })
	return uid, redated != nil, err
}

// rewords returns links to the entries that c is a new wording of. They have its author and second, and its subject or its files.
func (ci *commitImport) rewords(b *batch, project store.ID, c *commit) ([]store.Link, error) {
	subject, _, _ := strings.Cut(c.Thought, "\n")
	return ci.rewritten(b, project, store.Filter{Since: c.Claimed, Until: c.Claimed.Add(time.Second), Newest: true}, func(old *store.Entry) bool {
		return old.Author == c.Author && (strings.HasPrefix(old.Thought, subject+"\n") || slices.Equal(old.Files, c.Files))
	})
}

// rewritten returns links that supersede the entries within f which are alike, and whose commits have left the branch.
func (ci *commitImport) rewritten(b *batch, project store.ID, f store.Filter, alike func(*store.Entry) bool) (links []store.Link, err error) {
	f.Projects, f.Kinds, f.Limit = []store.ID{project}, []store.Kind{store.Commit}, maxAlike
	found, err := b.r.Envelopes(f)
	for _, e := range slices.DeleteFunc(found, func(e store.Envelope) bool { return ci.met[e.Seq] }) {
		old, err := b.r.Entry(e.Seq)
		if err != nil {
			return nil, err
		}
		if !alike(&old) {
			continue
		}
		onBranch, err := ci.Repository.InHistory([]string{old.Commit})
		if err != nil {
			return nil, err
		}
		if onBranch[old.Commit] {
			ci.met[old.Seq] = true // so that git is asked once
		} else {
			links = append(links, store.Link{Type: store.LinkSupersedes, Target: old.UID})
		}
	}
	return links, err
}
