package recall

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// documents gives the index the texts of the candidates that keep accepts. Those come from the journal, so no index can show erased text.
func (r *Reader) documents(keep func(*store.Entry) bool) search.Loader {
	return func(seqs []int64) (docs []search.Document, err error) {
		entries, err := r.Load(seqs)
		for _, e := range entries {
			if entry.Recallable(e) && keep(e) {
				docs = append(docs, entry.Document(e))
			}
		}
		return docs, err
	}
}

func (r *Reader) searchThoughts(ask search.Query) (search.Result, error) {
	return r.index.Search(r.documents(func(e *store.Entry) bool { return !entry.TakenBack(e) }), ask)
}

// homes returns the projects whose hits come first: the one that the question names, and the caller's.
func (r *Reader) homes(q question, f store.Filter) (homes []store.Project) {
	for _, p := range []store.Project{q.project, r.Scope.Here} {
		if !p.ID.IsZero() && p.Name != project.Unfiled && !slices.Contains(homes, p) && (f.Projects == nil || slices.Contains(f.Projects, p.ID)) {
			homes = append(homes, p)
		}
	}
	return homes
}

// answer returns the hits within f for a query's text, and the name of the project that the question
// was asked of, if that is not the caller's. sessions is the caller's.
func (r *Reader) answer(q Query, asked question, f store.Filter, sessions []store.ID) (found search.Result, askedOf string, err error) {
	ask := search.Query{
		Text: q.Text, Filter: f, Limit: max(q.Limit, defaultLimit), Quick: q.Short, Now: r.Scope.Now,
		Aside: asked.aside(), FavourSince: asked.period.From, FavourUntil: asked.period.To,
	}
	if len(sessions) > 0 {
		ask.Session = sessions[0]
	}
	homes := r.homes(asked, f)
	for _, home := range homes {
		ask.FirstProjects = append(ask.FirstProjects, home.ID)
	}
	var own []search.Hit
	if len(homes) > 1 {
		if own, err = r.ownAnswers(ask, asked); err != nil {
			return found, "", err
		}
	}
	if len(own) == 0 {
		askedOf = asked.project.Name
	}
	listed, err := r.list(q, asked, f, homes)
	if err != nil {
		return found, "", err
	}
	// A question such as "what did we do last week" has no words that are worth a search.
	listIsAll := asked.general && asked.topic == anything && len(listed) > 0
	if !listIsAll {
		found, err = r.searchBoth(ask)
	}
	found.Hits = slices.Concat(own, asHits(listed), found.Hits)
	return found, askedOf, err
}

// ownAnswers is for a question that has the name of another project. If the caller's project uses that name too, as many use
// "test" and "api", it may be only a word of the question. ownAnswers then returns the caller's strong hits for the whole
// question, except those that have the name and none of its other words.
func (r *Reader) ownAnswers(ask search.Query, asked question) ([]search.Hit, error) {
	ask.Filter.Projects = []store.ID{r.Scope.Here.ID}
	ask.FirstProjects = nil
	ask.Aside = asked.period.Phrase
	found, err := r.searchThoughts(ask)
	name := search.Terms(asked.project.Name)
	asksMore := !containsAll(name, search.Terms(ask.Text))
	var answers []search.Hit
	usesName := false
	for _, hit := range found.Hits {
		matched := search.Terms(strings.Join(hit.Score.Matched, " "))
		usesName = usesName || containsAll(matched, name)
		hasOnlyName := asksMore && slices.Equal(matched, name)
		if !hit.Weak && !hasOnlyName {
			answers = append(answers, hit)
		}
	}
	if !usesName {
		return nil, err
	}
	return answers, err
}

func containsAll(terms, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(term string) bool { return !slices.Contains(terms, term) })
}

// list returns the entries that a query asks for otherwise than by their words: those on a topic, or those behind a path or a commit.
func (r *Reader) list(q Query, asked question, f store.Filter, homes []store.Project) ([]*store.Entry, error) {
	if !asked.general {
		return r.onCode(q, f)
	}
	if len(homes) > 0 && (q.Scope != "all" || homes[0] == asked.project) {
		f.Projects = []store.ID{homes[0].ID}
	}
	if asked.period.Phrase != "" && f.Since.IsZero() && f.Until.IsZero() {
		f.Since, f.Until = asked.period.From, asked.period.To
	}
	return r.onTopic(asked.topic, f, q.Limit+1)
}

func asHits(entries []*store.Entry) (hits []search.Hit) {
	for _, e := range entries {
		hits = append(hits, search.Hit{Document: entry.Document(e)})
	}
	return hits
}

func sameThought(a, b *store.Entry) bool { return store.Digest(a.Thought) == store.Digest(b.Thought) }
