package main_test

import (
	"net/http"
	"strings"
	"testing"
)

// hidden is in every text and name of the project that the limited token may not see.
const hidden = "covert"

// guardedHome has entries 1 to 3 in the hidden project, and 4 in the project "own".
func guardedHome(t *testing.T) home {
	h := newHome(t)
	c := h.serve("--project", hidden+"-app")
	c.call("think", args{"thought": "## Decision\nCache invoices in Redis, because of the " + hidden + " totals", "session": hidden, "tags": hidden})
	c.call(occam, step(1, "context_analysis", hidden, "user_request", "Cache invoices in Redis, "+hidden, "session", "shared"))
	c.call(occam, step(2, "outcome_definition", hidden, "session", "shared"))
	c.call("think", args{"thought": "our own note on invoices", "project": "own", "session": "shared"})
	return h
}

func TestEveryRouteAgainstEveryToken(t *testing.T) {
	t.Parallel()
	h := guardedHome(t)
	s := h.serveHTTP()
	revoked, reader, outsider := h.token("revoked"), h.token("reader", "--read-only"), h.token("outsider", "--project", "own")
	send(t, s, 200, "GET", "/", revoked, nil)
	h.run("token", "revoke", "revoked")
	for path, limited := range map[string]int{
		"/": 200, "/search": 200, "/search?q=invoices": 200, "/projects": 200, "/sessions": 200, "/sessions/shared": 200, "/workflows": 200,
		"/audit": 200, "/static/base.css": 200, "/export?id=s:shared&format=jsonl": 200, "/export?project=own&format=html": 200,
		"/projects/" + hidden + "-app": 404, "/projects/" + hidden + "-app/decisions": 404, "/sessions/" + hidden: 404,
		"/workflows/w2": 404, "/thoughts/1": 404, "/export?id=w2&format=markdown": 404, "/export?project=" + hidden + "-app&format=jsonl": 404,
		"/metrics": 403, "/export?id=s:shared&format=bundle": 403,
	} {
		for _, token := range []string{"", revoked, "thinklog_guess"} {
			r := send(t, s, http.StatusUnauthorized, "GET", path, token, nil)
			contains(t, r.Body, "thinklog token add")
			contains(t, r.Header.Get("WWW-Authenticate"), "Bearer")
		}
		send(t, s, 200, "GET", path, reader, nil)
		lacks(t, send(t, s, limited, "GET", path, outsider, nil).Body, hidden)
	}
}

func TestEveryToolAgainstEveryToken(t *testing.T) {
	t.Parallel()
	h := guardedHome(t)
	s := h.serveHTTP()
	revoked, reader, outsider := h.token("revoked"), h.token("reader", "--read-only"), h.token("outsider", "--project", "own")
	h.run("token", "revoke", "revoked")
	for _, tt := range []struct {
		tool             string
		arguments        args
		reader, outsider string
	}{
		{"recall", args{"query": "invoices"}, hidden, "1 thought for"},
		{"recall", args{"scope": "all"}, "workflow=w2", "our own note"},
		{"recall", args{"query": "cover", "decisions_only": true}, hidden, "no match"},
		{"trace", args{"id": "s:shared"}, hidden, "our own note"},
		{"think", args{"thought": "## Decision\nCache invoices in Redis, because of the totals"}, "read-only", "Project: own"},
		{occam, step(1, "context_analysis", "x", "user_request", "Cache invoices in Redis"), "read-only", "Workflow: w6"},
		{occam, step(2, "outcome_definition", "Cache invoices in Redis"), "read-only", "#5 (own"},
	} {
		for _, token := range []string{"", revoked} {
			if r, err := s.Post(token, tt.tool, tt.arguments); err != nil || r.Status != http.StatusUnauthorized {
				t.Errorf("%s without a valid token: %d, %v", tt.tool, r.Status, err)
			}
		}
		reply, _ := s.Call(reader, tt.tool, tt.arguments)
		contains(t, reply, tt.reader)
		reply, err := s.Call(outsider, tt.tool, tt.arguments)
		check(t, err)
		contains(t, reply, tt.outsider)
		lacks(t, reply, hidden, "#1 ", "w2")
	}
}

func TestForbiddenLooksLikeAbsent(t *testing.T) {
	t.Parallel()
	h := guardedHome(t)
	s, single, double := h.serveHTTP(), h.token("single", "--project", "own"), h.token("double", "--project", "own", "--project", "more")
	before := len(h.entries())
	for _, tt := range []struct {
		token, tool, field string
		arguments          args
		forbidden, absent  string
	}{
		{single, "trace", "id", args{}, "#3", "#9"},
		{single, "trace", "id", args{}, "w2", "w9"},
		{single, "trace", "id", args{}, "s:" + hidden, "s:absent"},
		{single, "think", "supersedes", args{"thought": "x"}, "#3", "#9"},
		{single, "think", "project", args{"thought": "x"}, hidden + "-app", "absent-app"},
		{double, "think", "project", args{"thought": "x"}, hidden + "-app", "unfiled"},
		{single, occam, "workflow", step(3, "solution_exploration", "x"), "w2", "w9"},
		{single, "recall", "project", args{"query": "invoices", "scope": "project"}, strings.ToUpper(hidden) + "-app", "ABSENT-app"},
	} {
		answer := func(value string) string {
			tt.arguments[tt.field] = value
			r, err := s.Post(tt.token, tt.tool, tt.arguments)
			check(t, err)
			return strings.ReplaceAll(r.Body, strings.TrimPrefix(value, "s:"), "?")
		}
		if a, b := answer(tt.forbidden), answer(tt.absent); a != b {
			t.Errorf("%s %s:\nforbidden: %s\nabsent:    %s", tt.tool, tt.field, a, b)
		}
	}
	if after := len(h.entries()); after != before {
		t.Errorf("refused calls wrote %d entries", after-before)
	}
}
