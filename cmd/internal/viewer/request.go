package viewer

import (
	"net/http"
	"net/url"
	"slices"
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

// with returns a link to the same page with some parameters changed, given as names and values. "" removes one.
func (r request) with(changes ...string) string {
	q := r.URL.Query()
	for pair := range slices.Chunk(changes, 2) {
		q.Set(pair[0], pair[1])
		if pair[1] == "" {
			q.Del(pair[0])
		}
	}
	return strings.TrimSuffix(r.URL.EscapedPath()+"?"+q.Encode(), "?")
}

// entryNumber returns 0 if the parameter is absent.
func (r request) entryNumber(key string) (int64, error) {
	if r.param(key) == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(r.param(key), 10, 64)
	if err != nil || n < 0 {
		return 0, engine.Invalid(key + " must be an entry's number, such as 12")
	}
	return n, nil
}
