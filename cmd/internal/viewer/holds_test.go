package viewer_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/thinklog/thinklog/engine"
)

func TestProjectPageShowsWhatHoldsAndCountsTheRest(t *testing.T) {
	s, app := newSite(t), engine.Caller{Project: "app"}
	for i := range 39 {
		s.think(app, engine.Thought{Text: fmt.Sprintf("Rule %d.", i), Tags: []string{"rule"}})
	}
	s.think(app, engine.Thought{Text: "It was broken.", About: 39, Outcome: "failed"})
	s.think(app, engine.Thought{Text: "Use spaces.", Supersedes: []int64{38}})
	s.expect("/projects/app", http.StatusOK, "Use spaces.", "Rule 38.", `<a href="/projects/app/holds/rule">34 more</a>`)
	s.lacks("/projects/app", `class="superseded"`, "Dead ends", "Rule 37.")
	s.expect("/projects/app/holds/rule", http.StatusOK, "Use spaces.", "39 thoughts")
	s.lacks("/projects/app/holds/rule", "Rule 37.")
	s.expect("/projects/app/holds/dead_end", http.StatusOK, "There are none now")
	s.expect("/projects/app/holds/other", http.StatusNotFound)
}

func TestOpenAndAnsweredQuestionsAreToldApart(t *testing.T) {
	s, app := newSite(t), engine.Caller{Project: "app"}
	question := s.think(app, engine.Thought{Text: "Which port?", Tags: []string{"question"}})
	const list = "/search?project=app&tag=question"
	answer := s.think(app, engine.Thought{Text: "8080.", About: question})
	s.expect(list, http.StatusOK, ">Answered<")
	s.lacks(list, ">Open<")
	s.think(app, engine.Thought{Text: "That was the old one.", About: answer, Outcome: "retracted"})
	s.expect(list, http.StatusOK, ">Open<")
	s.lacks(list, "Answered")
}
