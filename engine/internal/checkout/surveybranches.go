package checkout

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// merged marks the heads whose work is known to be in the history of the commit that was surveyed, and so in that of all later ones.
const merged = "merged"

// addHeads gives a verdict on each head. heads has the latest entry of each.
func (s *surveyor) addHeads(heads []store.Head) error {
	branches, err := s.repository.Branches()
	if err != nil {
		return err
	}
	var onTrunk, onTopic []store.Head
	for _, h := range heads {
		isDefault := func(b git.Branch) bool { return b.Default && b.Name == h.Branch }
		switch {
		case isOwn(s.at, h.Commit, h.Branch):
			s.addHead(h, Here, time.Time{}, "")
		case IsTrunk(h.Branch), slices.ContainsFunc(branches, isDefault):
			onTrunk = append(onTrunk, h)
		default:
			onTopic = append(onTopic, h)
		}
	}
	if err := s.addTrunks(onTrunk, branches); err != nil {
		return err
	}
	return s.addTopics(onTopic)
}

func (s *surveyor) addHead(h store.Head, reach Reach, until time.Time, mark string) {
	micros := int64(0)
	if !until.IsZero() {
		micros = until.UnixMicro()
	}
	s.add(keyHead+headID(h.Commit, h.Branch), string(reach), fmt.Sprint(micros), fmt.Sprint(s.places[h.Commit]), mark)
}

// addTrunks judges what was written on a main branch or a detached HEAD. It is here if it was written before this branch left that one.
func (s *surveyor) addTrunks(heads []store.Head, branches []git.Branch) error {
	if len(heads) == 0 {
		return nil
	}
	lacking, err := s.repository.Lacking(s.at.Commit)
	isLacking := map[string]bool{}
	for _, c := range lacking {
		isLacking[c.Hash] = true
	}
	forks := map[string]fork{}
	for _, h := range heads {
		f, known := forks[h.Branch]
		if !known {
			f = s.forkFrom(h.Branch, branches)
			forks[h.Branch] = f
		}
		switch {
		case isLacking[h.Commit]:
			s.addHead(h, Away, time.Time{}, "")
		case s.places[h.Commit] != 0 && h.Commit != f.commit:
			s.addHead(h, Here, time.Time{}, "")
		case h.Branch == "" && s.places[h.Commit] == 0 && h.Commit != "":
			s.addHead(h, Unknown, time.Time{}, "")
		default: // it was written at the fork, or on a commit that a rebase has replaced or this clone lacks
			s.addHead(h, Here, f.until, "")
		}
	}
	return err
}

// fork is where HEAD left a main branch. What was written on that up to until may have been meant for this one too.
type fork struct {
	commit string
	until  time.Time // zero for any time
}

func (s *surveyor) forkFrom(trunk string, branches []git.Branch) (f fork) {
	var tips []string
	for _, b := range branches {
		if b.Name == trunk {
			tips = append(tips, b.Tip)
		}
	}
	if tips == nil {
		return f
	}
	f.commit = s.repository.Base(tips)
	place := s.places[f.commit]
	if place == 0 {
		return f
	}
	// The branch began when it was made, or with its first commit if this clone got it later. If it has merged the main one since, it goes by that merge.
	forked, hasMovedOn := s.history[len(s.history)-place].Committed, slices.ContainsFunc(tips, func(tip string) bool { return s.places[tip] == 0 })
	var began []time.Time
	if created := s.repository.Created(); !created.Before(forked) {
		began = append(began, created)
	}
	for _, c := range s.history[:len(s.history)-place] {
		if slices.Contains(c.Parents, f.commit) {
			began = append(began, c.Committed)
		}
	}
	switch {
	case began != nil && hasMovedOn:
		f.until = slices.MinFunc(began, time.Time.Compare)
	case began != nil: // git's times are whole seconds, and nothing else has come of what was written in that one
		f.until = slices.MinFunc(began, time.Time.Compare).Add(time.Second)
	case hasMovedOn:
		f.until = forked
	}
	if !s.at.Moved.IsZero() && (f.until.IsZero() || s.at.Moved.Before(f.until)) {
		f.until = s.at.Moved
	}
	return f
}

// addTopics judges what was written on a branch for one piece of work. It is here if that work was merged, even by a squash or a rebase.
func (s *surveyor) addTopics(heads []store.Head) error {
	if len(heads) == 0 {
		return nil
	}
	shared, err := s.sharedHeads()
	if err != nil {
		return err
	}
	earlier := s.earlierSurveys()
	heads = slices.DeleteFunc(heads, func(h store.Head) bool {
		id := headID(h.Commit, h.Branch)
		// A head without a commit may get later entries, which are not merged.
		isMerged := h.Commit != "" && (shared[id] || slices.ContainsFunc(earlier, func(t table) bool { return slices.Contains(t.row(keyHead+id), merged) }))
		if isMerged {
			s.addHead(h, Here, time.Time{}, merged)
		}
		return isMerged
	})
	isMerged, err := s.workspace.Merged(heads)
	if err != nil {
		return err
	}
	for _, h := range heads {
		switch is, known := isMerged[h.Seq]; {
		case is:
			s.addHead(h, Here, time.Time{}, merged)
		case known:
			s.addHead(h, Away, time.Time{}, "")
		default:
			s.addHead(h, Unknown, time.Time{}, "")
		}
	}
	return nil
}

// earlierSurveys returns those of commits that HEAD was built on. They remember a squashed branch after git has forgotten it.
func (s *surveyor) earlierSurveys() (earlier []table) {
	for _, file := range s.surveys() {
		content, _ := os.ReadFile(file) // without it, git is asked
		if about := table(content).row(keyAbout); about != nil && s.places[about[0]] != 0 {
			earlier = append(earlier, content)
		}
	}
	return earlier
}

// sharedHeads returns the ids of the heads of the entries that HEAD has in its shared folder. Those came with their
// branch, which is how a clone knows of a teammate's that was squashed.
func (s *surveyor) sharedHeads() (map[string]bool, error) {
	ids := map[string]bool{}
	return ids, s.repository.EachLine(s.at.Commit, []string{project.SharedFolder + "/*.jsonl"}, func(line []byte) {
		var e struct{ Commit, Branch string }
		if json.Unmarshal(line, &e) == nil {
			ids[headID(e.Commit, e.Branch)] = true
		}
	})
}
