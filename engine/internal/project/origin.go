package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store"
)

// Origin is a project as another journal describes it.
type Origin struct {
	store.Project
	Remote string // on the network, or ""
	// Basis says what the project is, if it has no Remote: a commit of its repository, or one of the words below.
	Basis string
}

// The values of Origin.Basis that are no commit.
const (
	OfName       = "name"       // it is known only by its name
	OfFolder     = "folder"     // it is a folder outside any repository
	OfRepository = "repository" // it is a repository of which no commit is known
)

func isOfRepository(basis string) bool { return basis != OfName && basis != OfFolder }

// OriginOf describes a project for other journals. Basis is "" if the project has a remote, or is known only by its name. It may run git.
func OriginOf(ctx context.Context, r *store.Reader, id store.ID) (o Origin, err error) {
	o.Remote, err = Remote(r, id)
	if err != nil || o.Remote != "" {
		return o, err
	}
	k, copies, err := describe(r, id)
	o.Basis = strings.TrimPrefix(cmp.Or(k.values(originKey)...), OfName)
	for _, w := range copies {
		p, ok := onDisk(w)
		switch {
		case ok && p.Commit != "":
			o.Basis = cmp.Or(firstCommit(ctx, p), p.Commit)
			return o, nil
		case isRepository(w) && !commitHash().MatchString(o.Basis):
			o.Basis = OfRepository
		case o.Basis == "":
			o.Basis = OfFolder
		}
	}
	return o, err
}

// firstCommit is "" without git.
func firstCommit(ctx context.Context, p Place) string {
	repository, err := p.Repository(ctx)
	if err != nil {
		return ""
	}
	return repository.FirstCommit()
}

// Match returns this journal's project that is the same as o, or the zero Project. It goes by the id, then by the remote,
// and then by the name, if nothing tells the two apart. trustName says that a bare name may also stand for a repository.
func Match(r *store.Reader, o Origin, trustName bool) (store.Project, error) {
	known, err := r.Project(o.ID)
	if err != nil {
		return known, err
	}
	if !known.ID.IsZero() {
		k, err := keysOf(r, known.ID)
		if err != nil || k.fit(o.Remote) {
			return known, err
		}
	}
	if o.Remote != "" {
		known, err = withKey(r, remoteKey+o.Remote)
		if err == nil && known.ID.IsZero() {
			known, err = withRemote(r, store.ID{}, commonForm(o.Remote))
		}
		if err != nil || !known.ID.IsZero() {
			return known, err
		}
	}
	known, err = named(r, o.Name)
	if err != nil || known.ID.IsZero() {
		return store.Project{}, err
	}
	if same, err := isSame(r, o, known.ID, trustName); err != nil || !same {
		return store.Project{}, err
	}
	return known, nil
}

// fit reports whether a project that has another journal's id, and this remote there, is still the same codebase here.
// Two clones of a starter are one project in both journals, until they get remotes of their own.
func (k keys) fit(remote string) bool {
	own := k.networkRemotes()
	if remote == "" || len(own) == 0 {
		return true
	}
	if slices.ContainsFunc(k.values(remoteKey, mirrorKey, movedKey, joinedKey), func(known string) bool { return commonForm(known) == commonForm(remote) }) {
		return true
	}
	return len(k.values(movedKey)) == 0 && NamedAlike(own[0], remote)
}

// isSame reports whether the project id, which has the name of o, is the same thing.
func isSame(r *store.Reader, o Origin, id store.ID, trustName bool) (bool, error) {
	k, copies, err := describe(r, id)
	if err != nil {
		return false, err
	}
	bases, hasRemote := k.values(originKey), len(k.networkRemotes()) > 0
	switch {
	case len(copies) == 0 && len(bases) == 0 && !hasRemote: // someone has named it here, and it is nothing else yet
		return true, nil
	case o.Remote != "":
		return false, nil
	case o.Basis == OfName && trustName:
		namesakes, err := Called(r, o.Name)
		return len(namesakes) == 1, err
	case hasRemote:
		return false, nil
	case !isOfRepository(o.Basis):
		return !slices.ContainsFunc(copies, isRepository) && !slices.ContainsFunc(bases, isOfRepository), nil
	case o.Basis != OfRepository && slices.Contains(bases, o.Basis):
		return true, nil
	}
	return slices.ContainsFunc(copies, func(w store.WorkingCopy) bool {
		p, ok := onDisk(w)
		return ok && p.HasCommit(o.Basis)
	}), nil
}

// Called returns the projects that people would call by a name: the one that has it, and those with a folder of that name.
func Called(r *store.Reader, name string) (ids []store.ID, err error) {
	known, err := named(r, name)
	if err != nil {
		return nil, err
	}
	if !known.ID.IsZero() {
		ids = append(ids, known.ID)
	}
	copies, err := r.AllWorkingCopies()
	for _, w := range copies {
		if isOnThisMachine(w) && strings.EqualFold(filepath.Base(w.Path), name) && !slices.Contains(ids, w.Project) {
			ids = append(ids, w.Project)
		}
	}
	return ids, err
}

// IsRepository reports whether a project has a repository on this machine.
func IsRepository(r *store.Reader, id store.ID) (bool, error) {
	copies, err := r.WorkingCopiesOf(id)
	return slices.ContainsFunc(copies, isRepository), err
}

// Adopt creates a project for o, which Match has not found. It keeps o's id unless another project has that.
// With trustName, the first folder of its name may take over a project that is nothing but a name.
func Adopt(tx *store.Tx, o Origin, trustName bool) (store.Project, error) {
	taken, err := tx.Project(o.ID)
	if err != nil {
		return taken, err
	}
	id, err := tx.MergedInto(o.ID)
	if err != nil {
		return taken, err
	}
	if id.IsZero() || !taken.ID.IsZero() {
		id = store.NewID()
	}
	p, err := add(tx, id, []string{o.Name})
	if err != nil || o.Remote == "" && o.Basis == OfName && trustName {
		return p, err
	}
	return p, Learn(tx, p.ID, o)
}

// Learn gives a project that is the same as o what it does not yet know of o, so that no unrelated namesake can join it later.
func Learn(tx *store.Tx, id store.ID, o Origin) error {
	k, copies, err := describe(tx.Reader, id)
	switch {
	case err != nil || len(k.networkRemotes()) > 0:
		return err
	case o.Remote != "":
		return tx.AddProjectKeys(id, remoteKey+o.Remote)
	case len(copies) == 0 && len(k.values(originKey)) == 0:
		return tx.AddProjectKeys(id, originKey+o.Basis)
	}
	return nil
}

// Pair records that another journal knows a project by the id theirs, so that a rename does not part the two.
// It does nothing if that id is a project's already.
func Pair(tx *store.Tx, theirs, ours store.ID) error {
	taken, err := tx.Project(theirs)
	if err != nil || theirs.IsZero() || !taken.ID.IsZero() {
		return err
	}
	theirs, err = tx.MergedInto(theirs)
	if err != nil || theirs == ours {
		return err
	}
	return tx.MergeProject(theirs, ours)
}

// MayBe reports whether the project of a folder is o, which was written into a sync's folder there.
// It is not if that folder was copied from an unrelated repository, such as a template. A fork is no such copy.
func (p Place) MayBe(o Origin) bool {
	switch {
	case o.Remote != "":
		return p.IsNamedLike(o.Remote)
	case p.Top == "":
		return !isOfRepository(o.Basis) && strings.EqualFold(p.Name, o.Name)
	}
	return (p.Remote == "" || IsPath(p.Remote)) && strings.EqualFold(p.Name, o.Name) && p.HasCommit(o.Basis)
}
