package redact

import (
	"regexp"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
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
	closeName     = `^(?:\\?["'\x60]|\*\*)?\]?` + spaces
	spaces        = `[\t\p{Zs}]*`                                              // French puts a no-break space before a colon
	notASCII      = "\xc2\xe2\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xeb\xec\xed\xef" // the first bytes of such spaces and of East Asian text
	alphanumerics = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	closers       = "\\\"'`*] \t"
	typeName      = `(?:: ?&?(?:str|string|String|SecretStr)|string)`
)

// valueField is "name: DB_PASSWORD" over "value: X", in YAML, JSON, HCL and XML.
// One other attribute or field may stand between them.
var valueField = syntax{closers + ",;<\r\n", lazy.Regexp(`^(?:\\?["'])?(?:</\w+>|(?: \w+="\w*")?>| \w+="\w*"|\s+(?:type|sync|description|sensitive) *[:=][^\n]*\n)?(?:[\s,;{]|\\n)*` +
	`(?:<(?:value|string)>|\\?["']?(?:[\w:]*[vV]alue|default)\\?["']?[ \t]*[:=][ \t]*)`), nil, literal, literal, likely}

// signs have punctuation between the name and the value.
var signs = []syntax{
	// A default in the shell, and a comparison.
	{":", lazy.Regexp(`^:[-=]`), lazy.Regexp(`\$\{$`), literal, literal, literal},
	{closers + "=!", lazy.Regexp(closeName + `[=!]==?[ \t]*`), nil, possible, none, none},
	// Assignments. In an environment, a URL or a flag there is no space around the sign.
	{closers + ":=?", lazy.Regexp(closeName + `(?:` + typeName + ` ?=|:=|\?=|=>)[ \t]*`), nil, literal, possible, possible},
	{"=", lazy.Regexp(`^=`), nil, literal, likely, likely},
	{" \t", lazy.Regexp(`^[ \t]+=[ \t]*`), lazy.Regexp(`(?:^|\n)$`), literal, likely, possible}, // code is mostly indented, and an INI file is not
	{closers + "=", lazy.Regexp(closeName + `=[ \t]*`), nil, literal, possible, possible},
	{closers + ":" + notASCII, lazy.Regexp(closeName + `(?::[ \t]+[|>]-?\r?\n|:\*\*|[:：＝])` + spaces), nil, literal, likely, possible},
	// Calls and lists: setPassword("X"), put("password", "X"), ["--token", "X"].
	{"(\\\"'", lazy.Regexp(`^(?:\(|\\?["'], ?(?:default=)?|["']\) (?:or|\|\||\?\?) )`), nil, possible, none, none},
}

// phrases have only words or a space between the name and the value.
var phrases = []syntax{
	// A space, in a Dockerfile, a command that sets an option, .netrc and SQL.
	{" \t", lazy.Regexp(`^[ \t]+`), lazy.Regexp(`(?:\b(?:ENV|define|setenv|setx|set -\w+|(?i:config(?:ure)?(?: set| --global)?)) +(?:\S+[:/])?|\bmachine \S+\s+(?:login \S+\s+)?|\bdefault\s+login \S+\s+)$`),
		literal, literal, possible},
	// Sentences: "the password was reset to X", "the password for staging is X", "changed the password to X".
	{closers, lazy.Regexp(closeName + `(?: (?:for|of|on)(?: \S+){1,3}?)?(?: is| was| has been)? (?:(?:re)?set|changed) to:? +`), nil, possible, possible, possible},
	{closers, lazy.Regexp(closeName + `(?: (?:for|of|on|to) (?:\S+ ){1,4}?| )(?:is|was|(?:will|would|should|must|might|may|could) be)(?: (?:` + nowInAnyLanguage + `))?:? +`), nil, stated, stated, stated},
	{" ", lazy.Regexp(`^(?: (?:for|of|on)(?: \S+){1,3}?)? to:? +`), nil, possible, possible, possible},
	// The same in other languages, and "Password for the staging database: X".
	{" ," + notASCII, lazy.Regexp(`^(?:(?: (?:` + forInAnyLanguage + `)\b ?| \(| [^\x00-\x7f])(?:[^\s:,;]*[^\s:,;.] ){0,4}?[^\s:,;]*?)??` +
		`(?:(?:,? (?:` + isInOtherLanguages + `|is))+(?: (?:` + nowInAnyLanguage + `))?(?: ?:)?| ?:) +`), nil, possible, possible, possible},
	{" " + notASCII, lazy.Regexp(`^ ?` + eastAsian + `{0,6}?(?:[是为為成はを는은를을이가]+[、:：]?|[:：])` + spaces), nil, stated, possible, possible},
	// SQL, and "username bob password X".
	{" ", lazy.Regexp(`^ +`), lazy.Regexp(`(?i)\b(?:username:? \S{4,}|user:? (?:admin|root),?) +$`), literal, stated, stated},
	{" ", lazy.Regexp(`^ +`), lazy.Regexp(`(?i:\b(?:with|encrypted|login|superuser|(?:user|role) \S+) +)$`), literal, possible, possible},
	// A row of a table, or a name and a value with only a space between them. Chinese needs no space.
	{closers + "'", lazy.Regexp(`^'s +|` + closeName + ` (?:(?:\|\|?|\?\?) +)?`), nil, possible, possible, possible},
	{alphanumerics, lazy.Regexp(`^`), nil, possible, possible, possible},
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
	n := readNameAfter(before, label)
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
	return s.valueOf(n, start, end)
}

// valueOf finds the value of the name n, which is bytes start to end. It returns the last offset that it has dealt with.
func (s *scanner) valueOf(n name, start, end int) int {
	before, label, after := s.text[max(start-longestName, 0):start], s.text[start:end], s.text[end:min(end+longestSyntax, len(s.text))]
	if n.kind == password && !n.doubtful {
		s.addNearby(start, end)
	}
	if strings.Contains(before, "value") {
		if m := valueFirst().FindStringSubmatchIndex(before); m != nil {
			if v := unquote(s.text, start-len(before)+m[2], start-len(before)+m[3]); isSecret(n, v, literal) {
				s.add(v.start, v.end(), n.kind)
			}
		}
	}
	if length := element.match(before, after); length >= 0 {
		if v := readElement(s.text, end+length); isSecret(n, v, literal) {
			s.add(v.start, v.end(), n.kind)
		}
	}
	x, length := findSyntax(before, label, after)
	if length < 0 {
		return end - 1
	}
	mayBeVerb := n.doubtful && label[0] != '-' && !n.capitals
	if mayBeVerb && (after[:length] == " " || after[:length] == " to ") { // "we pass *Options" is a sentence
		return end - 1
	}
	v, sure := readValue(s.text, end+length), x.other
	done := end - 1
	if v.quoted {
		sure = x.quoted
	} else {
		done = max(done, v.end()-longestSyntax) // a long value need not be read again for each name within it
		rest := s.text[v.end():]
		switch {
		case endsLine(rest):
			sure = x.last
		case sure <= stated && describesNextWord(v.text, rest):
			sure = none
		case sure == stated && rest[0] != '.' && rest[0] != ',':
			sure = possible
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

// twoWords matches the start of a phrase that goes on.
var twoWords = lazy.Regexp(`^ [\w-]+ \w`)

// findSyntax returns the first syntax that after starts with, and its length, which is -1 if there is none.
func findSyntax(before, label, after string) (syntax, int) {
	tables := [][]syntax{{flagSyntax}, {valueField}, signs, phrases}
	if len(after) > 1 && after[0] == ' ' && isAlphanumeric(after[1]) { // most names in prose, so this saves much time
		tables = [][]syntax{{flagSyntax}, {valueField}, phrases}
	}
	if label[0] != '-' {
		tables = tables[1:]
	}
	// What stands before the name is costly to match, and changes nothing for a bare word in the middle of a phrase.
	isMidPhrase := twoWords().MatchString(after[:min(len(after), 30)])
	for _, table := range tables {
		for _, x := range table {
			if x.before != nil && isMidPhrase {
				continue
			}
			if length := x.match(before, after); length >= 0 {
				return x, length
			}
		}
	}
	return syntax{}, -1
}

// match returns the length of x at the start of after, or -1.
func (x syntax) match(before, after string) int {
	if after == "" || strings.IndexByte(x.first, after[0]) < 0 {
		return -1
	}
	m := x.between().FindStringIndex(after)
	if m == nil || x.before != nil && !x.before().MatchString(before) {
		return -1
	}
	return m[1]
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
