// Package foruids is the redactor that uids are made with. Journals hold uids that were
// hashed from its output, so what it returns must never change, even where it is wrong.
// Improve package redact instead.
package foruids

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/engine/internal/redact/trigger"
	"github.com/thinklog/thinklog/store/lazy"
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

func rules() []rule {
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
			func(password string) bool { return isLiteral(password) && !portFirst().MatchString(password) }},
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
}

// shellWord captures an argument without the quotes and punctuation around it.
const shellWord = "([^\\s\"'`]{2,}[^\\s\"'`.,;:)])"

// portFirst matches what follows the colon in a URL without a password, such as http://host:3000?to=a@b.
var portFirst = lazy.Regexp(`^\d{1,5}[/?#]`)

// Finding is a secret: bytes Start to End of a text.
type Finding struct {
	Start, End int
	Kind       string
}

// Text returns text with each credential replaced by "[redacted: KIND]".
func Text(text string) string {
	text, _ = Replace(text, func(text string) []Finding {
		return slices.Concat(Shapes(text), Assignments(text), DataSources(text))
	})
	return text
}

// Replace puts "[redacted: KIND]" in the place of everything that find finds, and returns the kind of each.
// Findings that overlap become one marker, of the kind that starts first or, in a tie, was found first.
func Replace(text string, find func(text string) []Finding) (string, []string) {
	var kinds []string
	// Removing one secret can show the bounds of another.
	for round := 0; round < 8 && len(text) >= 6; round++ {
		found := find(text)
		if len(found) == 0 {
			break
		}
		slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
		var b strings.Builder
		done := 0
		for _, f := range found {
			if f.Start >= done {
				b.WriteString(text[done:f.Start] + "[redacted: " + f.Kind + "]")
				kinds = append(kinds, f.Kind)
			}
			done = max(done, f.End)
		}
		text = b.String() + text[done:]
	}
	return text, kinds
}

var ruleTriggers = sync.OnceValue(func() *trigger.Set[*rule] {
	var set trigger.Set[*rule]
	for _, r := range rules() {
		set.Add(&r, r.triggers...)
	}
	return &set
})

// Shapes finds the credentials that need no name: tokens with a known prefix, private keys,
// and passwords in URLs, headers and two command-line flags.
func Shapes(text string) []Finding {
	var found []Finding
	ruleTriggers().Each(text, func(r *rule, at, _ int) int {
		if r.token && at > 0 && (isWordByte(text[at-1]) && !afterEscape(text, at) || text[at-1] == '-') {
			return at
		}
		m := r.pattern.FindStringSubmatchIndex(text[at:])
		if m == nil {
			return at
		}
		if r.real == nil || r.real(text[at+m[2]:at+m[3]]) {
			found = append(found, Finding{at + m[2], at + m[3], r.kind})
		}
		return at + m[3] - 1
	})
	return found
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
