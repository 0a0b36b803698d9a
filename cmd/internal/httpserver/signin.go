package httpserver

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/viewer"
	"github.com/thinklog/thinklog/engine"
)

const (
	linkLife = 10 * time.Minute
	// maxBrowsers is how many sign-ins one token may have; a further one ends the oldest.
	maxBrowsers = 50
)

// browsers holds the sign-ins, in memory only: the browser's cookie is not the token.
type browsers struct {
	mu    sync.Mutex
	byID  map[string]browser
	links map[string]time.Time // one-time codes, and when they expire
}

type browser struct {
	token   string // "" for the person who runs the server
	expires time.Time
}

func (b *browsers) add(token string, life time.Duration) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byID == nil {
		b.byID = map[string]browser{}
	}
	maps.DeleteFunc(b.byID, func(_ string, old browser) bool { return time.Now().After(old.expires) })
	count, oldest := 0, ""
	for id, old := range b.byID {
		if old.token == token {
			if count++; oldest == "" || old.expires.Before(b.byID[oldest].expires) {
				oldest = id
			}
		}
	}
	if count >= maxBrowsers {
		delete(b.byID, oldest)
	}
	id := rand.Text()
	b.byID[id] = browser{token, time.Now().Add(life)}
	return id
}

func (b *browsers) find(id string) (browser, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	found := b.byID[id]
	return found, time.Now().Before(found.expires)
}

func (b *browsers) remove(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.byID, id)
}

// redeem uses up a one-time code.
func (b *browsers) redeem(code string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	expires := b.links[code]
	delete(b.links, code)
	return time.Now().Before(expires)
}

// SignInLink returns a link that signs in one browser as the person who runs the server, within ten minutes.
func (s *Server) SignInLink() string {
	s.browsers.mu.Lock()
	defer s.browsers.mu.Unlock()
	code := rand.Text()
	s.browsers.links = map[string]time.Time{code: time.Now().Add(linkLife)}
	return s.URL() + "/signin?code=" + code
}

// cookieName has the port in it, because browsers share cookies between the ports of a host.
func (s *Server) cookieName() string {
	return fmt.Sprint("thinklog-", s.listener.Addr().(*net.TCPAddr).Port)
}

func (s *Server) setCookie(w http.ResponseWriter, id string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(), Value: id, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.cert != nil || s.BehindProxy,
	})
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 32<<10)
	token, next := strings.TrimSpace(r.PostFormValue("token")), r.PostFormValue("next")
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") {
		next = "/" // only pages of this server
	}
	refuse := func(message string) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="thinklog"`)
		viewer.SignIn(w, http.StatusUnauthorized, message, next)
	}
	switch code := r.URL.Query().Get("code"); {
	case r.Method == http.MethodPost:
		if _, err := s.engine.Authenticate(r.Context(), token); errors.Is(err, engine.ErrDenied) {
			refuse("That token is not known, or was revoked.")
			return
		} else if err != nil {
			s.unavailable(w, err)
			return
		}
	case code == "" || r.Method != http.MethodGet:
		refuse("")
		return
	case !s.browsers.redeem(code):
		refuse("That link was used already, or has expired. Run thinklog ui again for a new one.")
		return
	}
	s.setCookie(w, s.browsers.add(token, s.SessionTTL), s.SessionTTL)
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(s.cookieName()); err == nil {
		s.browsers.remove(cookie.Value)
	}
	s.setCookie(w, "", -time.Second)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}
