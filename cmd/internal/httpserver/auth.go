package httpserver

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/time/rate"

	"github.com/thinklog/thinklog/cmd/internal/viewer"
	"github.com/thinklog/thinklog/engine"
)

// syncCaller is callerOf, except that entries which come without a token keep the authors that they name.
func (s *Server) syncCaller(r *http.Request) engine.Caller {
	if s.NoAuth {
		return engine.Caller{}
	}
	return callerOf(r)
}

const tokenHint = "A valid token is needed: send the header \"Authorization: Bearer TOKEN\". On the server, `thinklog token add NAME` makes one."

// authenticated lets through requests with a token that is valid now, within its rate and the memory that is left.
// For pages, a browser's sign-in counts too.
func (s *Server) authenticated(pages bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{memory: s.memory}
		defer v.shrink(0)
		if !v.admit(w, requestOverhead) { // no more until the token is checked, so that strangers cannot use up the budget
			return
		}
		distrust := s.strangers.trust(r) // before the check, since a slow journal is not the client's fault
		c, err := s.identify(r, pages)
		if err != nil {
			distrust()
		}
		v.shrink(0)
		if errors.Is(err, engine.ErrDenied) {
			w.Header().Set("WWW-Authenticate", `Bearer realm="thinklog"`)
			if pages && r.Header.Get("Authorization") == "" && !seeksOAuth(r) {
				viewer.SignIn(w, http.StatusUnauthorized, "", r.URL.RequestURI())
			} else {
				http.Error(w, tokenHint, http.StatusUnauthorized)
			}
			return
		} else if err != nil {
			s.unavailable(w, err)
			return
		}
		if recorded, ok := w.(*response); ok {
			recorded.author = c.Author
		}
		wait := s.limitRate(c.Author)
		if wait > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(wait))
			http.Error(w, "This token is over its rate limit, and nothing was recorded. Wait as Retry-After says.", http.StatusTooManyRequests)
			return
		}
		v.caller = c
		if v.admit(w, memoryFor(r)) {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitKey{}, v)))
		}
	})
}

// seeksOAuth reports whether a request is from an MCP client that was refused, and now looks for a way to sign in.
// It shows its user whatever it gets, so that must not be a page.
func seeksOAuth(r *http.Request) bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead || strings.Contains(r.URL.Path, "/.well-known/")
}

// identify asks the journal each time, so that a token stops working the moment it is revoked.
func (s *Server) identify(r *http.Request, pages bool) (engine.Caller, error) {
	if s.NoAuth {
		return s.Local, nil
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return s.engine.Authenticate(r.Context(), strings.TrimSpace(secret))
	}
	if cookie, err := r.Cookie(s.cookieName()); pages && err == nil {
		token, found, err := s.browsers.Find(r.Context(), cookie.Value, false)
		switch {
		case err != nil:
			return engine.Caller{}, err
		case found && token == s.localToken:
			return s.Local, nil
		case found:
			return s.engine.Authenticate(r.Context(), token)
		}
	}
	return engine.Caller{}, engine.ErrDenied
}

// limitRate returns 0 if a token's request may go on, and otherwise the seconds to wait.
func (s *Server) limitRate(name string) int {
	burst := int(min(max(s.RateLimit, 5), math.MaxInt32)) // a handshake or a page is a few requests at once
	stored, _ := s.buckets.LoadOrStore(name, rate.NewLimiter(rate.Limit(s.RateLimit), burst))
	bucket := stored.(*rate.Limiter)
	if s.RateLimit == 0 || bucket.Allow() {
		return 0
	}
	return max(int(math.Ceil((1-bucket.Tokens())/s.RateLimit)), 1)
}
