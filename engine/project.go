package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// Projects returns the projects that c may see, the most recently active first.
func (e *Engine) Projects(ctx context.Context, c Caller) ([]Project, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) ([]Project, error) {
		private, privateErr := s.Journal.PrivateProjects()
		projects, err := s.Journal.Projects(s.Scope.Visible())
		for i := range projects {
			projects[i].Private = slices.Contains(private, projects[i].ID)
		}
		return projects, cmp.Or(err, privateErr)
	})
}

// ProjectNames returns the names of the Projects, without the cost of counting what they hold.
func (e *Engine) ProjectNames(ctx context.Context, c Caller) ([]string, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) ([]string, error) { return s.Journal.ProjectNames(s.Scope.Visible()) })
}

// SharedFolder is where a team usually keeps its journal within a repository.
const SharedFolder = project.SharedFolder

// ProjectFolder returns the top of the working copy that holds dir, or else dir. It returns "" for a folder that is no project, such as the user's home.
func ProjectFolder(dir string) string { return project.NoCache.Locate(dir).Folder() }

// CurrentProject returns the name of the project that c is in. It need not have entries yet.
func (e *Engine) CurrentProject(ctx context.Context, c Caller) (name string, err error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (string, error) { return cmp.Or(s.Scope.Here.Name, s.Scope.Location.Name), nil })
}

// ProjectDoubts is where the journal may have the bounds of its projects wrong.
type ProjectDoubts struct {
	// Left is the name of the project that the caller's was a part of until it got another remote, or "".
	Left  string
	Mixes []project.Mix
}

// ProjectDoubts reads the working copies of every project.
func (e *Engine) ProjectDoubts(ctx context.Context, c Caller) (ProjectDoubts, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (d ProjectDoubts, err error) {
		left, err := project.Left(s.Journal, s.Scope.Here.ID)
		if err != nil {
			return d, err
		}
		d.Left = left.Name
		d.Mixes, err = project.Mixes(s.Journal)
		return d, err
	})
}

// RenameProject gives the project with this name or path another name. The old name still leads to it, until another project takes that.
func (e *Engine) RenameProject(ctx context.Context, c Caller, old, name string) error {
	in := input.New(e.redactor())
	in.Name("the new name", &name)
	return e.changeProjects(ctx, c, in, func(w *write.Writer) error {
		p, err := w.Scope.Project(w.Tx.Reader, old)
		if err != nil {
			return err
		}
		return project.Rename(w.Tx, p, name)
	})
}

// SetPrivate keeps the project with this name or path out of other projects' answers, and out of every sync and export that does not name it.
// With false, it ends that. The project may be a folder that has no entries yet. It returns the project's name.
func (e *Engine) SetPrivate(ctx context.Context, c Caller, named string, private bool) (name string, err error) {
	at := e.host().Locate(named)
	err = e.changeProjects(ctx, c, input.New(nil), func(w *write.Writer) error {
		p, err := projectOrFolder(w, named, at)
		if err != nil {
			return err
		}
		name = p.Name
		return w.Tx.SetPrivate(p.ID, private)
	})
	return name, err
}

// projectOrFolder returns the project with a name or path. If that is a folder at a place which has none yet, it makes one.
func projectOrFolder(w *write.Writer, named string, at project.Place) (store.Project, error) {
	p, err := w.Scope.Project(w.Tx.Reader, named)
	if errors.Is(err, ErrNotFound) && disk.Exists(at.Folder()) {
		registered, err := project.Ensure(w.Tx, at)
		return registered.Project, err
	}
	return p, err
}

// Merged is what MergeProjects did.
type Merged struct {
	From, Into string
	Tokens     []string // the names of those that were limited to one of the two projects, and now reach both
}

// MergeProjects gives the project into all that from has. Each is a name or a path, and from may be a folder that has no entries yet.
// Envelopes keep their bytes, so checkpoints still verify.
func (e *Engine) MergeProjects(ctx context.Context, c Caller, from, into string) (merged Merged, err error) {
	at := e.host().Locate(from)
	err = e.journal.WithEraseLock(ctx, func() error {
		if pending, err := erase.Pending(e.dir); pending || err != nil {
			return cmp.Or(err, errors.New("an erasure was cut short, so nothing was merged: run that `thinklog erase` again first"))
		}
		return e.changeProjects(ctx, c, input.New(nil), func(w *write.Writer) error {
			to, err := w.Scope.Project(w.Tx.Reader, into)
			if err != nil {
				return err
			}
			p, err := projectOrFolder(w, from, at)
			if err != nil {
				return err
			}
			merged.From, merged.Into = p.Name, to.Name
			merged.Tokens, err = project.Merge(w.Tx, p, to)
			return err
		})
	})
	if err == nil {
		e.completeIndex(ctx)
	}
	return merged, err
}

// DetachProject makes the folder that c is in a new project, with all that was written in it. It returns the names of the old one and the new.
func (e *Engine) DetachProject(ctx context.Context, c Caller) (was, now string, err error) {
	err = e.changeProjects(ctx, c, input.New(nil), func(w *write.Writer) error {
		old, own, err := project.Detach(w.Tx, w.Scope.Location.Place)
		was, now = old.Name, own.Name
		return err
	})
	return was, now, err
}

// changeProjects is write for a caller who may see every project.
func (e *Engine) changeProjects(ctx context.Context, c Caller, in *input.Checker, do func(*write.Writer) error) error {
	if c.Limited() || e.config.Confined {
		return problem.Denied("this caller is limited to some projects, so it cannot rename, merge, detach or hide any")
	}
	_, err := e.write(ctx, c, in, do)
	return err
}

// Activity returns how many entries a project has for each of the UTC days from start on.
func (e *Engine) Activity(ctx context.Context, c Caller, name string, start time.Time, days int) (counts []int, err error) {
	return read(ctx, e, c, func(s *entry.Snapshot) ([]int, error) {
		p, err := s.Scope.Project(s.Journal, name)
		if err != nil {
			return nil, err
		}
		return s.Journal.Activity(p.ID, start.UTC().Truncate(24*time.Hour), days)
	})
}
