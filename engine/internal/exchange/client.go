package exchange

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store/lazy"
)

const (
	// answerPatience is how long a server may take to connect and to say what a token allows. Other messages get messagePatience.
	answerPatience  = 15 * time.Second
	messagePatience = 2 * time.Minute
	// A server that is over its rate limit is asked this often, and waited for this long each time at most.
	maxAttempts   = 5
	maxRetryAfter = 30
)

// looksLikeURL also matches a URL that lacks a part, so that it is not taken for a folder.
var looksLikeURL = lazy.Regexp(`^(?:[A-Za-z][\w+.-]+:/|[^/\\]{2,}:\d+(?:/|$)|[^/\\]+@[^/\\]+:)`)

// serverURL returns a URL in its usual form. Its errors do not repeat the URL, which may hold a token.
func serverURL(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", problem.Invalid("a server's URL looks like https://thinklog.example.com; start a folder's name with ./ if it has a colon")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", problem.Invalid("the URL must not hold a token or a query, since other users can see a command line: set THINKLOG_TOKEN, or give --token-file")
	}
	addr, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	u.Host = strings.ToLower(u.Host)
	if u.Scheme == "http" && !addr.IsLoopback() && u.Hostname() != "localhost" {
		return "", problem.Invalid("with http://, the token and the entries would cross the network unencrypted: use https://, or a tunnel to 127.0.0.1")
	}
	// People have the address of the MCP route at hand.
	return u.Scheme + "://" + u.Host + strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/mcp"), nil
}

// client is a target that is a thinklog server.
type client struct{ *run }

func (c client) locate(context.Context) error {
	if strings.ContainsFunc(c.Token, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsGraphic(r) || r == ' ' }) {
		return problem.Invalid("the token has characters that no token has: give the one line that `thinklog token add` printed")
	}
	return nil
}

func (c client) open(ctx context.Context) error {
	err := c.call(ctx, http.MethodGet, grantRoute, nil, answerPatience, func(reply *http.Response) error {
		if json.NewDecoder(io.LimitReader(reply.Body, messageBytes)).Decode(&c.grant) != nil || c.grant.Version < 1 {
			return c.notThinklog()
		}
		return nil
	})
	if err != nil {
		return err
	}
	if c.grant.Version > version {
		return fmt.Errorf("%s syncs in a way that this release does not know: upgrade thinklog", c.target.name)
	}
	return c.pairProjects(ctx)
}

func (c client) notThinklog() error {
	return fmt.Errorf("%s does not answer as a thinklog server that can sync: check the URL, or upgrade the server", c.target.name)
}

func (c client) holding() *holding {
	if c.state.Holdings[""] == nil {
		c.state.Holdings[""] = new(holding)
	}
	return c.state.Holdings[""]
}

// callEntries calls the route of entries from one position, and returns the position that the reply gives.
func (c client) callEntries(ctx context.Context, method string, from position, body []byte, read func(io.Reader) error) (to position, err error) {
	route := entriesRoute + "?" + url.Values{"after": {strconv.FormatInt(from.After, 10)}, "mark": {from.Mark}}.Encode()
	err = c.call(ctx, method, route, body, messagePatience, func(reply *http.Response) (err error) {
		to.Mark, to.more = reply.Header.Get(markHeader), reply.Header.Get(moreHeader) == "true"
		to.After, err = strconv.ParseInt(reply.Header.Get(afterHeader), 10, 64)
		if err != nil || len(to.Mark) > 100 || to.more && to.After <= from.After {
			return c.notThinklog()
		}
		if err := read(reply.Body); err != nil {
			return fmt.Errorf("the reply of %s%s?after=%d was refused: %w", c.target.name, entriesRoute, from.After, err)
		}
		return nil
	})
	return to, err
}

// pull fetches each message while the one before is stored.
func (c client) pull(ctx context.Context) error {
	var storing errgroup.Group
	for from, more := c.state.Position, true; more; {
		var p ingest.Parcel
		later := false
		to, err := c.callEntries(ctx, http.MethodGet, from, nil, func(body io.Reader) (err error) {
			if p, err = c.Importer.ReadParcel(body); errors.Is(err, ingest.ErrLater) {
				later = true
				return nil
			}
			return err
		})
		if err = cmp.Or(storing.Wait(), err); err != nil {
			return err
		}
		storing.Go(func() error {
			h := c.holding()
			_, err := c.receive(ctx, p, h)
			if err == nil {
				c.state.Position, h.Later = to, h.Later || later
			}
			return err
		})
		from, more = to, to.more
	}
	err := storing.Wait()
	if c.holding().Later {
		c.noteTrouble(fmt.Errorf("%s: %w", c.target.name, ingest.ErrLater))
	}
	return err
}

func (c client) push(ctx context.Context, gone *set) error {
	due, err := c.due(ctx, gone)
	if err != nil || len(due) == 0 {
		return err
	}
	if c.grant.ReadOnly {
		c.warn("the token is read-only, so %s stayed here", plain.Count(len(due), "entry"))
		return nil
	}
	return c.send(ctx, due, messageBytes, func(p *parcel) (*holding, error) {
		to, err := c.callEntries(ctx, http.MethodPost, c.state.Position, p.Bytes(), func(io.Reader) error { return nil })
		if err == nil {
			c.state.Position = to
		}
		return c.holding(), err
	})
}

// call gives read the reply to a request that has succeeded.
func (c client) call(ctx context.Context, method, route string, body []byte, patience time.Duration, read func(*http.Response) error) error {
	for attempt := 1; ; attempt++ {
		reply, err := c.request(ctx, method, route, body, patience)
		if err != nil {
			return c.withoutToken(err)
		}
		if reply.StatusCode == http.StatusOK {
			err = read(reply)
		} else {
			err = c.refusal(reply)
		}
		reply.Body.Close()
		wait, _ := strconv.Atoi(reply.Header.Get("Retry-After")) // without it, the refusal is reported
		mayRetry := reply.StatusCode == http.StatusTooManyRequests && wait >= 1 && wait <= maxRetryAfter && attempt < maxAttempts
		if !mayRetry || !sleep(ctx, time.Duration(wait)*time.Second) {
			return c.withoutToken(err)
		}
	}
}

// request follows no redirect, which could lead the token to another host or off TLS.
func (c client) request(ctx context.Context, method, route string, body []byte, patience time.Duration) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.target.name+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// Without the header, a server that is too old to sync answers with its page for signing in.
	req.Header.Set("Authorization", strings.TrimSpace("Bearer "+c.Token))
	req.Header.Set("Content-Type", linesType)
	web := http.Client{Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := web.Do(req)
	if os.IsTimeout(err) {
		return nil, fmt.Errorf("%s did not answer within %v", c.target.name, patience)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be reached: %w", c.target.name, errors.Unwrap(err))
	}
	return reply, nil
}

func (c client) refusal(reply *http.Response) error {
	code := reply.StatusCode
	switch {
	case code == http.StatusConflict:
		return errOtherLog
	case code == http.StatusUnauthorized && c.Token == "":
		return problem.Denied("%s needs a token: set THINKLOG_TOKEN, or give --token-file. On the server, `thinklog token add NAME` makes one", c.target.name)
	case code == http.StatusUnauthorized:
		return problem.Denied("%s does not know the token, or has revoked it: give a new one in THINKLOG_TOKEN or --token-file, with --keep if servers repeat this sync", c.target.name)
	case code == http.StatusNotFound:
		return c.notThinklog()
	case code/100 == 3:
		return fmt.Errorf("%s redirects, and a token is not sent on: give the URL that it leads to", c.target.name)
	}
	var said []byte
	if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/plain") {
		said, _ = io.ReadAll(io.LimitReader(reply.Body, 64<<10)) // the status alone says enough
	}
	return fmt.Errorf("%s answered %d: %s", c.target.name, reply.StatusCode, plain.Line(cmp.Or(c.hideToken(string(said)), http.StatusText(reply.StatusCode)), 300))
}

// withoutToken keeps a server or a proxy that repeats the token from putting it in a message.
func (c client) withoutToken(err error) error {
	if err == nil || c.hideToken(err.Error()) == err.Error() {
		return err
	}
	return errors.New(c.hideToken(err.Error()))
}

func (c client) hideToken(text string) string {
	if len(c.Token) < 8 { // no token is that short
		return text
	}
	return strings.ReplaceAll(text, c.Token, "[token]")
}
