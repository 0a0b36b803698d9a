package ingest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

const (
	// maxAlike bounds the entries of the same second that a new commit is compared with.
	maxAlike = 5
	// maxWatched is how many of a project's latest commits are looked for in the repository. Older ones are seldom rewritten.
	maxWatched = 200
)

// offBranch is the entry of a commit that the branch lacks.
type offBranch struct {
	store.Entry
	words   string // its text on one line
	dropped bool   // no ref leads to its message any more
}

func wordsOf(text string) string { return strings.Join(strings.Fields(text), " ") }

// findOffBranch fills in ci.offBranch.
func (ci *commitImport) findOffBranch(ctx context.Context) error {
	return ci.View(ctx, func(r *store.Reader) error {
		s, err := scope.New(ctx, r, ci.Host, ci.Caller, ci.At, ci.Now())
		if err != nil {
			return err
		}
		heads, err := r.Heads(store.Filter{Projects: []store.ID{s.Here.ID}, Sessions: []store.ID{commitSessionOf(s.Here.ID)}, WithText: true, Newest: true, Limit: maxWatched})
		if len(heads) == 0 {
			return err
		}
		seqs := map[string][]int64{}
		for _, h := range heads {
			seqs[h.Commit] = append(seqs[h.Commit], h.Seq)
		}
		onBranch, err := ci.Repository.InHistory(slices.Collect(maps.Keys(seqs)))
		if err != nil {
			return err
		}
		maps.DeleteFunc(seqs, func(hash string, _ []int64) bool { return hash == "" || onBranch[hash] })
		if len(seqs) == 0 {
			return nil
		}
		dropped, err := ci.Repository.Dropped(slices.Collect(maps.Keys(seqs)))
		if err != nil {
			return err
		}
		entries, err := r.Entries(store.Filter{Seqs: slices.Concat(slices.Collect(maps.Values(seqs))...)})
		for _, e := range entries {
			ci.offBranch = append(ci.offBranch, offBranch{e, wordsOf(e.Thought), dropped[e.Commit]})
		}
		return err
	})
}

// replaced returns links that supersede the entries which c was made from, and whose commits have left the branch.
func (ci *commitImport) replaced(b *batch, project store.ID, c *commit) (links []store.Link, err error) {
	subject, _, _ := strings.Cut(c.Thought, "\n")
	link := func(old *store.Entry) {
		l := store.Link{Type: store.LinkSupersedes, Target: old.UID}
		if len(links) < maxLinks && !slices.Contains(links, l) {
			links = append(links, l)
		}
	}
	// A rewording keeps the author and the second, and the subject or the files.
	sameSecond, err := b.r.Envelopes(store.Filter{
		Projects: []store.ID{project}, Kinds: []store.Kind{store.Commit}, Since: c.Claimed, Until: c.Claimed.Add(time.Second), Newest: true, Limit: maxAlike,
	})
	for _, e := range slices.DeleteFunc(sameSecond, func(e store.Envelope) bool { return ci.met[e.Seq] }) {
		old, err := b.r.Entry(e.Seq)
		if err != nil {
			return nil, err
		}
		if old.Author != c.Author || !strings.HasPrefix(old.Thought, subject+"\n") && !slices.Equal(old.Files, c.Files) {
			continue
		}
		onBranch, err := ci.Repository.InHistory([]string{old.Commit})
		if err != nil {
			return nil, err
		}
		if onBranch[old.Commit] && old.Commit != c.Commit { // it is the same commit if a shallow clone hid its files
			ci.met[old.Seq] = true // so that git is asked once
		} else {
			link(&old)
		}
	}
	// A squash repeats the whole message, and a commit that is made anew keeps the subject.
	words := wordsOf(c.Thought)
	for i := range ci.offBranch {
		old := &ci.offBranch[i]
		isAlike := strings.Contains(words, old.words) || old.dropped && strings.HasPrefix(old.Thought, subject+"\n")
		if isAlike && !ci.met[old.Seq] && !entry.Superseded(&old.Entry) {
			link(&old.Entry)
		}
	}
	return links, err
}

// retractDropped retracts the dropped commits that still stand. It takes the latest first, since what that one replaced then stands again.
// One whose files the branch has changed since may have been squashed under another message. Its entry is then the only copy of the reason, and stays.
func (ci *commitImport) retractDropped(ctx context.Context) error {
	dropped := slices.DeleteFunc(ci.offBranch, func(old offBranch) bool { return !old.dropped || old.Standing.RetractedIn != 0 })
	slices.Reverse(dropped)
	return inBatches(ctx, ci.Importer, dropped, maxWatched, func(b *batch, was offBranch) error {
		if err := b.tx.Settle(); err != nil {
			return err
		}
		old, err := b.r.Entry(was.Seq)
		if err != nil || !entry.Recallable(&old) || !old.Standing.Stands() {
			return err
		}
		mayBeSquashed, err := ci.Repository.ChangedSince(old.Commit, old.Files)
		if err != nil || mayBeSquashed {
			return err
		}
		return b.tx.Append(&store.Entry{
			Envelope: store.Envelope{
				Kind: store.Commit, Appended: b.Now(), Project: old.Project, Session: old.Session,
				Outcome: store.Retracted, Links: []store.Link{{Type: store.LinkAbout, Target: old.UID}},
			},
			Body: store.Body{Thought: "Dropped: no branch or tag has that commit any more.", SessionName: commitSession, Author: "git", Client: "git"},
		})
	})
}
