package recall

import (
	"cmp"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// A view says what a list leaves out, and what it puts first. That is what bears on the caller's folder, what was written on its branch,
// what holds only there, and what was used most. In a subfolder, what names no file comes next. Last come the others, the latest first.
type view struct {
	whole     bool    // it has the rules that are confined to other files, and those that the client loads
	near      []int64 // the entries that bear on the caller's subfolder, or nil if it is in none
	used      []int64 // the most used first
	pinned    []Reminder
	elsewhere *List // if set, it gets the decisions and questions that the checkout lacks
}

// bearingOn returns the numbers of the entries that name a folder, something in it or one above it, and of the rules that cover it. It is not nil.
func (r *Reader) bearingOn(folder string) ([]int64, error) {
	w := r.Scope.Workspace(r.Journal, []store.ID{r.Scope.Here.ID}, "")
	naming, err := w.NamingNow(w.Place.Dir)
	covering, rulesErr := r.confinedRules([]string{folder}, rulesFile.Covers)
	return append(append([]int64{}, naming...), covering...), cmp.Or(err, rulesErr)
}

// pinnedList returns all that is pinned in the caller's project, the latest pin first.
func (r *Reader) pinnedList() (list List, err error) {
	pins, err := r.Pins(r.Scope.Here.ID)
	seen := map[int64]bool{}
	for _, pin := range pins {
		e, err := r.Entry(pin.Target)
		if err != nil {
			return list, err
		}
		if seen[e.Seq] || !entry.MayBePinned(e) {
			continue
		}
		m, err := r.withEnding(e)
		if err != nil {
			return list, err
		}
		seen[e.Seq], list.Latest = true, append(list.Latest, Reminder{Precedent: m})
	}
	slices.SortStableFunc(list.Latest, func(a, b Reminder) int { return firstIf(!a.Standing.Away, !b.Standing.Away) })
	list.Total = len(list.Latest)
	return list, err
}

// chooser gathers the entries of one list, until they would fill the budget.
type chooser struct {
	*Reader
	view
	list   *List
	budget int
	gist   int // the characters that a line has room for
	chosen []*store.Entry
	// What the checkout lacks goes to away if it is listed elsewhere, and otherwise to last.
	away, last []*store.Entry
	seen       map[int64]bool
	texts      map[int64]bool // by digest
	err        error
}

// take offers it an entry, and reports whether it wants more. Those that the list will never show are taken off its total.
func (c *chooser) take(e *store.Entry) bool {
	digest := store.Digest(entry.Document(e).Text)
	if c.seen[e.Seq] || c.texts[digest] || c.budget <= 0 {
		return c.budget > 0
	}
	c.seen[e.Seq], c.texts[digest] = true, true
	from := c.rulesFileOf(e)
	reach, err := c.Reach(e)
	c.err = cmp.Or(c.err, err)
	switch {
	case entry.KindOf(e.Kind).Captured, from.loaded && !c.whole:
		c.list.Total--
	case !from.Covers(c.startFolder()) && !c.whole:
		c.list.Total--
		c.list.Elsewhere++
	case reach == checkout.Away && c.elsewhere != nil:
		c.list.Total--
		c.away = append(c.away, e)
	case reach == checkout.Away:
		c.last, c.list.Scopes[e.Seq] = append(c.last, e), from.Scope()
	default:
		c.chosen, c.list.Scopes[e.Seq] = append(c.chosen, e), from.Scope()
		c.budget -= leastLine + plain.Len(entry.Gist(e, c.gist))
	}
	return c.budget > 0
}

func (c *chooser) isFarBehind() bool { return len(c.away) >= maxPassedOver && !c.whole }

const (
	// maxPassedOver bounds the thoughts of other branches that one list reads.
	maxPassedOver = 4
	// searchedForBranch is how many of a list's latest thoughts are searched for those of the caller's branch.
	searchedForBranch = 60
)

// takeLatest calls take with the entries within f, the latest first, until it returns false. It returns how many copies it has passed over.
func (c *chooser) takeLatest(f store.Filter, take func(*store.Entry) bool) (copies int) {
	if c.budget <= 0 || f.Seqs != nil && len(f.Seqs) == 0 {
		return 0
	}
	copies, err := c.eachLatest(f, c.budget/(leastLine+c.gist)+1, take)
	c.err = cmp.Or(c.err, err)
	return copies
}

// takeUsed offers it the entries within f that were used most.
func (c *chooser) takeUsed(f store.Filter) {
	if len(c.used) == 0 || c.budget <= 0 {
		return
	}
	found, err := c.Entries(entry.OnlyRecallable(scope.Among(f, slices.Sorted(slices.Values(c.used)))))
	slices.SortFunc(found, func(a, b *store.Entry) int { return slices.Index(c.used, a.Seq) - slices.Index(c.used, b.Seq) })
	for _, e := range found {
		c.take(e)
	}
	c.err = cmp.Or(c.err, err)
}

// latestHeads returns those of up to so many of the latest entries within f.
func (c *chooser) latestHeads(f store.Filter, limit int) []store.Head {
	f.Newest, f.Limit = true, limit
	heads, err := c.Journal.Heads(f)
	c.err = cmp.Or(c.err, err)
	return heads
}

// takeHeads offers it the entries that have these heads, and reads no more of them than it wants.
func (c *chooser) takeHeads(heads []store.Head) {
	for i := 0; i < len(heads) && c.budget > 0; i++ {
		e, err := c.Entry(heads[i].Seq)
		if c.err = cmp.Or(c.err, err); entry.Recallable(e) {
			c.take(e)
		}
	}
}

// takeRestHere is for a checkout that is far behind. It tells the remaining entries within f apart by their heads, and reads only those that it has.
func (c *chooser) takeRestHere(f store.Filter) {
	for limit := searchedForBranch; c.budget > 0; limit += searchedForBranch {
		heads := c.latestHeads(f, limit)
		if len(heads) == 0 {
			return
		}
		f.Until = heads[len(heads)-1].Time.Add(time.Microsecond) // others may have the same time
		isLast := len(heads) < limit
		c.takeHeads(slices.DeleteFunc(heads, func(h store.Head) bool {
			isAway := !c.seen[h.Seq] && c.Scope.Checkout.Reach(h) == checkout.Away
			if isAway {
				c.seen[h.Seq] = true
				c.list.Total--
				c.elsewhere.Total++
			}
			return c.seen[h.Seq]
		}))
		if isLast {
			return
		}
	}
}

// choose offers it the entries within f in the order that its view says.
func (c *chooser) choose(f store.Filter, restored []*store.Entry) {
	if c.near != nil {
		c.takeLatest(scope.Among(f, c.near), c.take)
	}
	if branch := c.Scope.Location.Branch; !checkout.IsTrunk(branch) {
		c.takeHeads(slices.DeleteFunc(c.latestHeads(f, searchedForBranch), func(h store.Head) bool { return h.Branch != branch }))
	}
	for _, e := range restored {
		c.take(e)
	}
	c.takeUsed(f)
	if c.near != nil {
		searched := 0
		c.takeLatest(f, func(e *store.Entry) bool {
			searched++
			return searched < searchedForGeneral && (len(e.Files) > 0 && e.Document() == "" || c.take(e))
		})
	}
	c.list.Total -= c.takeLatest(f, func(e *store.Entry) bool { return c.take(e) && !c.isFarBehind() })
	if c.isFarBehind() {
		c.takeRestHere(f)
	}
	c.chosen = append(c.chosen, c.last[:min(len(c.last), max(c.budget, 0)/leastLine)]...)
}

func (r *Reader) briefList(project store.ID, role store.Role, budget int, v view) (list List, err error) {
	f := share.InConversation(project)
	f.Holds = role
	replacements := comparedReplacements
	if budget == Whole {
		replacements = Whole
	}
	restored, restoredErr := r.restored(f, replacements)
	list.Total, err = r.Journal.CountHolding(project, role)
	list.Total, list.Scopes = list.Total+len(restored), map[int64]string{}
	if err = cmp.Or(err, restoredErr); err != nil || list.Total == 0 {
		return list, err
	}
	if role == store.Rule || role == store.DeadEnd { // these are seldom true of one branch only
		v.elsewhere = nil
	}
	c := &chooser{Reader: r, view: v, list: &list, budget: budget, gist: GistOf(role), seen: map[int64]bool{}, texts: map[int64]bool{}}
	for _, m := range v.pinned {
		if m.Standing.Holds == role {
			c.seen[m.Seq], c.texts[store.Digest(entry.Document(m.Entry).Text)] = true, true
			list.Total--
		}
	}
	if c.choose(f, restored); c.err != nil {
		return list, c.err
	}
	// A report on a workflow's implementation fails its choice too. They are one dead end, which the earliest step names best.
	entries := slices.Clone(c.chosen)
	slices.Reverse(entries)
	entries = slices.CompactFunc(entries, func(a, b *store.Entry) bool {
		return role == store.DeadEnd && a.Standing.OutcomeIn == b.Standing.OutcomeIn && a.Workflow == b.Workflow && !a.Workflow.IsZero()
	})
	slices.Reverse(entries)
	list.Total = max(list.Total-len(c.chosen), 0) + len(entries)
	if list.Latest, err = r.reminders(entries); err != nil || len(c.away) == 0 {
		return list, err
	}
	v.elsewhere.Total += len(c.away)
	for _, e := range c.away {
		m, err := r.withEnding(e)
		if err != nil {
			return list, err
		}
		v.elsewhere.Latest = append(v.elsewhere.Latest, Reminder{Precedent: m})
	}
	return list, nil
}

// reminders returns one for each entry. It marks a decision that a later one may replace.
func (r *Reader) reminders(entries []*store.Entry) (list []Reminder, err error) {
	for _, e := range entries {
		m := Reminder{}
		if m.Precedent, err = r.withEnding(e); err != nil {
			return nil, err
		}
		if e.Standing.Holds == store.Decision {
			if m.Later, err = r.laterDecision(e); err != nil {
				return nil, err
			}
		}
		list = append(list, m)
	}
	return list, nil
}
