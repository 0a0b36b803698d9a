package project

import (
	"context"
	"fmt"

	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// Registered is a place that the journal has a project for.
type Registered struct {
	Found
	// ApartFrom is the name of a project that the place could be taken for, if this call has made it a project of its own.
	ApartFrom string
}

// Settle records the new remotes that f is unsettled by, and looks again.
func Settle(tx *store.Tx, p Place, f Found) (Registered, error) {
	out := Registered{Found: f}
	for out.Unsettled() {
		changed := out.changed[0]
		left, err := recordChange(tx, changed.was, changed.now)
		if err != nil {
			return out, err
		}
		if changed.now.Root == p.Root {
			out.ApartFrom = left
		}
		out.Found, err = Look(tx.Reader, p)
		if err != nil {
			return out, err
		}
	}
	return out, nil
}

// SettleIfNeeded is Settle for a caller that only reads, in transactions of its own. It returns a note if the place has left its project.
func SettleIfNeeded(ctx context.Context, view func(context.Context, func(*store.Reader) error) error,
	update func(context.Context, func(*store.Tx) error) error, p Place,
) (note string, err error) {
	if p.Top == "" {
		return "", nil
	}
	var found Found
	err = view(ctx, func(r *store.Reader) (err error) {
		found, err = Look(r, p)
		return err
	})
	if err != nil || !found.Unsettled() {
		return "", err
	}
	err = update(ctx, func(tx *store.Tx) error {
		found, err := Look(tx.Reader, p)
		if err != nil {
			return err
		}
		settled, err := Settle(tx, p, found)
		if settled.ApartFrom != "" {
			note = ApartNote(settled.Name, settled.ApartFrom)
		}
		return err
	})
	return note, err
}

// Register returns the project at a place, which it creates if there is none, and records the place as one of its working copies.
// f is what Look has found in this transaction. If nothing is new, it writes nothing.
func Register(tx *store.Tx, p Place, f Found) (Registered, error) {
	out, err := Settle(tx, p, f)
	if err != nil {
		return out, err
	}
	if out.ID.IsZero() {
		namesake, err := tx.ProjectNamed(p.Name)
		if err != nil {
			return out, err
		}
		out.ApartFrom = namesake.Name
		out.Project, err = add(tx, store.NewID(), p.Names())
		if err != nil {
			return out, err
		}
	}
	was, now := out.Copy, out.Copy
	p = p.knownAs(was)
	now.Path, now.Mark = p.pathAndMark()
	if now.Path == "" || !was.ID.IsZero() && p.Root != "" && p.Mark == "" && !disk.Exists(p.Root) { // a folder that is gone says nothing new
		return out, nil
	}
	now.Project, now.Start, now.Born, now.Remote = out.ID, p.Start, p.born, p.Remote
	if now == was {
		return out, nil
	}
	if was.ID.IsZero() {
		now.ID = store.NewID()
	}
	out.Copy = now
	return out, saveCopy(tx, now, p)
}

// Ensure is Look and Register.
func Ensure(tx *store.Tx, p Place) (Registered, error) {
	found, err := Look(tx.Reader, p)
	if err != nil {
		return Registered{}, err
	}
	return Register(tx, p, found)
}

// saveCopy records w, and lets the remote of p lead to its project.
func saveCopy(tx *store.Tx, w store.WorkingCopy, p Place) error {
	if err := tx.SaveWorkingCopy(w); err != nil || p.Remote == "" {
		return err
	}
	if w.Detached { // other clones must not follow it
		if other, err := withRemote(tx.Reader, w.Project, p.Remote); err != nil || !other.ID.IsZero() {
			return err
		}
	}
	keys := []string{remoteKey + p.Remote}
	if p.Mirror != "" {
		keys = append(keys, mirrorKey+p.Mirror)
	}
	return tx.AddProjectKeys(w.Project, keys...)
}

// add creates a project with a name that is free.
func add(tx *store.Tx, id store.ID, names []string) (store.Project, error) {
	name, err := freeName(tx.Reader, names)
	if err != nil {
		return store.Project{}, err
	}
	p := store.Project{ID: id, Name: name}
	return p, tx.AddProject(p)
}

// freeName returns the first of the names that no project has, or else a numbered one.
func freeName(r *store.Reader, names []string) (string, error) {
	for i := 0; ; i++ {
		name := fmt.Sprint(names[0], "-", i+1)
		if i < len(names) {
			name = names[i]
		}
		taken, err := r.ProjectNamed(name)
		if err != nil || taken.ID.IsZero() {
			return name, err
		}
	}
}
