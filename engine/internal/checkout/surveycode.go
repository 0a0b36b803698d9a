package checkout

import (
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
)

// These bound a survey's time. Reading a commit's changes takes a few milliseconds, and finding what was written for one takes more.
const maxPatches, maxReverts = 5000, 50

// addChanges notes what has moved or gone in the commits since the project's first entry.
func (s *surveyor) addChanges(heads []store.Head) error {
	first, err := s.journal.FirstTime(s.project)
	if err != nil {
		return err
	}
	oldest := len(s.history) // the place of the first commit that anything was written on
	for _, h := range heads {
		if place := s.places[h.Commit]; place != 0 {
			oldest = min(oldest, place)
		}
	}
	events, hashes, since := map[string]event{}, []string{}, time.Now()
	for _, c := range s.history[:min(len(s.history), maxPatches)] {
		in := event{point{s.places[c.Hash], c.Committed}, c.Hash}
		if in.place > oldest || c.Committed.After(first) {
			events[c.Hash], hashes = in, append(hashes, c.Hash)
			since = earliest(since, c.Committed)
		}
	}
	if len(hashes) == 0 {
		return nil
	}
	// The commit at which a shallow clone is cut would be remembered as one without changes.
	patches, err := readPatches(s.repository, filepath.Join(s.folder(), "patches"), slices.DeleteFunc(hashes, s.repository.IsCut))
	if err != nil {
		return err
	}
	if err := s.addPaths(patches, events); err != nil {
		return err
	}
	if err := s.addNames(patches, events); err != nil {
		return err
	}
	return s.addReverts(events, since)
}

// addPaths notes the files, folders and declarations that have moved, and the files and folders that are gone.
func (s *surveyor) addPaths(patches map[string]*patch, events map[string]event) error {
	files, err := s.repository.Files(s.at.Commit)
	if err != nil {
		return err
	}
	has, hasName := map[string]bool{".": true}, map[string]bool{}
	for _, file := range files {
		hasName[path.Base(file)] = true
		for ; !has[file]; file = path.Dir(file) {
			has[file] = true
		}
	}
	folders := map[string]folderMove{}
	for hash, p := range patches {
		in := events[hash]
		for _, m := range p.Files {
			if m.To == "" && has[m.From] { // it came back
				continue
			}
			s.addMove(m.From, m.To, in)
			if name := path.Base(m.From); !hasName[name] && !has[name] { // a text often gives only that
				s.addMove(name, m.To, in)
			}
			for from, to := path.Dir(m.From), m.To; !has[from]; from = path.Dir(from) {
				if to != "" {
					to = path.Dir(to)
				}
				folders[from] = folders[from].with(to, in)
			}
		}
		for _, m := range p.Declarations {
			s.add(keyDeclared+m.Name.String(), in.String(), m.From, m.To)
			s.add(keyOrigin+m.To, m.From)
			s.add(keyLeft + m.From)
		}
	}
	for from, m := range folders {
		s.addMove(from, m.to, m.in)
	}
	return nil
}

func (s *surveyor) addMove(from, to string, in event) {
	s.add(keyPath+from, in.String(), to)
	if to != "" {
		s.add(keyOrigin+to, from)
	}
}

// folderMove is what became of a folder that HEAD lacks. It goes by the last commit that took files from it, and is gone if that moved none.
type folderMove struct {
	to string
	in event
}

func (m folderMove) with(to string, in event) folderMove {
	if in.place > m.in.place || in.place == m.in.place && to != "" && (m.to == "" || to < m.to) {
		return folderMove{to, in}
	}
	return m
}

// addNames notes the names that were removed, and that HEAD's code has nowhere.
func (s *surveyor) addNames(patches map[string]*patch, events map[string]event) error {
	gone := map[nameID]event{}
	for hash, p := range patches {
		for _, name := range p.Removed {
			if events[hash].place > gone[name].place {
				gone[name] = events[hash]
			}
		}
	}
	if len(gone) == 0 {
		return nil
	}
	err := s.repository.EachLine(s.at.Commit, codeFiles(), func(line []byte) {
		for word := range words(line) {
			delete(gone, foldedID(word))
		}
	})
	if err != nil {
		return err
	}
	for name, in := range gone {
		s.add(keyName+name.String(), in.String())
	}
	return nil
}

// addReverts notes the commits that were reverted, and the entries that were written for them. To revert a merge is to revert its branch.
func (s *surveyor) addReverts(events map[string]event, since time.Time) error {
	reverts, err := s.repository.Reverts(s.at.Commit, since)
	if err != nil {
		return err
	}
	var reverted []*git.Commit
	by := map[string]event{}
	for _, v := range reverts[:min(len(reverts), maxReverts)] {
		in, isRecent := events[v.By]
		if !isRecent || s.places[v.Of] == 0 || s.repository.IsCut(v.Of) {
			continue
		}
		commits := []*git.Commit{s.history[len(s.history)-s.places[v.Of]]}
		if len(commits[0].Parents) > 1 {
			if commits, err = s.repository.Range(commits[0].Parents[0] + ".." + v.Of); err != nil {
				return err
			}
		}
		for _, c := range commits {
			reverted, by[c.Hash] = append(reverted, c), in
			s.add(keyReverted+c.Hash, in.String())
		}
	}
	if reverted == nil {
		return nil
	}
	links, err := s.workspace.Behind(reverted)
	for _, link := range links {
		e, err := s.journal.Entry(link.Seq)
		if err != nil {
			return err
		}
		s.add(keyReverted+e.UID.String(), by[link.To.Hash].String())
	}
	return err
}
