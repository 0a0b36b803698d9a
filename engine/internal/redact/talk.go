package redact

import (
	"regexp"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

// In these lists an underscore stands for a space.
var (
	// loginWords may be followed by a user's name and a password.
	loginWords = setOf(`login logon log_in log-in log_on logged_in logging_in signin sign_in sign-in signed_in signing_in ssh_in
		creds credential username user/p authenticate connect_as
		anmeld einlogg zugangsdaten identifiant connecte-toi connectez-vous usuario usuário credencia credenziali accedi inicia_sesión
		inlog zaloguj giriş logga_in logg_inn логин войти войди 账号 帐号 帳號 账户 用户名 登录 ログイン アカウント 로그인 계정`)
	// accountWords are so common that only an unmistakable password counts, right after them.
	accountWords = setOf("user_ user: account admin root pass_ pass: _p:_ _in_as_ benutzer utilisateur utente gebruiker kullanıcı")
)

// Parts of patterns.
const (
	userName = `["'\x60]?[\pL\d][\pL\d_.@+-]*["'\x60]?`
	asWord   = `(?:as|als|como|come|jako|som|как)`
	withWord = `(?:with|using|mit|avec|con|com|met|med)`
	link     = `(?: ?[:：]| [-=]>| (?:` + asWord + `|` + withWord + `|are|is|use|sind|sont|son|são|sono|zijn)|[是は는은])`
	place    = ` (?:to|into|for|on|at)(?: \S+){1,4}?`
)

var (
	// pair matches from the end of a login word to the password of "log in as bob with X" or "creds for staging are bob:X".
	// For the second, it captures the user's name and what follows that.
	pair = lazy.Regexp(`^(?i)[a-z]*(?:(?: admin| root|(?: \S+){0,4}? ` + asWord + ` ` + userName + `),? ` + withWord + ` |` +
		`(?:(?:` + place + link + `)?` + link + `* +(?:user(?:name)? )?|[：是は])(` + userName + `)( ?/ ?|:| : | and ))`)
	// afterLogin matches from the end of a login word to a password that has no user's name before it.
	afterLogin = lazy.Regexp(`^(?i)[a-z]*(?:` + place + `)?` + link + `+\s*`)
	// afterAccount matches from the end of an account word to the password of "root:X", "root@host with X" or "user bob / X".
	afterAccount = lazy.Regexp(`^(?i)(?:(?:@[\w.-]+)?(?: ?[:/] ?| ` + withWord + ` )|[: ]*` + userName + `(?: ?/ ?|:)| ?)`)
	// pointer matches the end of the text before the name of something that is no password, as in "broke in commit X".
	pointer = lazy.Regexp(`(?i)\b(?:in|on|at|of|by|from|since|see|commit|build|release|version|ticket|issue|class|id) \W?$`)
	// mixed matches a word, or what follows the user's name in "bob:X" and "bob/X", if it has no marks of code or of a path.
	mixed = lazy.Regexp(`^(?:[\w.@-]+[:/])?([\pL\d!@#$%][\pL\d!@#$%^&*?+~_-]{7,})$`)
)

// nearby is how far a password may stand from the word that gives it away: about a line of text.
const nearby = 80

// login is the finder for loginWords.
func (s *scanner) login(start, end int) int {
	after := s.text[end:min(end+nearby, len(s.text))]
	if strings.ContainsAny(after, "0123456789"+symbols) {
		if m := pair().FindStringSubmatchIndex(after); m != nil {
			v := readValue(s.text, end+m[1])
			if isPasswordLike(v) && !isTerm(v.text) && (m[2] < 0 || isPair(after[m[2]:m[3]], after[m[4]:m[5]], v.text, s.text[v.end():])) {
				s.add(v.start, v.end(), password)
			}
		}
		s.addAfter(afterLogin, end)
	}
	return start
}

// isPair tells a user and a password from two ways to log in, such as "Google/Auth0Provider" and "email and Office365".
func isPair(user, between, s, rest string) bool {
	isProduct := isUpper(user[0]) && !strings.EqualFold(user, "admin")
	switch between {
	case "/":
		return !isProduct || isUnmistakable(s, true)
	case " and ":
		endsClause := !nextWord().MatchString(rest) || nextClause().MatchString(rest)
		return address().MatchString(user) || !isProduct && endsClause && strings.ContainsAny(s, symbols+"&") && !reference().MatchString(s)
	}
	return true
}

// account is the finder for accountWords.
func (s *scanner) account(start, end int) int {
	s.addAfter(afterAccount, end)
	return start
}

// addAfter adds an unmistakable password if only what lead matches stands between offset end and it.
func (s *scanner) addAfter(lead func() *regexp.Regexp, end int) {
	after := s.text[end:min(end+nearby, len(s.text))]
	if !strings.ContainsAny(after, "!@#$%") {
		return
	}
	if m := lead().FindStringIndex(after); m != nil {
		if v := readValue(s.text, end+m[1]); len(v.text) < nearby {
			s.addMixed(v, false)
		}
	}
}

// addMixed adds v, or its end, if that is an unmistakable password.
func (s *scanner) addMixed(v value, orGenerated bool) {
	if m := mixed().FindStringSubmatchIndex(v.text); m != nil && isUnmistakable(v.text[m[2]:], orGenerated) {
		s.add(v.start+m[2], v.end(), password)
	}
}

// addNearby adds the unmistakable passwords around a word for "password", which is bytes start to end.
// After it, a generated one on the same line needs no symbol. Elsewhere that would more often be an id.
func (s *scanner) addNearby(start, end int) {
	for at, to := max(start-nearby, 0), min(end+nearby, len(s.text)); at < to; at++ {
		if !isDigit(s.text[at]) {
			continue
		}
		v := wordAround(s.text, at)
		at = max(at, v.end())
		follows := v.start >= end && !strings.Contains(s.text[end:v.start], "\n")
		if len(v.text) < 8 || !follows && !strings.ContainsAny(v.text, symbols) {
			continue
		}
		if !pointer().MatchString(s.text[max(v.start-12, 0):v.start]) {
			s.addMixed(v, follows)
		}
	}
}

// wordAround returns the word that holds offset at, without the punctuation around it. It is empty if the word is very long.
func wordAround(text string, at int) value {
	from, to := max(at-nearby, 0), min(at+nearby, len(text))
	start := at - len(text[from:at]) + len(strings.TrimRightFunc(text[from:at], isInWord))
	end := to - len(strings.TrimLeftFunc(text[at:to], isInWord))
	if end-start >= nearby {
		return value{start: end}
	}
	word := strings.TrimLeft(text[start:end], "(*")
	return value{text: strings.TrimRight(word, ".,;:)?*"), start: end - len(word)}
}

func isInWord(r rune) bool {
	return hasCase(r) || ' ' < r && r <= '~' && r != '"' && r != '\'' && r != '`'
}

// isUnmistakable reports whether s, which has no marks of code, is a password such as "Hunter2!xyz" wherever it stands.
// With orGenerated, "Kq7vLm2x" is one too. Names of packages and issues have symbols,
// as "react@18" and "repo#12" do, but they seldom have capitals.
func isUnmistakable(s string, orGenerated bool) bool {
	hasBothCases := s != strings.ToLower(s) && s != strings.ToUpper(s)
	if !strings.ContainsAny(s, "0123456789") || !isPasswordLike(value{text: s}) || reference().MatchString(s) {
		return false
	}
	if strings.ContainsAny(s, "!@#$%") { // the other symbols are arithmetic
		return hasBothCases || strings.ContainsAny(s, "!$")
	}
	return orGenerated && hasBothCases && !strings.ContainsFunc(s, isSeparator) && looksRandom(s)
}

// reference matches a variable, an escape of a URL, a version, a numbered issue, a hexadecimal number, and Java's methods, classes and objects.
var reference = lazy.Regexp(`^[$@#%&]\w+$|%[0-9A-F]{2}|@v\d|@\d+(?:alpha|beta|rc)|(?i:issue|bug|ticket|case|pr)#\d|^0x|^[[:xdigit:]]+$|^\w{12,}#[a-z]|` +
	`^[A-Za-z]+(?:\$[A-Za-z]{3,})*\$\d+$|^\w+@[0-9a-f]{6,8}$`)

// isTerm reports whether s reads as the name of a standard or a product, as "UTF16LE" and "Auth0SSO" do.
func isTerm(s string) bool { return term().MatchString(s) }

var (
	term     = lazy.Regexp(`^(?:[A-Z\d]{1,11}|[A-Z][a-z]+\d+[A-Z]{2,})$`)
	nextWord = lazy.Regexp(`^ [a-z]{2}`)
	// nextClause matches what may follow a password in a sentence.
	nextClause = lazy.Regexp(`^ (?:and|but|or|so|for|on|in|at|to|now|until|if|when|because|which|then|with|as)\b`)
	// numberedWord matches the simplest kind of password, such as "hunter2".
	numberedWord = lazy.Regexp(`^\pL+\d+$`)
	// description matches an adjective or a participle, by how it starts or ends.
	description = lazy.Regexp(`^secret$|^(?i:un|in|non)|(?:ed|en|ing|[ai]ble|ive|al|ly|ous|[ae]nt|ful|less|ic|[ao]ry|ate|ure|where|ever|thing|tion|ity)$`)
)

// describesNextWord reports whether s is a term in the middle of a phrase, as in "the password is UTF16LE encoded".
func describesNextWord(s, rest string) bool {
	rest = rest[:min(len(rest), 10)]
	if !nextWord().MatchString(rest) || nextClause().MatchString(rest) {
		return false
	}
	isGenerated := looksRandom(s) && (len(s) >= 12 || s != strings.ToLower(s))
	return isTerm(s) || !isGenerated && !strings.ContainsAny(s, symbols) && !numberedWord().MatchString(s)
}

// isStatedPassword judges the last word of "the password is X.", which may be a number or any word that describes nothing.
func isStatedPassword(s string) bool {
	if strings.Trim(s, "0123456789") == "" {
		return len(s) >= 4
	}
	return len(s) >= 6 && strings.Trim(s[1:], "abcdefghijklmnopqrstuvwxyz") == "" && !description().MatchString(s)
}
