package erase

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

const maxPreview = 10

// Request asks for text to be removed for good. It has either IDs or a Filter.
type Request struct {
	IDs []string
	// Filter selects entries. With only a Project, and without KeepDecisions, that project's name goes too.
	scope.Filter
	// KeepDecisions spares all that lasts, the workflows that made it, and what replaced it, answered it or gave its outcome. It spares no turn or commit.
	KeepDecisions bool
	// Everywhere lets a sync pass on the erasure of what came from others: other journals' and authors' entries, and the
	// imported documents that Until selects. Otherwise those go in this journal only.
	Everywhere bool
	DryRun     bool
	// Choose, if set, gives the entries' numbers instead.
	Choose func(*entry.Snapshot) ([]int64, error)
}

// Result is what an erasure removed, or would remove.
type Result struct {
	Entries int
	Preview []string // the first few entries, a line each
	Copies  []int64  // other entries that have one of the same texts in any field, and stay
	// Restating is the distilled thoughts that stay, although their model may have read one of the Entries: they replace it, or are of that turn's conversation.
	Restating []int64
	// KeptCopies is the paths of the copies that migrations and restores left in the home. The same text is erased in them.
	// DamagedCopies is those that were left as they are, because they are damaged or of a newer format.
	KeptCopies, DamagedCopies []string
	Received                  []int64 // those of the Entries that came from others
	Widened                   int     // how many entries that were erased here only are now erased everywhere
}

// plan works out what a request would remove, and which other entries have the same text.
func plan(s *entry.Snapshot, q Request) (j job, result Result, err error) {
	shown, whole := s.Journal, *s.Scope
	whole.Host.Shared = false // an erasure must reach other authors' turns too, although it does not show them
	s = entry.NewSnapshot(shown.WithTurnsOf(""), &whole)
	if j, err = selectEntries(s, q); err != nil {
		return j, result, err
	}
	seqs, err := s.Journal.Seqs(j.Entries)
	if err != nil {
		return j, result, err
	}
	result.Entries = len(seqs)
	if q.Everywhere && q.Choose == nil {
		j.Widen, err = erasedHereOnly(s, j.Entries)
		result.Widened = len(j.Widen)
	}
	if err != nil {
		return j, result, err
	}
	looked, copies := map[int64]bool{0: true}, map[int64]bool{}
	beside := distilledBeside{conversations: map[store.ID]bool{}}
	for i, seq := range seqs {
		e, err := s.Journal.Entry(seq)
		if err != nil {
			return j, result, err
		}
		if e.IsOthers(j.Author) || j.clearsOutDocument(&e) {
			result.Received = append(result.Received, e.Seq)
		}
		if !q.KeepDecisions {
			if err := beside.add(s, &e); err != nil {
				return j, result, err
			}
		}
		if i < maxPreview {
			line, err := previewOf(shown, seq)
			if err != nil {
				return j, result, err
			}
			result.Preview = append(result.Preview, line)
		}
		for _, text := range e.Prose() {
			digest := store.Digest(text)
			if looked[digest] {
				continue
			}
			looked[digest] = true
			if q.Choose == nil { // another journal has no say over what else was written here
				j.Like.Thoughts = append(j.Like.Thoughts, digest)
			}
			others, err := s.Journal.SeqsWithText(digest, s.Scope.Visible())
			if err != nil {
				return j, result, err
			}
			for _, other := range others {
				if _, goes := slices.BinarySearch(seqs, other); !goes {
					copies[other] = true
				}
			}
		}
	}
	result.Copies = slices.Sorted(maps.Keys(copies))
	result.Restating = beside.apartFrom(seqs)
	return j, result, nil
}

func previewOf(r *store.Reader, seq int64) (string, error) {
	e, err := r.Entry(seq)
	gist := entry.Gist(&e, 80)
	if e.Hidden {
		gist = "(another author's turn)"
	}
	return fmt.Sprintf("#%d (%s, %s) %s", seq, plain.Line(e.ProjectName, 40), plain.Minute(e.Time()), gist), err
}

// erasedHereOnly returns those of the selected entries that have lost their text already, but only in this journal.
func erasedHereOnly(s *entry.Snapshot, selected store.Filter) ([]int64, error) {
	here, err := s.Journal.ErasedHereOnly()
	if err != nil {
		return nil, err
	}
	slices.Sort(selected.Seqs)
	selected.WithText = false
	return s.Journal.Seqs(scope.Among(selected, here))
}

// selectEntries returns the job of erasing what q names, as far as it exists now.
// A job is kept in a file, so it holds ids and numbers, and never a name or a tag.
func selectEntries(s *entry.Snapshot, q Request) (j job, err error) {
	switch {
	case q.Choose != nil:
		j.Entries.Seqs, err = q.Choose(s)
	case q.Project != "" && q.Filter == scope.Filter{Project: q.Project} && !q.KeepDecisions:
		var p store.Project
		p, err = projectToErase(s, q.Project)
		j.Project, j.Entries.Projects, j.Like.Project = p.ID, []store.ID{p.ID}, store.NameDigest(p.Name)
	default:
		j.Entries.Seqs, j.Like.Traces, err = numbersOf(s, q)
	}
	if err != nil {
		return j, err
	}
	if j.Project.IsZero() && j.Entries.Seqs == nil {
		j.Entries.Seqs = []int64{} // nil would select every entry
	}
	j.Entries.WithText, j.Everywhere = true, q.Everywhere
	j.Author, j.ByAge = s.Scope.Caller.Author, !q.Until.IsZero()
	if j.Entries, err = s.UpToNow(j.Entries); err != nil {
		return j, err
	}
	last, err := s.Journal.Entry(j.Entries.Before - 1)
	j.Last = last.UID
	return j, err
}

// numbersOf returns the entries that q names by its ids or, if it has none, by its filters. It also returns the sessions and workflows that go whole.
func numbersOf(s *entry.Snapshot, q Request) (seqs []int64, traces []store.ID, err error) {
	add := func(f store.Filter, err error) error {
		if err != nil {
			return err
		}
		f.WithText = false // what repeats an erased turn may have been spared
		found, err := s.Journal.Seqs(f)
		seqs = append(seqs, found...)
		return err
	}
	for _, id := range q.IDs {
		t, err := s.Find(id)
		if err := add(t.Entries, err); err != nil {
			return nil, nil, err
		}
		traces = append(traces, t.Entries.Sessions...)
		if !t.Entries.Workflow.IsZero() {
			traces = append(traces, t.Entries.Workflow)
		}
	}
	if q.Project != "" {
		_, err = projectToErase(s, q.Project)
	} else if q.OnCode() && s.Scope.Location.Name == project.Unfiled { // a reader would then get all projects
		err = problem.Invalid("a file, a branch or commits belong to one project, and this folder is in none, so nothing was erased: give --project")
	}
	if len(q.IDs) == 0 && err == nil {
		err = add(s.Scope.SelectExactly(s.Journal, q.Filter))
	}
	if err == nil {
		seqs, err = withRepeats(s, seqs)
	}
	if err != nil || !q.KeepDecisions {
		return seqs, traces, err
	}
	var going []int64
	for page := range slices.Chunk(seqs, entry.PageSize) {
		fresh := entry.NewSnapshot(s.Journal, s.Scope)
		kept := entry.NewPart(fresh, entry.Lasts)
		kept.WithPinned = true
		for _, seq := range page {
			keep, err := kept.Has(seq)
			e, readErr := fresh.Entry(seq)
			if err = cmp.Or(err, readErr); err != nil {
				return nil, nil, err
			}
			if !keep || entry.KindOf(e.Kind).Captured {
				going = append(going, seq)
			}
		}
	}
	return going, nil, nil
}

// projectToErase does not take a folder for a project that merely has its name.
func projectToErase(s *entry.Snapshot, value string) (store.Project, error) {
	p, err := s.Scope.Project(s.Journal, value)
	at := s.Scope.Host.Locate(value)
	switch {
	case err == nil && at.Root == "" && !strings.EqualFold(at.Name, p.Name):
		return p, problem.Invalid("that project was renamed or merged, so nothing was erased: if you mean all of %q, give that name", plain.Line(p.Name, input.MaxName))
	case err != nil || at.Root == "":
		return p, err
	}
	copies, err := s.Journal.WorkingCopiesOf(p.ID)
	remote, remoteErr := project.Remote(s.Journal, p.ID)
	err = cmp.Or(err, remoteErr)
	if err == nil && len(copies) == 0 && remote == "" {
		err = problem.NotFound("no project is known at that path: if you mean %q, give its name", plain.Line(p.Name, input.MaxName))
	}
	return p, err
}
