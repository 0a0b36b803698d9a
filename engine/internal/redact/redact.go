// Package redact removes credentials from text. It knows them by their shape or by
// what they are assigned to, so it cannot find a bare password in a sentence.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// rule finds one kind of credential.
type rule struct {
	kind string
	// The pattern is tried only where one of the triggers stands, which keeps ordinary
	// text cheap. Its first group is the secret.
	triggers []string
	pattern  *regexp.Regexp
	// A token must start a word; a trigger within a word is part of something else.
	token bool
	// real tells a secret from a placeholder or code. nil accepts every match.
	real func(secret string) bool
}

var rules = sync.OnceValue(func() []rule {
	token := func(kind, pattern string, triggers ...string) rule {
		return rule{kind, triggers, regexp.MustCompile("^(" + pattern + ")"), true, nil}
	}
	random := func(r rule) rule {
		r.real = looksRandom
		return r
	}
	return []rule{
		token("AWS access key", `A[KS]IA[A-Z0-9]{16}\b`, "akia", "asia"),
		token("Google API key", `AIza[\w-]{30,}`, "aiza"),
		token("Google token", `ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}`, "ya29.", "gocspx-"),
		token("GitHub token", `gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
		token("GitLab token", `glpat-[\w-]{20,}`, "glpat-"),
		token("Slack token", `(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}`, "xox", "xapp-"),
		token("Stripe key", `[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{20,}`, "sk_", "rk_", "whsec_"),
		token("API key", `sk-(?:ant|proj)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}|SG\.[\w-]{16,}\.[\w-]{16,}`, "sk-", "sg."),
		random(token("API key", `sk-[\w-]{20,}`, "sk-")),
		token("package token", `npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{40,}|hf_[A-Za-z0-9]{30,}`, "npm_", "pypi-", "hf_"),
		token("thinklog token", `thinklog_[A-Z2-7]{26,}`, "thinklog_"),
		token("JWT", `eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`, "eyj"),
		{"webhook", []string{"hooks.slack.com/"}, regexp.MustCompile(`^hooks\.slack\.com/services/([\w/]{20,})`), false, nil},
		{"password", []string{"://"}, regexp.MustCompile(`^://[^\s/:@]*:([^\s/]+|[^\s/@]+(?:/[^\s/@:]+){1,3})@[\w\[]`), false,
			func(password string) bool { return isLiteral(password) && !portFirst.MatchString(password) }},
		{"password", []string{" -u ", " --user "}, regexp.MustCompile(`^ (?:-u|--user) ["']?[\w.@-]*[a-zA-Z][\w.@-]*:` + shellWord), false,
			func(password string) bool {
				return isLiteral(password) && strings.ToLower(password) != password || looksMixed(password)
			}},
		{"password", []string{"--password "}, regexp.MustCompile(`^--password ["']?` + shellWord), false, looksMixed},
		{"token", []string{"bearer "}, regexp.MustCompile(`^(?i:bearer) +([\w.~+/=-]{12,})`), true, looksRandom},
		{"password", []string{"authorization"}, regexp.MustCompile(`^(?i:authorization["']?: *["']?(?:basic|token)) +([\w+/=-]{8,})`), true, looksRandom},
		// A key that was pasted without its last line ends where the base64 does.
		{"private key", []string{"-----begin "}, regexp.MustCompile(
			`^(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?:\s|\\[nr]|>)*(?:[A-Za-z0-9+/=]{16,}|[A-Z][\w-]+: [^\n]*))*` +
				`(?:(?:\s|\\[nr]|>|[A-Za-z0-9+/=.…])*-----END [A-Z0-9 ]*-----)?)`), false,
			func(key string) bool { return strings.Count(key, "-----") > 2 || !strings.HasSuffix(key, "-----") }},
	}
})

// shellWord captures an argument without the quotes and punctuation around it.
const shellWord = "([^\\s\"'`]{2,}[^\\s\"'`.,;:)])"

// portFirst matches what follows the colon in a URL without a password, such as http://host:3000?to=a@b.
var portFirst = regexp.MustCompile(`^\d{1,5}[/?#]`)

// finding is a secret: bytes start to end of a text.
type finding struct {
	start, end int
	kind       string
}

// Text returns text with each credential replaced by "[redacted: KIND]", and the
// kind of each. Its result needs no further redaction. It takes linear time.
func Text(text string) (string, []string) {
	var kinds []string
	// Removing one secret can show the bounds of another.
	for range 8 {
		redacted, found := once(text)
		if found == nil {
			break
		}
		text, kinds = redacted, append(kinds, found...)
	}
	return text, kinds
}

func once(text string) (string, []string) {
	if len(text) < 6 {
		return text, nil
	}
	folded := foldASCII(text)
	var found []finding
	for _, r := range rules() {
		for _, trigger := range r.triggers {
			each(folded, trigger, func(at int) int {
				if r.token && at > 0 && (isWordByte(text[at-1]) && !afterEscape(text, at) || text[at-1] == '-') {
					return at
				}
				m := r.pattern.FindStringSubmatchIndex(text[at:])
				if m == nil {
					return at
				}
				if r.real == nil || r.real(text[at+m[2]:at+m[3]]) {
					found = append(found, finding{at + m[2], at + m[3], r.kind})
				}
				return at + m[3] - 1
			})
		}
	}
	found = slices.Concat(found, assignments(text, folded), dataSources(text))
	if found == nil {
		return text, nil
	}
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	var kinds []string
	done := 0
	for _, f := range found {
		if f.start >= done {
			b.WriteString(text[done:f.start] + "[redacted: " + f.kind + "]")
			kinds = append(kinds, f.kind)
		}
		done = max(done, f.end)
	}
	return b.String() + text[done:], kinds
}

// each calls visit with the offsets of needle in text. It goes on after the offset that visit returns.
func each(text, needle string, visit func(at int) int) {
	for from := 0; from < len(text); {
		i := strings.Index(text[from:], needle)
		if i < 0 {
			return
		}
		from = max(visit(from+i), from+i) + 1
	}
}

// foldASCII lowers the case without moving any byte.
func foldASCII(text string) string {
	b := []byte(text)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_'
}

// afterEscape reports whether a spelled-out line break, as in a JSON string, ends at offset at.
func afterEscape(text string, at int) bool { return strings.HasSuffix(text[:at], `\n`) }

// looksRandom tells a generated string from a name made of words.
func looksRandom(s string) bool {
	var digits, uppers, lowers int
	for _, c := range []byte(s) {
		switch {
		case '0' <= c && c <= '9':
			digits++
		case 'A' <= c && c <= 'Z':
			uppers++
		case 'a' <= c && c <= 'z':
			lowers++
		}
	}
	return digits >= 3 && uppers+lowers > 0 || lowers > 0 && uppers*3 > lowers && len(s) >= 12
}
