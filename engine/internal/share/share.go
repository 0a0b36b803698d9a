// Package share decides what may leave a project. Sync, export, related thoughts and the hooks all ask here.
// Only recall and trace do not, since whoever calls those has asked to look across projects.
//
//	target             projects              entries
//	a conversation     its own               all
//	a document         the current one       not the private ones
//	an archive         all                   all
//	a sync             all                   not the private ones
//
// Turns and summaries are private. Turns and commits go into no export but one that can be imported again, unless the user names them.
// Commits are never synced, since every clone has them.
//
// A target inside a project's folder will be read by whoever gets that folder. So it takes only that project, and nothing
// private. A document or a sync there has no paths outside the folder. A sync also takes only what lasts and the workflows,
// of the branch that is checked out. The user's flags can widen or narrow all this, except for the paths.
package share

import (
	"cmp"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// Kind is what a target is for.
type Kind int

// The kinds of target, other than a conversation.
const (
	Document Kind = iota // for people to read
	Archive              // for a program, or as a backup
	Sync                 // for other journals
)

// Target is where entries are going.
type Target struct {
	Kind Kind
	// Importable says that an archive can be read into a journal again.
	Importable bool
	// Holder is the project whose folder the target is in. Its Root is "" if there is none.
	Holder project.Place
	// Current is where the user is working.
	Current project.Place
}

// Depth says how much of a project a sync sends.
type Depth string

// The depths. Without one, the target decides.
const (
	Decisions  Depth = "decisions" // with the workflows that made them, their replacements and their outcomes
	Lasting    Depth = "what lasts"
	Everything Depth = "everything"
)

// Wish is what the user has asked for. Its zero value asks for the defaults.
type Wish struct {
	Projects    []project.Place
	AllProjects bool
	Depth       Depth
	Branches    []string // whose entries go even if they are not known to be merged
	Private     bool     // also the entries that are private, which are turns and summaries
}

// Rule is what may go to one target.
type Rule struct {
	Target
	// Places is the projects, or nil for all.
	Places   []project.Place
	Depth    Depth
	Branches []string
	Private  bool
	Captured bool // also turns and commits, as far as Private allows
}

// Decide gives the rule for a target.
func Decide(t Target, w Wish) Rule {
	r := Rule{Target: t, Places: w.Projects, Branches: w.Branches, Depth: cmp.Or(w.Depth, Everything)}
	inFolder := t.Holder.Root != ""
	switch {
	case w.AllProjects || len(w.Projects) > 0:
	case inFolder:
		r.Places = []project.Place{t.Holder}
	case t.Kind == Document && t.Current.Name != project.Unfiled:
		r.Places = []project.Place{t.Current}
	}
	if inFolder && t.Kind == Sync {
		r.Depth = cmp.Or(w.Depth, Lasting)
	}
	r.Private = w.Private || t.Kind == Archive && (!inFolder || w.AllProjects)
	r.Captured = w.Private || t.Importable
	return r
}

// Projects returns the ids of the rule's projects, or nil for all, and the places that the journal has no project for.
func (r Rule) Projects(j *store.Reader) (ids []store.ID, unknown []project.Place, err error) {
	if r.Places != nil {
		ids = []store.ID{}
	}
	for _, place := range r.Places {
		p, err := project.Find(j, place)
		if err != nil {
			return nil, nil, err
		}
		if p.ID.IsZero() {
			unknown = append(unknown, place)
		} else {
			ids = append(ids, p.ID)
		}
	}
	return ids, unknown, nil
}

// Narrow takes from f the kinds of entry that may not go.
func (r Rule) Narrow(f store.Filter) store.Filter {
	if r.Kind == Sync {
		f.Kinds = entry.KindsThat(r.takes)
	} else { // an export also shows the kinds of a later release
		f.NotKinds = entry.KindsThat(func(k entry.Kind) bool { return !r.takes(k) })
		f.NoByproducts = !r.Importable
	}
	return f
}

func (r Rule) takes(k entry.Kind) bool {
	return (r.Private || !k.Private) && (r.Captured || !k.Captured) && (r.Kind != Sync || Syncs(k.Name))
}

// Syncs reports whether any sync carries entries of a kind. It carries no tombstones, because each journal keeps its own record of what it erased.
func Syncs(kind store.Kind) bool { return entry.KindOf(kind).InSession && kind != store.Commit }

// Serves reports whether a server gives an entry to the clients that sync with it. A private one must have been sent to it for that.
func Serves(e *store.Entry) bool {
	return Decide(Target{Kind: Sync}, Wish{Private: e.Copied}).takes(entry.KindOf(e.Kind))
}

// InConversation returns the entries that a conversation in a project may be told of without asking.
func InConversation(own store.ID) store.Filter {
	return store.Filter{Projects: []store.ID{own}}
}

// Parent returns the one other project whose rules and decisions the caller may be told of: that which has the caller's
// working copy as a submodule. Its text stays within its own folder. The result is zero if there is none.
func Parent(j *store.Reader, s *scope.Scope) (store.Project, error) {
	around, ok := s.Location.Parent()
	if !ok {
		return store.Project{}, nil
	}
	parent, err := project.Find(j, around)
	if err != nil || parent.ID == s.Here.ID || !s.Sees(parent.ID) {
		return store.Project{}, err
	}
	return parent, nil
}
