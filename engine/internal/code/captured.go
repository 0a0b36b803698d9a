package code

import (
	"cmp"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/store"
)

// Captured is a turn that changed a file, or the message of a commit that did.
type Captured struct {
	Seq int64
	// In is the commit that has the change. It is nil if the entry only names the file.
	In *git.Commit
}

// messagesOf returns the entries that hold the messages of the commits which some revisions name, by hash.
// They are found by their text, since a rebase changes the hash.
func (w *Workspace) messagesOf(repository *git.Repository, revisions []string) (map[string]int64, error) {
	has, err := w.journal.HasCaptured(store.Commit)
	if !has || len(revisions) == 0 {
		return nil, err
	}
	seqs := map[string]int64{}
	return seqs, repository.Messages(append([]string{"--no-walk"}, revisions...), func(m git.Message) error {
		if !m.HasBody() {
			return nil
		}
		redacted, _ := redact.Text(m.Text)
		for _, text := range slices.Compact([]string{redacted, m.Text}) {
			f := store.Filter{Projects: w.entries.Projects, Kinds: []store.Kind{store.Commit}, Digest: store.Digest(text), Newest: true, Limit: 1}
			sameSecond := f
			sameSecond.Since, sameSecond.Until = m.Authored, m.Authored.Add(time.Second)
			for _, f := range []store.Filter{sameSecond, f} {
				found, err := w.journal.Seqs(f)
				if len(found) > 0 {
					seqs[m.Hash] = found[0]
				}
				if len(found) > 0 || err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// takeCaptured moves the turns and commits that changed the file from c.Mentions to c.Turns and c.Messages.
// One that only speaks of the file is dropped.
func (c *Clues) takeCaptured() (turns []store.Mention) {
	var others []store.Mention
	slices.SortFunc(c.Mentions, func(a, b store.Mention) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Seq, a.Seq)) })
	for _, m := range c.Mentions {
		switch {
		case !isCaptured(m):
			others = append(others, m)
		case m.InText, IsAbove(m.Path, c.Path):
		case m.Kind == store.Turn:
			turns, c.Turns = append(turns, m), append(c.Turns, Captured{Seq: m.Seq})
		default:
			c.Messages = append(c.Messages, Captured{Seq: m.Seq})
		}
	}
	c.Mentions, c.Turns, c.Messages = others, slices.Compact(c.Turns), slices.Compact(c.Messages)
	return turns
}

// linkCaptured narrows c.Messages to those of c.Commits and, for some lines, c.Turns to those that led to these.
// turns is those that changed the file, the latest first.
func (l *linker) linkCaptured(c *Clues, turns []store.Mention) error {
	committed := slices.DeleteFunc(slices.Clone(c.Commits), func(c *git.Commit) bool { return !IsCommitted(c) })
	messages, err := l.messagesOf(l.git, hashes(committed))
	c.Messages = nil
	for _, commit := range committed {
		if messages[commit.Hash] != 0 {
			c.Messages = append(c.Messages, Captured{messages[commit.Hash], commit})
		}
	}
	if err != nil || c.From == 0 || len(turns) == 0 {
		return err
	}
	edits, err := l.edits(c.Path)
	var linked []Captured
	for _, commit := range c.Commits {
		var since time.Time // when the file was last committed before it
		for _, edit := range edits {
			if edit.Commit != commit.Hash && edit.Authored.Before(commit.Authored) && edit.Authored.After(since) {
				since = edit.Authored
			}
		}
		found, err := l.turnsBehind(commit, since, turns)
		if err != nil {
			return err
		}
		linked = append(linked, found...)
	}
	c.Turns = linked
	return err
}

// dateTurns gives each turn the time when it began, since an agent often commits before its turn ends.
func (l *linker) dateTurns(heads []store.Head) error {
	for i, h := range heads {
		if h.Kind != store.Turn {
			continue
		}
		e, err := l.journal.Entry(h.Seq)
		if err != nil {
			return err
		}
		heads[i].Time = cmp.Or(e.Began, h.Time)
	}
	return nil
}

const (
	// longestTurn bounds how long a turn may go on after it has made a commit.
	longestTurn = 6 * time.Hour
	// maxTurns bounds the turns that are linked to one commit.
	maxTurns = 20
)

// turnsBehind returns the turns during which a commit was made, and those that began between since and then.
// It goes by the author's time, which a rebase keeps.
func (l *linker) turnsBehind(commit *git.Commit, since time.Time, turns []store.Mention) (found []Captured, err error) {
	made := commit.Authored.Add(time.Second) // git drops the fraction
	for _, m := range turns {
		if m.Time.Before(since) || len(found) == maxTurns {
			break
		}
		if m.Time.After(made.Add(longestTurn)) {
			continue
		}
		e, err := l.journal.Entry(m.Seq)
		if err != nil {
			return nil, err
		}
		began := cmp.Or(e.Began, m.Time)
		if began.Before(made) && (!began.Before(since) || !m.Time.Before(commit.Authored)) {
			found = append(found, Captured{m.Seq, commit})
		}
	}
	return found, nil
}
