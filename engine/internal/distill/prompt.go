package distill

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

//go:embed prompt.txt
var instructions string

// Mark starts every prompt. A client may save such a call as a conversation, which is known by this.
const Mark = "[thinklog distill]"

// closing ends every prompt. No record can hold it, since each line of a record is quoted.
const closing = "\n\nThat is the end of the records. Now answer with the JSON object.\n"

const (
	// The thoughts that are known already get twice the characters of what is new, and always room for a few.
	knownShare, leastKnown = 2, 2000
	// Each new entry brings up to nearestShown of them, from among the nearestRead best matches.
	nearestShown, nearestRead = 5, 25
	// earlierTurns is how many turns before a call's first are shown, so that "yes, do that" has a meaning.
	// They are looked for among the last turnsRead, which may have been rewound.
	earlierTurns, turnsRead = 2, 50
	// These are the most characters of one new entry, and of another.
	longestNew, longestKnown = 40_000, 1500
)

// reading is what a model is shown in one call.
type reading struct {
	fresh []*store.Entry // the pending entries, each conversation's together
	known []*store.Entry // thoughts, and the turns that a conversation goes on from
}

// Prompt returns what would be sent for a call, or "" if none of its entries is pending any more.
func (d *Distiller) Prompt(ctx context.Context, c Call) (string, error) {
	r, err := d.read(ctx, c)
	if len(r.fresh) == 0 {
		return "", err
	}
	return r.prompt(), err
}

func (d *Distiller) read(ctx context.Context, c Call) (r reading, err error) {
	err = d.Index.Read(ctx, indexPatience, func(index *search.Searcher) error {
		return d.View()(ctx, func(s *entry.Snapshot) (err error) {
			r = reading{}
			if r.fresh, err = d.stillPending(s, c.seqs); err != nil || len(r.fresh) == 0 {
				return err
			}
			// A restore may have given the numbers to other entries, and a working copy may have left its project.
			r.fresh = slices.DeleteFunc(r.fresh, func(e *store.Entry) bool { return e.ProjectName != c.Project || !slices.Contains(c.uids, e.UID) })
			if len(r.fresh) > 0 {
				r.known, err = d.known(recall.NewReader(s, index), r.fresh)
			}
			return err
		})
	})
	return r, err
}

// stillPending returns those of the entries that are, in the order given.
func (d *Distiller) stillPending(s *entry.Snapshot, seqs []int64) (entries []*store.Entry, err error) {
	unread, err := s.Journal.Seqs(store.Filter{Seqs: slices.Sorted(slices.Values(seqs)), Undistilled: true, OrUndone: true})
	for _, seq := range seqs {
		e, err := s.Entry(seq)
		if err != nil {
			return nil, err
		}
		isPending, err := d.isPending(s, e)
		if err != nil {
			return nil, err
		}
		if isPending && slices.Contains(unread, seq) {
			entries = append(entries, e)
		}
	}
	return entries, err
}

// known returns what the new entries may go on from or end, oldest first. It has no turn of another conversation, whose provider may be another.
func (d *Distiller) known(r *recall.Reader, fresh []*store.Entry) (known []*store.Entry, err error) {
	var lists [][]*store.Entry
	shown, room := map[int64]bool{}, 0
	for _, e := range fresh {
		shown[e.Seq], room = true, room+knownShare*plain.Len(e.Thought)
	}
	latest := slices.MaxFunc(fresh, store.ByTime)
	for i, e := range fresh {
		nearest, err := r.Nearest(e, nearestRead)
		if err == nil && e.Kind == store.Turn && !slices.ContainsFunc(fresh[:i], func(o *store.Entry) bool { return o.Kind == store.Turn && o.Session == e.Session }) {
			var before []*store.Entry
			before, err = saidBefore(r, e)
			lists = append(lists, before)
		}
		if err != nil {
			return nil, err
		}
		var list []*store.Entry
		for _, other := range nearest {
			var stillToCome []*store.Entry // a later call has it as new, and is then shown these
			if !entry.KindOf(e.Kind).Captured && store.ByTime(other, latest) > 0 {
				if stillToCome, err = d.stillPending(r.Snapshot, []int64{other.Seq}); err != nil {
					return nil, err
				}
			}
			if !shown[other.Seq] && stillToCome == nil {
				list = append(list, other)
			}
		}
		lists = append(lists, list)
	}
	room = max(room, leastKnown)
	for rank := range nearestShown {
		for _, list := range lists {
			if rank >= len(list) || shown[list[rank].Seq] {
				continue
			}
			size := min(plain.Len(list[rank].Thought), longestKnown)
			if size <= room {
				known, shown[list[rank].Seq], room = append(known, list[rank]), true, room-size
			}
		}
	}
	slices.SortFunc(known, store.ByTime)
	return known, nil
}

// saidBefore returns the last turns of its conversation before e, each after the standing thoughts that were drawn from it.
func saidBefore(r *recall.Reader, e *store.Entry) (before []*store.Entry, err error) {
	turns, err := r.Journal.Entries(store.Filter{
		Sessions: []store.ID{e.Session}, Projects: []store.ID{e.Project}, Kinds: []store.Kind{store.Turn},
		WithText: true, Before: e.Seq, Newest: true, Limit: turnsRead,
	})
	turns = slices.DeleteFunc(turns, func(turn store.Entry) bool { return !wasSaid(&turn) })
	for i := range min(len(turns), earlierTurns) {
		drawn, err := r.DrawnFrom(&turns[i])
		isShown, showErr := mayShow(r.Snapshot, &turns[i])
		if err = cmp.Or(err, showErr); err != nil {
			return nil, err
		}
		before = append(before, drawn...)
		if isShown && turns[i].Client == e.Client {
			before = append(before, &turns[i])
		}
	}
	return slices.DeleteFunc(before, func(e *store.Entry) bool { return !e.Standing.Stands() }), err
}

func (r reading) prompt() string {
	var b strings.Builder
	b.WriteString(Mark + "\n" + instructions)
	if len(r.known) > 0 {
		b.WriteString("\n# Known already\n")
	}
	for _, e := range r.known {
		writeRecord(&b, e, longestKnown)
	}
	b.WriteString("\n# New\n")
	for i, e := range r.fresh {
		if e.Kind != store.Commit && (i == 0 || e.Session != r.fresh[i-1].Session) {
			b.WriteString("\n## A conversation\n")
		}
		writeRecord(&b, e, longestNew)
	}
	return strings.TrimSuffix(b.String(), "\n") + closing
}

// writeRecord redacts again, since the journal may have been told to keep credentials.
func writeRecord(b *strings.Builder, e *store.Entry, limit int) {
	label := string(e.Kind)
	if !entry.KindOf(e.Kind).Captured {
		label = strings.TrimSuffix("thought, "+string(e.Standing.Role), ", ")
	}
	fmt.Fprintf(b, "\n#%d (%s) %s\n", e.Seq, label, plain.Minute(e.Time()))
	write := func(label, text string, limit int) {
		text, _ = redact.Text(text)
		if text != "" {
			b.WriteString(label + plain.Quote(plain.Clip(text, limit)) + "\n")
		}
	}
	turn := entry.Turn{}
	if e.Kind == store.Turn {
		turn = entry.ReadTurn(e.Thought)
	} else {
		write("", e.Thought, limit)
	}
	write("User:\n", turn.Request, limit/2)
	for _, f := range turn.Failures {
		write("A command failed:\n", f.Command+"\n"+f.Why, limit/2)
	}
	write("Agent:\n", turn.Answer, limit/2)
	write("Files:\n", strings.Join(e.Files, ", "), longestKnown)
}
