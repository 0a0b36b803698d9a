package viewer

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine"
)

// request is an HTTP request with who made it.
type request struct {
	*http.Request
	caller engine.Caller
	query  url.Values
}

func (r request) param(key string) string { return strings.TrimSpace(r.query.Get(key)) }

// name returns the project or session that the path names.
func (r request) name() string { return nameIn(r.PathValue("name")) }

// with returns a link to the same page with one parameter changed, or for "", removed.
func (r request) with(key, value string) string {
	q := r.URL.Query()
	if q.Set(key, value); value == "" {
		q.Del(key)
	}
	return strings.TrimSuffix(r.URL.EscapedPath()+"?"+q.Encode(), "?")
}

// pageNumber returns the page asked for, from 1 to last.
func (r request) pageNumber(last int) (int, error) {
	if r.param("page") == "" {
		return 1, nil
	}
	n, err := strconv.Atoi(r.param("page"))
	if err != nil || n < 1 || n > last {
		return 0, mistake(fmt.Sprintf("page must be a number from 1 to %s", number(last)))
	}
	return n, nil
}

// entryNumber returns 0 if the parameter is absent.
func (r request) entryNumber(key string) (int64, error) {
	if r.param(key) == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(r.param(key), 10, 64)
	if err != nil || n < 0 {
		return 0, mistake(key + " must be an entry's number, such as 12")
	}
	return n, nil
}

// filters are the fields of a filter form, as they were typed.
type filters struct {
	Project, Session, Tag, Since, Until, File, Branch string
}

func (r request) filters() filters {
	return filters{r.param("project"), r.param("session"), r.param("tag"), r.param("since"), r.param("until"), r.param("file"), r.param("branch")}
}

// Set reports whether any filter is in use.
func (f filters) Set() bool { return f != filters{} }

func (f filters) parse() (engine.Filter, error) {
	parsed := engine.Filter{Project: f.Project, Session: f.Session, Tag: f.Tag, File: f.File, Branch: f.Branch}
	err := parsed.SetPeriod(f.Since, f.Until)
	return parsed, err
}

// maxChoices bounds the menu of projects. The others can be reached from their own pages.
const maxChoices = 200

// form is the filters with the projects to choose from.
type form struct {
	filters
	Choices []string // without the chosen one
}

func (v *viewer) form(r request) (form, error) {
	f := form{filters: r.filters()}
	projects, err := v.engine.Projects(r.Context(), r.caller)
	for _, p := range projects[:min(len(projects), maxChoices)] {
		if !strings.EqualFold(p.Name, f.Project) {
			f.Choices = append(f.Choices, p.Name)
		}
	}
	return f, err
}
