package redact

import (
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

var (
	// cookieList matches from the end of a trigger to the first cookie of a header, a flag or an assignment.
	cookieList = lazy.Regexp(`^(?:\\?["']?\]?(?: ?[:=]|,)? *\\?["']?)[\w.-]+=`)
	cookie     = lazy.Regexp(`^[\s\\"':=,;\]]*([\w.%-]+)="?(\[redacted: [\w ]+\]|[^\s;,"'\x60\\]*)"?(?:; ?(?i:secure|httponly))*`)
	// Sites name their session cookies freely, so any random value goes, except under these names.
	harmlessCookie = lazy.Regexp(`(?i)^(?:path|domain|expires|_ga\w*|_gid|_fbp|_gcl\w*)$`)
	sessionCookie  = lazy.Regexp(`(?i)sess|sid$|auth|token|jwt|remember`)
)

// cookies finds the secret values in a list of cookies. It leaves their names, attributes and preferences.
func (s *scanner) cookies(_, at int) int {
	if !cookieList().MatchString(s.text[at:min(at+100, len(s.text))]) {
		return at - 1
	}
	for {
		m := cookie().FindStringSubmatchIndex(s.text[at:])
		if m == nil {
			return at - 1
		}
		label, v := s.text[at+m[2]:at+m[3]], unquote(s.text, at+m[4], at+m[5])
		if isLongAndRandom(v) && !harmlessCookie().MatchString(label) ||
			sessionCookie().MatchString(label) && looksLikePassword(v.text) && !isPlaceholder(v.text) && !mayBeStandIn(v.text) {
			s.add(v.start, v.end(), "cookie")
		}
		at += m[1]
		if !strings.HasPrefix(s.text[at:], ";") {
			return at - 1
		}
	}
}
