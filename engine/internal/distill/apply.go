package distill

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/store"
)

const (
	// longestThought leaves a model room beyond the 800 characters that it is asked for. A hook can still give such a thought whole.
	longestThought = 2200
	// thoughtsPerSource bounds what a model that rambles can add.
	thoughtsPerSource = 8
	// leastQuote is in bytes. A few words, such as "do it", are in anyone's requests.
	leastQuote = 10
)

// Outcome is what one call, or a whole run, has added to the journal.
type Outcome struct {
	Added     []string // the new thoughts, a line each
	Described int      // thoughts that existed, and got cues, a kind or links
	Ended     []string // the thoughts that were superseded or refuted, a line each
	Waiting   []Change
	Refused   int // thoughts and links of the answer that failed a check
}

// Change is a replacement of a rule or a pinned thought, which waits for a person.
type Change struct{ Old, New int64 }

// gistLength is that of a thought's line in a report.
const gistLength = 100

func line(e *store.Entry) string {
	return fmt.Sprintf("#%d %s: %s", e.Seq, strings.ReplaceAll(string(e.OwnRole()), "_", " "), entry.Gist(e, gistLength))
}

var errChanged = errors.New("some of its entries changed while the model read them")

// writer records one answer.
type writer struct {
	*Distiller
	tx     *store.Tx
	shown  map[number]*store.Entry // as they are now
	fresh  map[int64]bool
	pinned map[int64]bool
	added  []int64
	Outcome
}

// apply records the parts of an answer that pass the checks, and that the new entries have been read.
// It returns errChanged if anything that was shown has been erased or moved, or if another process has distilled it.
func (d *Distiller) apply(tx *store.Tx, run run, r reading, a answer) (Outcome, error) {
	w := &writer{Distiller: d, tx: tx, shown: map[number]*store.Entry{}, fresh: map[int64]bool{}, pinned: map[int64]bool{}, Outcome: Outcome{Refused: a.malformed}}
	s := entry.Whole(tx.Reader)
	for _, then := range slices.Concat(r.fresh, r.known) {
		now, err := s.Entry(then.Seq)
		if err != nil || now.UID != then.UID || now.Erased || now.Project != then.Project {
			return Outcome{}, cmp.Or(err, errChanged)
		}
		w.shown[number(now.Seq)] = now
		if w.pinned[now.Seq], err = s.IsPinned(now); err != nil {
			return Outcome{}, err
		}
	}
	var read []int64
	for _, e := range r.fresh {
		read, w.fresh[e.Seq] = append(read, e.Seq), true
	}
	still, err := d.stillPending(s, read)
	if err != nil || len(still) < len(read) {
		return Outcome{}, cmp.Or(err, errChanged)
	}
	for _, it := range a.thoughts {
		if len(w.Added) >= thoughtsPerSource*len(read) {
			w.Refused++
		} else if err := w.addThought(it); err != nil {
			return Outcome{}, err
		}
	}
	described := map[number]bool{}
	for _, it := range a.entries {
		if described[it.ID] {
			w.Refused++
		} else if err := w.addNote(it); err != nil {
			return Outcome{}, err
		}
		described[it.ID] = true
	}
	if run.byServer && w.added == nil { // Undo must not stop at a run that nobody has seen anything of
		run.Began = time.Time{}
	}
	return w.Outcome, tx.MarkDistilled(run.Run, read, w.added)
}

// addThought adds a new thought. One that names no source counts as drawn from all that were shown, so that no erasure misses it.
func (w *writer) addThought(it item) error {
	if len(it.From) == 0 {
		it.From = slices.Collect(maps.Keys(w.shown))
	}
	sources := w.captured(it.From)
	fresh := slices.DeleteFunc(slices.Clone(sources), func(s *store.Entry) bool { return !w.fresh[s.Seq] })
	text, _ := redact.Text(strings.TrimSpace(plain.Clean(it.Text)))
	if len(fresh) == 0 || text == "" || plain.Len(text) > longestThought || it.Kind == store.Rule && !quotes(it.Quote, sources) {
		w.Refused++
		return nil
	}
	latest := sources[len(sources)-1]
	e, err := w.newEntry(store.Thought, latest)
	if err != nil {
		return err
	}
	e.Thought, e.Cues, e.Files, e.Decision = text, cues(it.Cues), files(it.Files, sources), it.Kind == store.Decision
	if !e.Decision {
		e.Tags = []string{string(it.Kind)}
	}
	if latest.Kind == store.Turn {
		e.Session, e.SessionName, e.Author, e.Client = latest.Session, latest.SessionName, latest.Author, latest.Client
	}
	for _, s := range sources {
		e.Links = append(e.Links, store.Link{Type: store.LinkSource, Target: s.UID})
	}
	linked := w.link(e, latest, it, quotes(it.Quote, fresh) && it.Kind != store.Question)
	if err := w.append(e); err != nil {
		return err
	}
	w.report(linked, e.Seq)
	w.Added = append(w.Added, line(e))
	return nil
}

// addNote adds what the answer says of a thought that exists. Of one that was only shown beside the new entries, it takes just the links to those.
func (w *writer) addNote(it item) error {
	thought := w.shown[it.ID]
	if thought == nil || entry.KindOf(thought.Kind).Captured || thought.Copied {
		w.Refused++
		return nil
	}
	e, err := w.newEntry(store.Linking, thought)
	if err != nil {
		return err
	}
	e.Links = []store.Link{{Type: store.LinkFrom, Target: thought.UID}}
	if w.fresh[thought.Seq] {
		e.As = roleFor(thought, it)
		if len(thought.Cues) == 0 {
			e.Cues = cues(it.Cues)
		}
	} else {
		isOld := func(n number) bool { return !w.fresh[int64(n)] }
		it.Supersedes, it.Refutes = slices.DeleteFunc(it.Supersedes, isOld), slices.DeleteFunc(it.Refutes, isOld)
		e.As, e.Cues = thought.Note.As, thought.Note.Cues // only its latest note counts
	}
	linked := w.link(e, thought, it, thought.Standing.Role == store.Rule)
	if len(e.Links) == 1 && (!w.fresh[thought.Seq] || e.As == "" && e.Cues == nil) {
		return nil
	}
	w.report(linked, thought.Seq)
	w.Described++
	return w.append(e)
}

// roleFor returns the role that a note gives, which is none if the thought has one from its writer. No words of the user's are at hand for a rule.
func roleFor(thought *store.Entry, it item) store.Role {
	switch {
	case thought.OwnRole() != "":
		return ""
	case it.Kind == store.Rule:
		return store.Decision
	case !it.Kind.Lasts() && len(it.Refutes) > 0:
		return store.Finding
	}
	return it.Kind
}

// ending is a link that ends a thought, or waits to.
type ending struct {
	old *store.Entry
	how store.LinkType
}

// link gives e the links of an item, from the thought or the turn from. They go only to earlier thoughts that were shown and still stand.
// A rule is ended only if it was distilled and the user has spoken again. The link to any other rule, or to a pinned thought, waits.
func (w *writer) link(e, from *store.Entry, it item, userSpoke bool) (linked []ending) {
	seen := map[number]bool{}
	for i, n := range slices.Concat(it.Refutes, it.Supersedes) {
		old := w.shown[n]
		if seen[n] {
			continue
		}
		seen[n] = true
		if old == nil || entry.KindOf(old.Kind).Captured || !old.Standing.Stands() || old == from || old.Time().After(from.Time()) || isLaterInLog(old, from) {
			w.Refused++
			continue
		}
		link, role := store.Link{Type: store.LinkSupersedes, Target: old.UID}, old.Standing.Role
		switch {
		case w.pinned[old.Seq], role == store.Rule && (!old.Distilled || !userSpoke):
			link.Type = store.LinkWouldSupersede
		case i < len(it.Refutes) && role != store.Rule && role != store.Question:
			link.Type, e.Outcome = store.LinkAbout, store.Failed
		}
		e.Links, linked = append(e.Links, link), append(linked, ending{old, link.Type})
	}
	return linked
}

// isLaterInLog breaks a tie between two thoughts of the same time, so that they cannot end each other.
func isLaterInLog(old, from *store.Entry) bool {
	return !entry.KindOf(from.Kind).Captured && store.ByTime(old, from) > 0
}

func (w *writer) report(linked []ending, newer int64) {
	for _, l := range linked {
		verb := "supersedes"
		if l.how == store.LinkAbout {
			verb = "refutes"
		}
		if l.how == store.LinkWouldSupersede {
			w.Waiting = append(w.Waiting, Change{l.old.Seq, newer})
		} else {
			w.Ended = append(w.Ended, fmt.Sprintf("#%d %s #%d: %s", newer, verb, l.old.Seq, entry.Gist(l.old, gistLength)))
		}
	}
}

// newEntry returns one that has the time and the place of another, so that it is selected, shared and moved along with that.
func (w *writer) newEntry(kind store.Kind, beside *store.Entry) (e *store.Entry, err error) {
	e = w.ownEntry(kind, beside.Project)
	e.Imported, e.Claimed, e.Branch, e.Commit = true, beside.Time(), beside.Branch, beside.Commit
	e.WorkingCopy, err = w.tx.WorkingCopyOf(beside.Seq)
	return e, err
}

// session holds what a user's runs have added, apart from the thoughts that belong to a conversation.
const session = "distilled"

func (d *Distiller) ownEntry(kind store.Kind, project store.ID) *store.Entry {
	return &store.Entry{
		Envelope: store.Envelope{Kind: kind, Project: project, Appended: d.Now(), Session: store.IDOf(session + ":" + d.User)},
		Body:     store.Body{Distilled: true, SessionName: session, Author: d.User, Client: "distill"},
	}
}

func (w *writer) append(e *store.Entry) error {
	err := w.tx.Append(e)
	w.added = append(w.added, e.Seq)
	return err
}

// captured returns those of the entries that are turns or commits and were shown, oldest first.
func (w *writer) captured(numbers []number) (sources []*store.Entry) {
	for _, n := range numbers {
		e := w.shown[n]
		if e != nil && entry.KindOf(e.Kind).Captured {
			sources = append(sources, e)
		}
	}
	slices.SortFunc(sources, store.ByTime)
	return slices.Compact(sources)
}

// quotes reports whether the user has said these words in one of the turns. Case, spacing and punctuation do not count.
func quotes(quote string, sources []*store.Entry) bool {
	words := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) || r == '`' }), " ")
	}
	quote = words(quote)
	return len(quote) >= leastQuote && slices.ContainsFunc(sources, func(e *store.Entry) bool {
		return e.Kind == store.Turn && strings.Contains(words(entry.ReadTurn(e.Thought).Request), quote)
	})
}

// cues returns the first few that are not empty, redacted and each on one line.
func cues(given []string) (kept []string) {
	for _, cue := range given {
		cue, _ = redact.Text(cue)
		cue = plain.Line(cue, input.MaxName)
		if cue != "" && len(kept) < input.MaxCues && !slices.Contains(kept, cue) {
			kept = append(kept, cue)
		}
	}
	return kept
}

// files returns those of the paths that the sources have changed or named.
func files(given []string, sources []*store.Entry) (kept []string) {
	for _, path := range given {
		names := func(e *store.Entry) bool {
			return slices.Contains(e.Files, path) || slices.Contains(e.PathsInText(), path)
		}
		if len(kept) < input.MaxItems && !slices.Contains(kept, path) && slices.ContainsFunc(sources, names) {
			kept = append(kept, path)
		}
	}
	return kept
}
