package redact

import (
	"regexp"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/lazy"
)

// syntax is one way to write that a value belongs to a name.
type syntax struct {
	first   string                // the bytes that between can start with, which saves trying it
	between func() *regexp.Regexp // matches from the end of the name to the start of the value
	before  func() *regexp.Regexp // matches the end of the text before the name; nil matches always
	// The certainty for a quoted value, for a bare one that ends its line or command, and for any other.
	quoted, last, other certainty
}

// Parts of patterns.
const (
	closeName = `^(?:\\?["'\x60]|\*\*)?\]?[ \t]*`
	closers   = "\\\"'`*] \t"
	typeName  = `(?:: ?&?(?:str|string|String|SecretStr)|string)`
)

// syntaxes are tried in order, and the first whose patterns match decides.
var syntaxes = []syntax{
	// name: DB_PASSWORD over value: X, in YAML, JSON, HCL and XML.
	// One other attribute or field may stand between them.
	{closers + ",;<\r\n", lazy.Regexp(`^(?:\\?["'])?(?:</\w+>|(?: \w+="\w*")?>| \w+="\w*"|\s+(?:type|sync|description|sensitive) *[:=][^\n]*\n)?(?:[\s,;{]|\\n)*` +
		`(?:<(?:value|string)>|\\?["']?(?:[\w:]*[vV]alue|default)\\?["']?[ \t]*[:=][ \t]*)`), nil, literal, literal, likely},
	// A default in the shell, and a comparison.
	{":", lazy.Regexp(`^:[-=]`), lazy.Regexp(`\$\{$`), literal, literal, literal},
	{closers + "=!", lazy.Regexp(closeName + `[=!]==?[ \t]*`), nil, possible, none, none},
	// Assignments. In an environment, a URL or a flag there is no space around the sign.
	{closers + ":=?", lazy.Regexp(closeName + `(?:` + typeName + ` ?=|:=|\?=|=>)[ \t]*`), nil, literal, possible, possible},
	{"=", lazy.Regexp(`^=`), nil, literal, likely, likely},
	{" \t", lazy.Regexp(`^[ \t]+=[ \t]*`), lazy.Regexp(`(?:^|\n)$`), literal, likely, possible}, // code is mostly indented, and an INI file is not
	{closers + "=", lazy.Regexp(closeName + `=[ \t]*`), nil, literal, possible, possible},
	{closers + ":\xef", lazy.Regexp(closeName + `(?::[ \t]+[|>]-?\r?\n|:\*\*|:|：)[ \t]*`), nil, literal, likely, possible},
	// Calls and lists: setPassword("X"), put("password", "X"), ["--token", "X"].
	{"(\\\"'", lazy.Regexp(`^(?:\(|\\?["'], ?(?:default=)?|["']\) (?:or|\|\||\?\?) )`), nil, possible, none, none},
	// A space, in a Dockerfile, a command that sets an option, .netrc and SQL.
	{" \t", lazy.Regexp(`^[ \t]+`), lazy.Regexp(`(?:\b(?:ENV|define|setenv|setx|set -\w+|(?i:config(?:ure)?(?: set| --global)?)) +(?:\S+[:/])?|\bmachine \S+\s+(?:login \S+\s+)?|\bdefault\s+login \S+\s+)$`),
		literal, literal, possible},
	{" ", lazy.Regexp(`^ +`), lazy.Regexp(`(?i:\b(?:with|encrypted|login|superuser|(?:user|role) \S+) +)$`), literal, possible, possible},
	// "Password for the staging database: X".
	{" ", lazy.Regexp(`^ (?:for|of|\()[^:\n]{1,40}: +`), nil, possible, possible, possible},
	// A sentence, a row of a table, or a name and a value with only a space between them.
	{closers, lazy.Regexp(closeName + ` (?:(?:(?:for|of) (?:\S+ ){1,3})?(?:is|was|to)(?: now| still| set to)?:? +|(?:\|\|?|\?\?) +)?`), nil, possible, possible, possible},
}

// flagSyntax is tried first after a name that starts with a dash.
var flagSyntax = syntax{" \t\r\n", lazy.Regexp(`^(?:\r?\n +- |[ \t]+(?:\\\r?\n[ \t]*)?)`), nil, literal, likely, possible}

// element leads to the content of <password> and of <entry key="password">.
var element = syntax{first: "\"> ", between: lazy.Regexp(`^"?(?: [\w:]+="[^"]*")*>\s*(?:<!\[CDATA\[)?`), before: lazy.Regexp(`(?:<|<\w+:|\b(?:name|key)=")$`)}

// valueFirst matches the start of an item of a YAML list whose value stands above its name.
var valueFirst = lazy.Regexp(`- value: +(\S+)\s+(?:name|key): +["']?$`)

const (
	longestName   = 80
	longestSyntax = 160
)

// namedValue finds the value of the name that holds a trigger, if that name is a secret's.
func (s *scanner) namedValue(start, end int) int {
	for start > 0 && end-start <= longestName && isNameByte(s.text[start-1]) && !strings.HasSuffix(s.text[:start], `\n`) {
		start--
	}
	for end < len(s.text) && end-start <= longestName && isNameByte(s.text[end]) {
		end++
	}
	before := s.text[max(start-longestName, 0):start]
	if end-start > longestName || s.text[end-1] == '.' || isNotName(before) {
		return end - 1
	}
	label := s.text[start:end]
	n := readName(label)
	if label == "key" || label == "Key" {
		// Maps have keys too, so a plain "key" counts only in a URL or after a word such as "API".
		if owner := readName(before[strings.LastIndexAny(strings.TrimSuffix(before, " "), " \n")+1:] + label); !owner.doubtful {
			n = owner
		} else if !strings.HasSuffix(before, "?") && !strings.HasSuffix(before, "&") {
			n = name{}
		}
	}
	if n.kind == "" {
		return end - 1
	}
	after := s.text[end:min(end+longestSyntax, len(s.text))]
	if strings.Contains(before, "value") {
		if m := valueFirst().FindStringSubmatchIndex(before); m != nil {
			if v := unquote(s.text, start-len(before)+m[2], start-len(before)+m[3]); isSecret(n, v, literal) {
				s.add(v.start, v.end(), n.kind)
			}
		}
	}
	if length := element.match(before, after); length > 0 {
		if v := readElement(s.text, end+length); isSecret(n, v, literal) {
			s.add(v.start, v.end(), n.kind)
		}
	}
	x, length := findSyntax(before, label, after)
	if length == 0 || n.doubtful && label[0] != '-' && after[:length] == " " && !n.capitals { // "we pass *Options" is a sentence
		return end - 1
	}
	v, sure := readValue(s.text, end+length), x.other
	done := end - 1
	if v.quoted {
		sure = x.quoted
	} else {
		done = max(done, v.end()-longestSyntax) // a long value need not be read again for each name within it
		if endsLine(s.text[v.end():]) {
			sure = x.last
		} else if sure == possible && describesNextWord(v.text, s.text[v.end():]) {
			sure = none
		}
		if sure == likely && n.capitals && after[0] == '=' { // in an environment, a bare value is never code
			sure = literal
		}
	}
	if isSecret(n, v, sure) {
		s.add(v.start, v.end(), n.kind)
		return v.end() - 1
	}
	return done
}

// findSyntax returns the syntax that after starts with, and its length, which is 0 if there is none.
func findSyntax(before, label, after string) (syntax, int) {
	if label[0] == '-' {
		if length := flagSyntax.match(before, after); length > 0 {
			return flagSyntax, length
		}
	}
	for _, x := range syntaxes {
		if length := x.match(before, after); length > 0 {
			return x, length
		}
	}
	return syntax{}, 0
}

func (x syntax) match(before, after string) int {
	if after == "" || strings.IndexByte(x.first, after[0]) < 0 {
		return 0
	}
	m := x.between().FindStringIndex(after)
	if m == nil || x.before != nil && !x.before().MatchString(before) {
		return 0
	}
	return m[1]
}

var (
	nextWord = lazy.Regexp(`^ [a-z]{2}`)
	// nextClause matches what may follow a password in a sentence.
	nextClause = lazy.Regexp(`^ (?:and|but|or|so|for|on|in|at|now|until|if|when|because|which|then|with|as)\b`)
)

// describesNextWord reports whether s is a term in the middle of a phrase, as in "the password is UTF16LE encoded".
func describesNextWord(s, rest string) bool {
	rest = rest[:min(len(rest), 10)]
	isGenerated := looksRandom(s) && (len(s) >= 12 || s != strings.ToLower(s) && s != strings.ToUpper(s))
	return !isGenerated && nextWord().MatchString(rest) && !nextClause().MatchString(rest)
}

func isNameByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

// isNotName reports whether a name after before is part of a marker, "[redacted: KIND]", or of an Amazon resource name.
func isNotName(before string) bool {
	return strings.Contains(before[strings.LastIndexByte(before, ']')+1:], "[redacted: ") ||
		strings.HasSuffix(before, ":") && strings.Contains(before, "arn:aws")
}

// endsLine reports whether rest starts with the end of a line or of inline code, a comment, or the next flag of a command.
func endsLine(rest string) bool {
	rest = strings.TrimLeft(rest[:min(40, len(rest))], " \t")
	return rest == "" || strings.IndexByte("\r\n#\\`", rest[0]) >= 0 || len(rest) > 1 && rest[0] == '-' && rest[1] != ' ' && rest[1] != '>'
}
