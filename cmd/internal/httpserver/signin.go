package httpserver

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/viewer"
	"github.com/thinklog/thinklog/engine"
)

const (
	linkLife = 10 * time.Minute
	// maxBrowsers is how many sign-ins one token may have; a further one ends the oldest.
	maxBrowsers = 50
)

// link is the one-time code that signs in the person who runs the server.
type link struct {
	code    string
	expires time.Time
}

// SignInLink returns a link that signs in one browser as the person who runs the server, within ten minutes.
func (s *Server) SignInLink() string {
	l := &link{rand.Text(), time.Now().Add(linkLife)}
	s.link.Store(l)
	return s.URL() + "/signin?code=" + l.code
}

// redeem uses up the one-time code.
func (s *Server) redeem(code string) bool {
	l := s.link.Load()
	return l != nil && subtle.ConstantTimeCompare([]byte(code), []byte(l.code)) == 1 && s.link.CompareAndSwap(l, nil) && time.Now().Before(l.expires)
}

// cookieName has the port in it, because browsers share cookies between the ports of a host.
// Hosts that share a database must agree on a name, whatever their ports.
func (s *Server) cookieName() string {
	if s.Shared && !s.ViewerOnly {
		return "thinklog"
	}
	return fmt.Sprint("thinklog-", s.listener.Addr().(*net.TCPAddr).Port)
}

func (s *Server) setCookie(w http.ResponseWriter, id string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(), Value: id, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.cert != nil || s.BehindProxy,
	})
}

// dropsCookie reports whether a browser came without TLS to a server that expects a proxy to provide it.
// Except on loopback, such a browser would refuse the cookie, and show the sign-in page again without a word.
func (s *Server) dropsCookie(r *http.Request) bool {
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil || !s.BehindProxy || origin.Scheme != "http" {
		return false
	}
	name := origin.Hostname()
	return !net.ParseIP(name).IsLoopback() && !strings.HasSuffix("."+name, ".localhost")
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 32<<10)
	token, next := strings.TrimSpace(r.PostFormValue("token")), r.PostFormValue("next")
	if !viewer.IsOwnPage(next) {
		next = "/"
	}
	refuse := func(message string) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="thinklog"`)
		viewer.SignIn(w, http.StatusUnauthorized, message, next)
	}
	code := r.URL.Query().Get("code")
	switch {
	case s.dropsCookie(r):
		refuse("This page was opened without TLS, so the token was sent unencrypted, and the browser would not keep the sign-in. Open the https:// address of the server's proxy.")
		return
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
	case !s.redeem(code):
		refuse("That link was used already, or has expired. Run thinklog ui again for a new one.")
		return
	default:
		token = s.localToken
	}
	id, err := s.browsers.Issue(r.Context(), token, token)
	if err != nil {
		s.unavailable(w, err)
		return
	}
	s.setCookie(w, id, s.SessionTTL)
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(s.cookieName()); err == nil {
		if err := s.browsers.End(r.Context(), cookie.Value); err != nil {
			s.unavailable(w, err)
			return
		}
	}
	s.setCookie(w, "", -time.Second)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}
