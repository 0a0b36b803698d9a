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
	Basis  Basis
}

// Basis says what a project without a remote on the network is: one of the words below, which a commit may follow after a space.
type Basis string

// The kinds of Basis.
const (
	OfName       Basis = "name"       // it is known only by its name
	OfFolder     Basis = "folder"     // it is a folder outside any repository
	OfRepository Basis = "repository" // or it may be one, as a path that was given over HTTP
	ofClone      Basis = "clone"      // it is a repository whose remote is a folder
)

// With adds a commit of the repository.
func (b Basis) With(commit string) Basis { return Basis(strings.TrimSpace(string(b) + " " + commit)) }

func (b Basis) isOfRepository() bool { return b != "" && b != OfName && b != OfFolder }

func (b Basis) commit() string {
	_, commit, _ := strings.Cut(string(b), " ")
	return commit
}

// A common commit does not make two repositories one, since all that is made from a template has one.
// But a remote that is a folder means nothing elsewhere, so if either is such a clone, the commit must do.

func (b Basis) isClone() bool { return strings.HasPrefix(string(b), string(ofClone)+" ") }

// isRepositoryOf reports whether b describes the same repository as other.
func (b Basis) isRepositoryOf(other Basis) bool {
	return (b.isClone() || other.isClone()) && b.commit() != "" && b.commit() == other.commit()
}

// isRepositoryOf reports whether the repository p is the one that b describes.
func (p Place) isRepositoryOf(b Basis) bool {
	return (IsPath(p.Remote) || p.Remote == "" && b.isClone()) && p.hasCommit(b.commit())
}

func (k keys) bases() (bases []Basis) {
	for _, value := range k.values(originKey) {
		bases = append(bases, Basis(value))
	}
	return bases
}

// OriginOf describes a project for other journals. Basis is "" if the project has a remote, or is known only by its name. It may run git.
func OriginOf(ctx context.Context, r *store.Reader, id store.ID) (o Origin, err error) {
	o.Remote, err = Remote(r, id)
	if err != nil || o.Remote != "" {
		return o, err
	}
	k, err := keysOf(r, id)
	if err != nil {
		return o, err
	}
	o.Basis = cmp.Or(slices.DeleteFunc(k.bases(), func(b Basis) bool { return b == OfName })...)
	copies, err := r.WorkingCopiesOf(id)
	for _, w := range copies {
		p, ok := NoCache.onDisk(w)
		switch {
		case ok && p.Remote != "":
			return Origin{Basis: ofClone.With(firstCommit(ctx, p))}, nil
		case ok:
			o.Basis = OfRepository.With(firstCommit(ctx, p))
		case o.Basis.isOfRepository():
		case mayBeRepository(w):
			o.Basis = OfRepository
		default:
			o.Basis = OfFolder
		}
	}
	return o, err
}

// firstCommit gives HEAD if there is no git.
func firstCommit(ctx context.Context, p Place) string {
	repository, err := p.Repository(ctx)
	if err != nil {
		return p.Commit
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
		known, err = withRemote(r, store.ID{}, o.Remote)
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
	return remote == "" || len(k.networkRemotes()) == 0 || anyAlike(k.values(remoteKey, mirrorKey, joinedKey), remote)
}

// isSame reports whether the project id, which has the name of o, is the same thing.
func isSame(r *store.Reader, o Origin, id store.ID, trustName bool) (bool, error) {
	k, err := keysOf(r, id)
	if err != nil {
		return false, err
	}
	copies, err := r.WorkingCopiesOf(id)
	bases, hasRemote := k.bases(), len(k.networkRemotes()) > 0
	switch {
	case err != nil:
		return false, err
	case len(copies) == 0 && len(bases) == 0 && !hasRemote: // someone has named it here, and it is nothing else yet
		return true, nil
	case o.Remote != "":
		return false, nil
	case o.Basis == OfName && trustName:
		namesakes, err := Called(r, o.Name)
		return len(namesakes) == 1, err
	case hasRemote:
		return false, nil
	case !o.Basis.isOfRepository():
		return !slices.ContainsFunc(copies, mayBeRepository) && !slices.ContainsFunc(bases, Basis.isOfRepository), nil
	}
	return slices.ContainsFunc(bases, o.Basis.isRepositoryOf) || slices.ContainsFunc(copies, func(w store.WorkingCopy) bool {
		p, ok := NoCache.onDisk(w)
		return ok && p.isRepositoryOf(o.Basis)
	}), nil
}

func mayBeRepository(w store.WorkingCopy) bool { return isRepository(w) || !isOnThisMachine(w) }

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
	if !taken.ID.IsZero() { // a working copy elsewhere has got a remote of its own, and what it wrote before must not go to new clones of the old one
		before, err := Remote(tx.Reader, taken.ID)
		if err == nil {
			err = dropRemote(tx, taken.ID, before)
		}
		if err != nil {
			return taken, err
		}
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
		return gainRemote(tx, id, o.Remote)
	case len(copies) == 0 && len(k.bases()) == 0:
		return tx.AddProjectKeys(id, originKey+string(o.Basis))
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
