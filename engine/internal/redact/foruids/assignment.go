package foruids

import (
	"strings"
	"sync"
	"unicode"

	"github.com/thinklog/thinklog/engine/internal/redact/trigger"
	"github.com/thinklog/thinklog/store/lazy"
)

type secretName struct{ word, kind string }

// secretNames are the words in names that hold secrets, in lower case.
var secretNames = []secretName{
	{"password", "password"}, {"passwd", "password"}, {"passphrase", "password"}, {"pwd", "password"}, {"_pass", "password"},
	{"secret", "secret"}, {"token", "token"}, {"key", "API key"},
}

var (
	// assigned matches what follows such a word: the rest of a name in capitals, an
	// operator (after a type, perhaps), and a quoted value or the start of a bare one.
	assigned = lazy.Regexp("^((?:_[A-Z0-9]{1,20}){0,2})(?:\\\\?[\"'`]|\\*\\*)?\\]?" +
		"([ \\t]{0,20}(?:: ?(?:str|string|String) =|:=|=>|:\\*\\*|[:=])[ \\t]{0,20})" +
		"(?:\\\\?\"([^\"\\n]+?)\\\\?\"|'([^'\\n]+)'|`([^`\\n]+)`|([^\\s\"'`,;&=]))")
	secretKey = lazy.Regexp(`(?:api|access|secret|private|account|auth|signing|encryption|master|license|subscription|client)[_ -]?$`)
	// placeholder matches what stands for a secret without being one.
	placeholder = lazy.Regexp(`^(?:\$\{|\$\(|\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|\{|<|\[|%[sv(]|%\w+%$|[*x.…•-]+$|(?i:your[_-]))`)
	// code matches a call, an index, a field, a variable of several words, a path or a URL.
	code = lazy.Regexp(`^[A-Za-z_.]+[(\[]|^[A-Za-z_]+(?:\??\.[A-Za-z_]\w*)+!?$|^[a-z]+(?:_[a-z]+)+$|^[~.]{0,2}/[\w./-]+$|^https?://`)
	// notValue matches types, keywords, and the names of variables that hold a secret.
	notValue = lazy.Regexp(`(?i)^(?:string|str|text|bytes?|none|null|nil|undefined|true|false|required|optional|hashed|empty|unset|` +
		`sha\d+|base64|[a-z_]*(?:password|passwd|pwd|secret|token)[a-z_]*)$`)
	// bareEnd is where a bare value ends: at a space, a quote, or the next field of a query, a connection string or a call.
	bareEnd = lazy.Regexp("[\\s\"'`]|[&;,]\\w+=|$")
)

func isLiteral(value string) bool { return !placeholder().MatchString(value) }

// looksMixed tells a password from a word: "hunter2" and "S3cret" from "argon2id" and "15-minute".
func looksMixed(s string) bool {
	hasDigit, last := strings.ContainsAny(s, "0123456789"), rune(s[len(s)-1])
	return isLiteral(s) && strings.ContainsFunc(s, unicode.IsLetter) &&
		(hasDigit && (unicode.IsDigit(last) || strings.ToLower(s) != s) || strings.ContainsAny(s, "!@#$%^*+"))
}

var nameTriggers = sync.OnceValue(func() *trigger.Set[secretName] {
	var set trigger.Set[secretName]
	for _, name := range secretNames {
		set.Add(name, name.word)
	}
	return &set
})

// Assignments finds the values given to secret names, as in PASSWORD=x or "api_key": "x".
func Assignments(text string) []Finding {
	var found []Finding
	nameTriggers().Each(text, func(name secretName, at, end int) int {
		if end == len(text) || !strings.ContainsRune("\\\"'`*]_ \t:=", rune(text[end])) {
			return at
		}
		a, ok := readAssignment(text, end)
		if !ok {
			return at
		}
		before := foldASCII(text[max(at-16, 0):at])
		a.kind, a.capitals = name.kind, text[at:end] == strings.ToUpper(name.word)
		a.doubtful = a.doubtful || name.word == "key" && !secretKey().MatchString(before) ||
			name.word == "pwd" && !strings.HasSuffix(before, "_") || name.word == "_pass" && !a.capitals
		if name.word == "key" && a.doubtful && !a.capitals || !a.isSecret() {
			return max(at, a.start+len(a.value)-200) // a long value need not be read again for each name within it
		}
		found = append(found, Finding{a.start, a.start + len(a.value), name.kind})
		return a.start + len(a.value) - 1
	})
	return found
}

type assignment struct {
	kind, operator, value string
	start                 int // of the value
	quoted, endsLine      bool
	capitals              bool // the name is written like an environment variable
	doubtful              bool // the name may well hold something else
}

// readAssignment reads what follows a name that ends at offset from.
func readAssignment(text string, from int) (a assignment, ok bool) {
	m := assigned().FindStringSubmatchIndex(text[from:])
	if m == nil {
		return a, false
	}
	group := 6
	for m[group] < 0 {
		group += 2
	}
	a = assignment{operator: text[from+m[4] : from+m[5]], start: from + m[group], quoted: group < len(m)-2, doubtful: m[3] > 0}
	a.value = text[a.start : from+m[group+1]]
	if !a.quoted {
		a.value = text[a.start : a.start+bareEnd().FindStringIndex(text[a.start:])[0]]
		a.value = strings.TrimRight(a.value, ".,;:)}")
	}
	end := a.start + len(a.value)
	rest := strings.TrimLeft(text[end:min(end+40, len(text))], " \t")
	a.endsLine = rest == "" || strings.ContainsRune("\r\n#", rune(rest[0]))
	return a, true
}

func (a assignment) isSecret() bool {
	v := a.value
	if len(v) < 3 || !isLiteral(v) {
		return false
	}
	setting := a.capitals && a.operator == "=" // in an environment, a bare value is never code
	spaced := strings.ContainsAny(v, " \t")
	switch {
	case a.doubtful:
		return !spaced && len(v) >= 8 && !code().MatchString(v) && (looksRandom(v) && len(v) >= 16 || a.kind == "password" && looksMixed(v))
	case setting && (a.kind == "password" || len(v) >= 8):
		return true
	case !a.quoted && (code().MatchString(v) || notValue().MatchString(v)):
		return false
	case a.kind != "password": // lexers have tokens and maps have keys, so these must look the part
		tight := a.quoted || a.operator == "="
		return !spaced && len(v) >= 8 && (looksRandom(v) || tight && (len(v) >= 16 || strings.ContainsAny(v, "0123456789")))
	case a.quoted || a.operator == "=":
		return !spaced || !strings.Contains(strings.ToLower(v), "password") // that is a message
	}
	// After "password: " or "password = ", prose and code go on; a setting does not.
	return len(v) >= 6 && (looksMixed(v) || a.endsLine && a.operator[0] == ':' && a.operator != ":=")
}

var dataSource = lazy.Regexp(`\w:([^\s:]+)$`)

// DataSources finds the password in Go's form of a MySQL address, user:password@tcp(host).
func DataSources(text string) []Finding {
	var found []Finding
	for at := 0; ; at++ {
		i := strings.Index(text[at:], "@tcp(")
		if i < 0 {
			return found
		}
		at += i
		from := max(at-100, 0)
		if m := dataSource().FindStringSubmatchIndex(text[from:at]); m != nil && isLiteral(text[from+m[2]:at]) {
			found = append(found, Finding{from + m[2], at, "password"})
		}
	}
}
