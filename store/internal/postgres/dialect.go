package postgres

import (
	"regexp"
	"strconv"
	"sync"
)

// rewrites turns the phrases that only SQLite knows into PostgreSQL's, in order. All else in the journal's SQL is the same in both.
var rewrites = sync.OnceValue(func() (all []rewrite) {
	for _, r := range [][2]string{
		// These only steer SQLite's planner.
		{` INDEXED BY \w+| NOT INDEXED`, ``},
		{`CROSS (JOIN \w+( \w+)? (ON|USING) )`, `$1`},
		{`([ (])\+(\w)`, `$1$2`},
		{`\? \+ 0`, `?`},
		// These are the two ways in which a query is given entry numbers.
		{`SELECT value FROM json_each\(\?\)`, `SELECT value::bigint FROM json_array_elements_text(encode(?, 'escape')::json)`},
		{`substr\(\?, ([^,]+), 1\) = x'01'`, `substr(?::bytea, ($1)::integer, 1) = '\x01'`},
		// schema.sql says why.
		{`m\.path >= \? AND m\.path < \?`, `path_within(m.path, ?, ?)`},
	} {
		all = append(all, rewrite{regexp.MustCompile(r[0]), r[1]})
	}
	return all
})

type rewrite struct {
	phrase *regexp.Regexp
	with   string
}

// translate rewrites a statement, and numbers its parameters. No statement has a question mark in a string.
func translate(query string) string {
	for _, r := range rewrites() {
		query = r.phrase.ReplaceAllString(query, r.with)
	}
	var numbered []byte
	for i, n := 0, 0; i < len(query); i++ {
		if query[i] != '?' {
			numbered = append(numbered, query[i])
			continue
		}
		numbered = append(numbered, '$')
		if i+1 == len(query) || query[i+1] < '0' || query[i+1] > '9' {
			n++
			numbered = strconv.AppendInt(numbered, int64(n), 10)
		}
	}
	return string(numbered)
}
