package recall

import (
	"errors"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

var commitHash = lazy.Regexp(`^[0-9a-fA-F]{7,64}$`)

// onCode returns the entries within f for a query that is only a commit's hash or a path, and nothing for any other.
func (r *Reader) onCode(q Query, f store.Filter) (found []*store.Entry, err error) {
	text := q.Text
	first, rest, _ := strings.Cut(text, " ")
	if strings.EqualFold(first, "why") {
		text = rest
	}
	text = strings.Trim(text, "`\"'? ")
	isHash := commitHash().MatchString(text)
	if !isHash && (strings.ContainsAny(text, " \n") || len((&store.Body{Thought: text}).PathsInText()) != 1) {
		return nil, nil
	}
	w := r.workspace(q, f)
	if isHash {
		return r.onCommit(w, strings.ToLower(text), f, q.Limit)
	}
	clues, err := w.Clues(text)
	if errors.Is(err, problem.ErrNotFound) || errors.Is(err, problem.ErrInvalid) { // its words may still match
		return nil, nil
	} else if err == nil {
		found, _, err = r.behind(&Subject{Clues: clues}, f, q.Limit)
	}
	return found, err
}

// onCommit returns the thoughts that led to a commit, and then those that were written while it was checked out.
func (r *Reader) onCommit(w *code.Workspace, hash string, f store.Filter, limit int) (found []*store.Entry, err error) {
	ledTo, _ := w.InRange(hash, code.Afterwards) // it need not be a commit of this repository, and there need not be one
	checkedOut, err := r.Journal.OnCommit(hash)
	if err != nil {
		return nil, err
	}
	for _, group := range []struct {
		seqs  []int64
		words string
	}{{ledTo, "it was written for that commit."}, {checkedOut, "it was written while that commit was checked out."}} {
		unlisted := slices.DeleteFunc(group.seqs, func(seq int64) bool { return r.links[seq].FoundBy != "" })
		latest, _, err := r.latestBeside(nil, scope.Among(f, unlisted), limit)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(latest, func(a, b *store.Entry) int { return firstIf(a.IsDecision(), b.IsDecision()) })
		for _, e := range latest {
			words := group.words
			if e.Kind == store.Commit {
				words = "it is that commit's message."
			}
			found, r.links[e.Seq] = append(found, e), Link{byCommit, "Linked by commit: " + words}
		}
	}
	return found, nil
}
