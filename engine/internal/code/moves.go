package code

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/store"
)

// Moves knows where code has gone, without asking git.
type Moves interface {
	// Origins returns the paths from which code has come to a file or a folder.
	Origins(path string) []string
	// HasMoved reports whether any code has left a path.
	HasMoved(path string) bool
	// Now returns where the code is that an entry names by a path.
	Now(e *store.Entry, path string) []string
}

// maxFollowed bounds the entries that are read to follow code to one file. The latest come first.
const maxFollowed = 60

// followMoves takes from the mentions of a file those whose code has left it, and adds those whose code has come to it.
func (w *Workspace) followMoves(file string, own []store.Mention) (all []store.Mention, err error) {
	var doubted []store.Mention
	isOwn := map[int64]bool{}
	for _, m := range own {
		if !isCaptured(m) && w.Moves.HasMoved(m.Path) {
			doubted = append(doubted, m)
		} else {
			all = append(all, m)
		}
		isOwn[m.Seq] = true
	}
	for _, origin := range w.Moves.Origins(file) {
		found, err := w.mentionsByName(origin, nil)
		if err != nil {
			return nil, err
		}
		doubted = append(doubted, slices.DeleteFunc(found, func(m store.Mention) bool { return isOwn[m.Seq] || isCaptured(m) || !w.Moves.HasMoved(m.Path) })...)
	}
	slices.SortStableFunc(doubted, func(a, b store.Mention) int { return cmp.Compare(b.Seq, a.Seq) })
	doubted = slices.Compact(doubted)
	for i, m := range doubted {
		bears := isOwn[m.Seq]
		if i < maxFollowed {
			e, err := w.journal.Entry(m.Seq)
			if err != nil {
				return nil, err
			}
			now := w.Moves.Now(&e, m.Path)
			// Whoever asks about a name that no file has any more wants to know what was said of it.
			bears = overlap(now, []string{file}) || overlap([]string{file}, now) || bears && !exists(w.Place.Top, file)
		}
		if bears {
			all = append(all, m)
		}
	}
	return all, nil
}

func isCaptured(m store.Mention) bool { return m.Kind == store.Turn || m.Kind == store.Commit }
