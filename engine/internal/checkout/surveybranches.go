package checkout

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// addHeads gives a verdict on each head, by one entry of each.
func (s *surveyor) addHeads(heads []store.Head) (err error) {
	if s.branches, err = s.repository.Branches(); err != nil {
		return err
	}
	s.created = s.repository.Created()
	renamed := s.repository.Renames()
	var onTrunk, onTopic []store.Head
	for _, h := range heads {
		isTrunk := h.Branch != "" && IsTrunk(h.Branch) || slices.ContainsFunc(s.branches, func(b git.Branch) bool { return b.Default && b.Name == h.Branch })
		isCurrent := h.Branch != "" && (h.Branch == s.at.Branch || renamed[h.Branch] == s.at.Branch && s.tipsOf(h.Branch) == nil)
		switch {
		case isOwn(s.at, h), isCurrent && (isTrunk || !h.Time.Before(s.created)):
			s.addHead(h, verdict{reach: Here})
		case isTrunk:
			onTrunk = append(onTrunk, h)
		default:
			onTopic = append(onTopic, h)
		}
	}
	if err := s.addTrunks(onTrunk); err != nil {
		return err
	}
	return s.addTopics(onTopic, renamed)
}

func (s *surveyor) addHead(h store.Head, v verdict) {
	v.place = s.places[h.Commit]
	s.add(keyHead+headID(h.Commit, h.Branch), v.values()...)
}

// tipsOf returns those of the branches with a name, local and remote.
func (s *surveyor) tipsOf(name string) (tips []string) {
	for _, b := range s.branches {
		if b.Name == name {
			tips = append(tips, b.Tip)
		}
	}
	return tips
}

// addTopics judges what was written on a detached HEAD, or on a branch for one piece of work. It is here if that work was merged, even by a squash or a rebase.
func (s *surveyor) addTopics(heads []store.Head, renamed map[string]string) error {
	if len(heads) == 0 {
		return nil
	}
	shared, err := s.sharedHeads()
	if err != nil {
		return err
	}
	earlier := s.earlierSurveys()
	var open, asked []store.Head
	for _, h := range heads {
		wasSettled := func(t table) bool { return verdictIn(t, h.Commit, h.Branch).settled }
		if h.Commit != "" && shared[headID(h.Commit, h.Branch)] || slices.ContainsFunc(earlier, wasSettled) {
			s.addHead(h, verdict{reach: Here, settled: true})
			continue
		}
		open, asked = append(open, h), append(asked, h)
		if name := renamed[h.Branch]; name != "" { // git may credit its commits to either name
			h.Seq, h.Branch = -h.Seq, name
			asked = append(asked, h)
		}
	}
	merged, err := s.workspace.Merged(asked, s.goneBranches(open))
	if err != nil {
		return err
	}
	for _, h := range open {
		v := verdict{reach: Unknown}
		if is, known := merged[h.Seq]; is || merged[-h.Seq] {
			// A branch that still ends at the commit may yet get the work that its entries were for.
			v = verdict{reach: Here, settled: h.Commit != "" && !slices.Contains(s.tipsOf(h.Branch), h.Commit)}
		} else if known {
			v.reach = Away
		}
		if h.Branch == s.at.Branch && h.Branch != "" { // it is of an earlier branch of this name
			v.until, v.later = s.created, Here
		}
		s.addHead(h, v)
	}
	return nil
}

// goneBranches returns those of the heads' branches that no longer exist, each with the tip that it was last surveyed at.
// Git forgets a branch together with its worktree, but keeps the commits for some weeks.
func (s *surveyor) goneBranches(heads []store.Head) (gone []git.Branch) {
	seen := map[string]bool{"": true}
	for _, h := range heads {
		if seen[h.Branch] {
			continue
		}
		seen[h.Branch] = true
		if tip := surveyedIn(s.file(h.Branch)); tip != "" && s.tipsOf(h.Branch) == nil {
			gone = append(gone, git.Branch{Name: h.Branch, Tip: tip})
		}
	}
	return gone
}

// earlierSurveys returns those of commits that HEAD was built on. They remember a squashed branch after git has forgotten it.
func (s *surveyor) earlierSurveys() (earlier []table) {
	for _, file := range s.surveys() {
		if s.places[surveyedIn(file)] != 0 {
			content, _ := os.ReadFile(file) // without it, git is asked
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
