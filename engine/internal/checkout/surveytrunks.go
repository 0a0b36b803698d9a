package checkout

import (
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
)

// addTrunks judges what was written on a main branch. It is here if it was written before this branch left that one.
func (s *surveyor) addTrunks(heads []store.Head) error {
	if len(heads) == 0 {
		return nil
	}
	lacking, err := s.repository.Lacking(s.at.Commit)
	isLacking := map[string]*git.Commit{}
	for _, c := range lacking {
		isLacking[c.Hash] = c
	}
	forks := map[string]fork{}
	for _, h := range heads {
		f, known := forks[h.Branch]
		if !known {
			f = s.forkFrom(h.Branch, isLacking)
			forks[h.Branch] = f
		}
		switch {
		case isLacking[h.Commit] != nil:
			s.addHead(h, verdict{reach: Away})
		case s.places[h.Commit] != 0 && h.Commit != f.commit:
			s.addHead(h, verdict{reach: Here})
		case h.Commit == f.commit && f.wasPassed(h.Time):
			s.addHead(h, verdict{reach: Unknown})
		default: // it was written at the fork, or on a commit that a rebase has replaced or this clone lacks
			s.addHead(h, verdict{reach: Here, until: f.until(s.at.Moved), later: Away})
		}
	}
	return err
}

// fork is where HEAD left a main branch. Its times are zero if there is no such event, or git does not remember it.
type fork struct {
	commit string
	// began is when this branch was made, or got its first commit if that was earlier. If it has merged the main one since, it is the time of that merge.
	began time.Time
	// movedOn is when the main branch got its next commit.
	movedOn time.Time
}

// wasPassed reports whether the main branch moved on after something was written at the fork, and only then this one began, as for a release.
// Git cannot tell whether that was about the fork's commit or the next.
func (f fork) wasPassed(written time.Time) bool {
	return !f.movedOn.Before(written.Truncate(time.Second)) && (f.began.IsZero() || f.movedOn.Before(f.began))
}

// until returns the time up to which what was written on the main branch may have been meant for this one too, or zero for any time.
// moved is when this one last changed.
func (f fork) until(moved time.Time) time.Time {
	switch {
	case f.began.IsZero():
		return earliest(f.movedOn, moved)
	case f.movedOn.IsZero(): // git's times are whole seconds, and nothing else has come of what was written in that one
		return earliest(f.began.Add(time.Second), moved)
	}
	return earliest(f.began, moved)
}

// earliest passes over a zero time.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// forkFrom takes the name of a main branch, and the commits that HEAD lacks.
func (s *surveyor) forkFrom(trunk string, lacking map[string]*git.Commit) (f fork) {
	tips := s.tipsOf(trunk)
	if tips == nil {
		return f
	}
	f.commit = s.repository.Base(tips)
	place := s.places[f.commit]
	if place == 0 {
		return f
	}
	since := s.history[:len(s.history)-place]
	if !s.created.Before(s.history[len(since)].Committed) {
		f.began = s.created
	}
	for _, c := range since {
		if slices.Contains(c.Parents, f.commit) {
			f.began = earliest(f.began, c.Committed)
		}
	}
	if i := slices.IndexFunc(s.branches, func(b git.Branch) bool { return b.Name == trunk && b.Local }); i >= 0 {
		tips = []string{s.branches[i].Tip} // what was only fetched did not come of anything that was written here
	}
	for _, tip := range tips {
		for c := lacking[tip]; c != nil && len(c.Parents) > 0; c = lacking[c.Parents[0]] {
			if lacking[c.Parents[0]] == nil {
				f.movedOn = earliest(f.movedOn, c.Committed)
			}
		}
	}
	return f
}
