package project

import (
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/store"
)

// Mix says that a project seems to hold two codebases. Earlier releases joined folders more readily.
type Mix struct {
	Project string
	Folder  string // of one of the two
	Reason  string
}

// Mixes returns a Mix for each project whose working copies show one, unless the user has merged those.
func Mixes(r *store.Reader) (mixes []Mix, err error) {
	projects, err := r.AllProjects()
	for _, p := range projects {
		k, copies, err := describe(r, p.ID)
		if err != nil {
			return nil, err
		}
		if mix, ok := mixAmong(k, slices.DeleteFunc(copies, func(w store.WorkingCopy) bool { return !isRepository(w) })); ok {
			mix.Project = p.Name
			mixes = append(mixes, mix)
		}
	}
	return mixes, err
}

func mixAmong(k keys, repositories []store.WorkingCopy) (Mix, bool) {
	if len(repositories) < 2 {
		return Mix{}, false
	}
	ownRemote := func(w store.WorkingCopy) bool { return w.Remote != "" && !IsPath(w.Remote) }
	joined := func(w store.WorkingCopy) bool { return slices.Contains(k.values(joinedKey), commonForm(w.Remote)) }
	wasMerged := len(k.values(formerKey)) > 0
	for _, w := range repositories {
		if _, ok := NoCache.onDisk(w); !ok {
			continue
		}
		for _, other := range repositories {
			switch {
			case other.ID == w.ID:
			case ownRemote(w) && ownRemote(other) && !NamedAlike(w.Remote, other.Remote) && (!joined(w) || !joined(other)):
				return Mix{Folder: w.Path, Reason: fmt.Sprintf("its working copies have the remotes %s and %s", w.Remote, other.Remote)}, true
			case w.Path == other.Path && w.Remote == "" && !wasMerged:
				return Mix{Folder: w.Path, Reason: "it also has the entries of an earlier repository at " + w.Path}, true
			}
		}
	}
	return Mix{}, false
}
