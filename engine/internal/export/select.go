package export

import (
	"context"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// Destination is where an export goes.
type Destination struct {
	Kind        share.Kind
	Path        string // absolute, or "" if it is no file
	AllProjects bool
	Importable  bool
}

// Select chooses what to write: the trace that id names or, if that is "", the entries that exist now, that f admits, and that may go there.
func (x *Exporter) Select(ctx context.Context, id string, f scope.Filter, to Destination) error {
	return x.View(ctx, func(s *entry.Snapshot) error {
		rule, err := ruleFor(s, f, id, to)
		if err != nil {
			return err
		}
		projects, unknown, err := rule.Projects(s.Journal)
		if err != nil {
			return err
		}
		x.paths, err = rule.Paths(s.Journal)
		if err != nil {
			return err
		}
		if id != "" {
			x.target, err = selectTrace(s, id, projects)
		} else {
			x.target.Entries, err = selectSet(s, f, projects, to.AllProjects)
			x.target.Entries = rule.Narrow(x.target.Entries)
		}
		if err == nil && id == "" && f.Project == "" {
			err = x.withholdPrivate(s)
		}
		if err != nil {
			return err
		}
		if id == "" && len(unknown) > 0 {
			x.EmptyProject = unknown[0].Name
		}
		x.target.Entries, err = s.UpToNow(x.target.Entries)
		return err
	})
}

// withholdPrivate leaves the private projects out of an export that names none.
func (x *Exporter) withholdPrivate(s *entry.Snapshot) (err error) {
	var withheld []store.ID
	x.target.Entries.Projects, withheld, err = project.WithoutPrivate(s.Journal, x.target.Entries.Projects, nil)
	x.Private = len(withheld)
	return err
}

func ruleFor(s *entry.Snapshot, f scope.Filter, id string, to Destination) (rule share.Rule, err error) {
	target := share.Target{Kind: to.Kind, Importable: to.Importable, Current: s.Scope.Location.Place}
	if to.Path != "" {
		target.Holder, err = share.HolderOf(s.Journal, to.Path, target.Current)
	}
	// Whoever names a conversation asks for all of it.
	wish := share.Wish{AllProjects: to.AllProjects, Private: id != "" || f.Session != ""}
	if f.Project != "" {
		wish.Projects = []project.Place{s.Scope.Host.LocateFor(s.Scope.Caller, f.Project)}
	}
	return share.Decide(target, wish), err
}

// selectSet returns what f admits within some projects, or for nil, within those that f implies.
func selectSet(s *entry.Snapshot, f scope.Filter, projects []store.ID, all bool) (store.Filter, error) {
	switch {
	case projects != nil:
		return s.Scope.SelectFrom(s.Journal, slices.DeleteFunc(projects, func(id store.ID) bool { return !s.Scope.Sees(id) }), f)
	case all:
		return s.Scope.SelectFrom(s.Journal, s.Scope.Visible(), f)
	}
	return s.Select(f)
}

// selectTrace finds what the user has named, in whichever project. But of a session that went through several, it takes only the share of these.
func selectTrace(s *entry.Snapshot, id string, projects []store.ID) (scope.Target, error) {
	t, err := s.Find(id)
	if err != nil || t.Kind != record.OfSession || projects == nil {
		return t, err
	}
	within, err := s.Journal.Sessions(store.SessionFilter{Within: store.Filter{Sessions: t.Entries.Sessions, Projects: projects}})
	if len(within) > 0 && s.Scope.Sees(within[0].Project) {
		t.Entries.Projects = projects
	}
	return t, err
}
