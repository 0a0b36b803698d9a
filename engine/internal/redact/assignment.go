package redact

import (
	"regexp"
	"strings"
)

// secretNames are the endings of names that hold secrets, in lower case.
var secretNames = []struct{ ending, kind string }{
	{"password", "password"}, {"passwd", "password"}, {"passphrase", "password"}, {"_pwd", "password"}, {"_pass", "password"},
	{"secret", "secret"}, {"token", "token"}, {"key", "API key"},
}

var (
	// assigned matches what follows a name: an operator, then a quoted or a bare value.
	assigned = regexp.MustCompile("^(?:\\\\?[\"'`])?\\]?([ \\t]{0,20}(?::=|=>|[:=])[ \\t]{0,20})" +
		"(?:\\\\?\"([^\"\\n]{1,400}?)\\\\?\"|'([^'\\n]{1,400})'|`([^`\\n]{1,400})`|([^\\s\"'`,;&=][^\\s\"'`,;&]{0,400}))")
	secretKey = regexp.MustCompile(`(?:api|access|secret|private|account|auth|signing|encryption|master|license|subscription|client)[_ -]?$`)
	// placeholder matches what stands for a secret without being one.
	placeholder = regexp.MustCompile(`^(?:\$\{|\$\(|\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|\{|<|\[|%[sv(]|%\w+%$|[*x.…•-]+$|(?i:your[_-]))`)
	// code matches a call, an index, a field or a path.
	code = regexp.MustCompile(`^[\w.]+[(\[]|^[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|^[~.]{0,2}/[a-z_./-]+$`)
	// notValue matches types, keywords, and the names of variables that hold a secret.
	notValue = regexp.MustCompile(`(?i)^(?:string|str|text|bytes?|none|null|nil|undefined|true|false|required|optional|hashed|empty|unset|` +
		`[a-z_]*(?:password|passwd|pwd|secret|token)[a-z_]*)$`)
)

func isLiteral(value string) bool { return !placeholder.MatchString(value) }

// assignments finds the values given to secret names, as in PASSWORD=x or "api_key": "x".
func assignments(text, folded string) []finding {
	var found []finding
	for _, name := range secretNames {
		each(folded, name.ending, func(at int) int {
			end := at + len(name.ending)
			if end == len(text) || !strings.ContainsRune("\\\"'`] \t:=", rune(text[end])) ||
				name.ending == "key" && !secretKey.MatchString(folded[max(at-16, 0):at]) {
				return at
			}
			m := assigned.FindStringSubmatchIndex(text[end:])
			if m == nil {
				return at
			}
			group := 4
			for m[group] < 0 {
				group += 2
			}
			a := assignment{kind: name.kind, operator: text[end+m[2] : end+m[3]], quoted: group < 10}
			start, stop := end+m[group], end+m[group+1]
			if !a.quoted {
				stop = start + len(strings.TrimRight(text[start:stop], ".)}:"))
			}
			rest := strings.TrimLeft(text[stop:min(stop+40, len(text))], " \t")
			a.value, a.endsLine = text[start:stop], rest == "" || strings.ContainsRune("\r\n#", rune(rest[0]))
			if a.isSecret() {
				found = append(found, finding{start, stop, name.kind})
			}
			return stop - 1
		})
	}
	return found
}

type assignment struct {
	kind, operator, value string
	quoted, endsLine      bool
}

func (a assignment) isSecret() bool {
	v := a.value
	if len(v) < 3 || !isLiteral(v) || !a.quoted && (code.MatchString(v) || notValue.MatchString(v)) {
		return false
	}
	spaced := strings.ContainsAny(v, " \t")
	if a.kind != "password" {
		// Lexers have tokens and maps have keys, so these must look the part.
		tight := a.quoted || a.operator == "="
		return !spaced && len(v) >= 8 && (looksRandom(v) || tight && (len(v) >= 16 || strings.ContainsAny(v, "0123456789")))
	}
	if a.quoted || a.operator == "=" {
		return true
	}
	// After "password: " or "password = ", prose and code go on; a setting does not.
	return len(v) >= 6 && (strings.ContainsAny(v, "0123456789!@#$%^*+") || a.endsLine && a.operator[0] == ':' && a.operator != ":=")
}
