package retrieve

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/rank"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
)

const (
	maxAlikeTerms = 96 // distinct terms of a text, from its start
	maxAlikeBytes = 4 << 10
	// So many of the entries that share most words with a text are measured, and so many that are closest in meaning.
	maxSharers, maxClose = 24, 12
	// For a decision, so are this many of the decisions that share most.
	maxDecisions = 8
	// So are the last few entries of its session and of its project, if they come within reach entries.
	lastOfSession, lastOfProject, reach = 8, 4, 256

	shortRemark = 20 // words
	// Fewer shared words than this may be chance. More only show that the texts are long.
	enoughTerms = 6
	// Two short texts share fewer than this by chance, even where nothing else is like them.
	leastTerms = 3
)

// Alike is a document that may be on the matter of a text.
type Alike struct {
	Seq int64
	// Later says that it was written after the text, and Copy that it has the same text.
	Later, Copy bool
	SameSession bool
	Decision    bool
	Terms       int     // how many of the text's words it has
	Share       float64 // of the text's words, with rare ones counted most. It is less for a longer document
	// Remarked says that the text is a short remark which comes right after it. Such a text has too few words to show what it is about.
	Remarked bool
	// Odds says, as a logarithm, how likely it is that the two are on one matter.
	Odds float64
	// These say which of the bars Odds reaches.
	Plausible, Strong, Sure bool
	Features                rank.Pair
	ByMeaning               bool // both have vectors
}

// Comparison asks for the documents of a project that are like a text.
type Comparison struct {
	// Document need not be in the index. Its Seq is then 0, and it counts as the last entry.
	shard.Document
	// AmongCaptured compares it with the captured documents in place of the others.
	AmongCaptured bool
	// WordsOnly does without the model.
	WordsOnly bool
	// Lead, if set, repeats the words that matter most. Of a long text, only these and the start are compared.
	Lead string
	// Also lists entries that are measured even if others are more alike.
	Also []int64
	// Except lists terms that do not count.
	Except []string
}

// Alike returns the documents that may be on the matter of a text, the likeliest first. It reads only the index.
// It calls meaning on another core, and that returns nil if there is no model.
func (r *Ranker) Alike(v *shard.View, c Comparison, meaning func() vector.Comparer) (found []Alike, err error) {
	err = r.withWorkspace(func(s *workspace) error {
		projects := []store.ID{c.Project}
		t := &text{Comparison: &c, postings: newPostings(v, s, projects, c.AmongCaptured), seq: cmp.Or(c.Seq, v.Size()+1)}
		if t.total.Docs == 0 {
			return nil
		}
		compare := func() {
			comparer := meaning()
			if comparer == nil {
				return
			}
			if members, err := newPostings(v, new(workspace), projects, c.AmongCaptured).ofProjects(projects); err == nil {
				t.meaning = comparer(selection(v, members, members.Clone().Clear(uint(t.seq))))
			}
		}
		if err := compareWhile(compare, func() error { return t.scoreSharers(&r.holders) }); err != nil {
			return err
		}
		found = t.measure(t.candidates())
		judgeAlike(found, r.InUse())
		return nil
	})
	return found, err
}

// text is one Comparison under way.
type text struct {
	*Comparison
	*postings
	seq     int64
	row     shard.Row
	weight  float64 // of its terms together
	meaning *vector.Comparison
	cells   cells
}

// scoreSharers gives each entry the weight and the number of the terms that it shares with the text.
func (t *text) scoreSharers(cache *holderCache) error {
	terms, start, length := make([]string, 0, maxAlikeTerms), analyze.Truncate(t.Text, maxAlikeBytes), 0
	analyze.Tokens(t.Lead+"\n"+start, func(token *analyze.Token) {
		if !token.Stop && token.Start > len(t.Lead) {
			length++
		}
		if token.Distinctive() && len(terms) < maxAlikeTerms && !slices.Contains(terms, token.Term) && !slices.Contains(t.Except, token.Term) {
			terms = append(terms, token.Term)
		}
	})
	project := shard.ProjectID(t.Project, t.AmongCaptured)
	t.row = t.Row(t.seq)
	isIndexed := t.row.Project == project
	if t.row.Length == 0 {
		t.row = shard.RowOf(&t.Document)
		t.row.Length = uint32(max(length*len(t.Text)/max(len(start), 1), 1))
	}
	t.row.Project = project
	t.cells = t.sparseCells(t.Size())
	for _, term := range terms {
		holders, err := cache.of(t.postings, projectTerm{t.row.Project, term})
		if err != nil {
			return err
		}
		others := int64(holders.count)
		if isIndexed {
			others = max(others-1, 0)
		}
		weight := math.Pow(rarity(t.total, others+1), 2)
		t.weight += weight
		for _, seq := range holders.latest {
			if int(seq) >= len(t.cells) { // the list may come from a newer view
				break
			}
			c := &t.cells[seq]
			if c.terms == 0 {
				t.sharers = append(t.sharers, seq)
			}
			c.score, c.terms = c.score+float32(weight), c.terms+1
		}
	}
	return nil
}

// bestSharers returns the n entries, or the n decisions, that share most with the text.
func (t *text) bestSharers(n int, onlyDecisions bool) []uint32 {
	best, floor := make([]uint32, 0, n+1), float32(0)
	byScore := func(a, b uint32) int {
		return cmp.Or(cmp.Compare(t.cells[b].score, t.cells[a].score), cmp.Compare(b, a))
	}
	for _, seq := range t.sharers {
		if t.cells[seq].score < floor || onlyDecisions && !t.Row(int64(seq)).Decision {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, seq, byScore)
		best = slices.Insert(best, at, seq)
		if len(best) > n {
			best, floor = best[:n], t.cells[best[n-1]].score
		}
	}
	return best
}

// candidates returns the entries to measure. Those that come just before the text have their place, from 1, and the others 0.
func (t *text) candidates() map[int64]int {
	places := map[int64]int{}
	for _, seq := range t.Also {
		places[seq] = 0
	}
	sharers := maxSharers
	if t.AmongCaptured { // one conversation may have that many turns on a matter
		sharers *= 3
	}
	best := t.bestSharers(sharers, false)
	if t.row.Decision {
		best = append(best, t.bestSharers(maxDecisions, true)...)
	}
	for _, seq := range best {
		places[int64(seq)] = 0
	}
	for i := 0; t.meaning != nil && i < min(len(t.meaning.Nearest), maxClose); i++ {
		places[t.meaning.Nearest[i].Seq] = 0
	}
	inProject, inSession := 0, 0
	for seq := t.seq - 1; seq >= max(t.seq-reach, 1) && inSession < lastOfSession; seq-- {
		row := t.Row(seq)
		if row.Project != t.row.Project {
			continue
		}
		inProject++
		if row.Session == t.row.Session {
			inSession++
			places[seq] = inSession
		} else if inProject <= lastOfProject {
			places[seq] = inProject
		}
	}
	delete(places, t.seq)
	return places
}

// measure returns the candidates with the features that each has by itself. Of those with one text it keeps the latest.
func (t *text) measure(places map[int64]int) (found []Alike) {
	type version struct {
		digest             int64
		later, sameSession bool
	}
	seen := map[version]bool{}
	for _, seq := range slices.Backward(slices.Sorted(maps.Keys(places))) {
		row := t.Row(seq)
		later := follows(row, seq, t.row, t.seq)
		v := version{row.Digest, later, row.Session == t.row.Session}
		if row.Project != t.row.Project || seen[v] && !slices.Contains(t.Also, seq) {
			continue
		}
		seen[v] = true
		shared := float64(t.cells[seq].score) / max(t.weight, 1e-9)
		a := Alike{
			Seq: seq, Later: later, Copy: row.Digest == t.row.Digest, SameSession: v.sameSession, Decision: row.Decision,
			Terms: int(t.cells[seq].terms), Share: shared * evenOut(t.row.Length, row.Length),
		}
		a.Features = rank.Pair{
			Share: math.Sqrt(shared * evenOut(min(t.row.Length, maxAlikeTerms), row.Length)), Terms: math.Log1p(float64(min(a.Terms, enoughTerms))), Size: rank.Size(t.total.Docs),
			Length:      rank.Length(t.row.Length) + rank.Length(row.Length),
			SameSession: rank.OneIf(a.SameSession), Decisions: rank.OneIf(t.row.Decision && row.Decision),
		}
		a.Remarked = places[seq] == 1 && !later && t.row.Length <= shortRemark && !t.row.Decision && (a.SameSession || a.Terms > 0)
		if places[seq] > 0 {
			a.Features.Next = 1 / math.Sqrt(float64(places[seq]))
		}
		if t.meaning != nil {
			closeness, embedded := t.meaning.Of(seq)
			a.Features.Cosine, a.Features.Z, a.ByMeaning = closeness.Cosine, closeness.Z, embedded
		}
		found = append(found, a)
	}
	return found
}

// evenOut is below 1 for a document that is longer than the text, and so has more of its words by chance.
func evenOut(text, document uint32) float64 {
	return math.Sqrt(2 * float64(text) / float64(text+document))
}

// judgeAlike adds the features that depend on the other candidates, judges each, and sorts them by their odds.
func judgeAlike(found []Alike, w *rank.Weights) {
	// The trainer sees hardly a crowd that is more alike than this. Many near copies are all on one matter.
	const crowd, mostAlike = 10, 0.45
	likeness := func(a *Alike) float64 { return a.Features.Share + a.Features.Cosine }
	slices.SortStableFunc(found, func(a, b Alike) int { return cmp.Compare(likeness(&b), likeness(&a)) })
	var share, cosine float64
	for _, a := range found[:min(len(found), crowd)] {
		share, cosine = share+a.Features.Share/crowd, cosine+a.Features.Cosine/crowd
	}
	earlier := 0
	for i := range found {
		a := &found[i]
		a.Features.CrowdShare, a.Features.CrowdCosine, a.Features.Place = min(share, mostAlike), min(cosine, mostAlike), math.Log1p(float64(earlier))
		if !a.Later {
			earlier++
		}
		model := w.Matter.For(a.ByMeaning)
		a.Odds = model.Odds(&a.Features)
		a.Plausible, a.Strong, a.Sure = a.Odds >= model.Plausible, a.Odds >= model.Strong, a.Odds >= model.Sure && (a.ByMeaning || a.Terms >= leastTerms)
	}
	slices.SortStableFunc(found, func(a, b Alike) int { return cmp.Compare(b.Odds, a.Odds) })
}

// maxCorrected is how many thoughts one may be guessed to correct.
const maxCorrected = 4

// MayBeCorrected returns those of the documents like a text that are worth remembering, since the text may correct them.
func MayBeCorrected(found []Alike) []Alike {
	found = slices.DeleteFunc(slices.Clone(found), func(a Alike) bool { return !a.Plausible || a.Later || a.Copy })
	return found[:min(len(found), maxCorrected)]
}
