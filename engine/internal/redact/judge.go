package redact

import (
	"strings"
	"unicode"

	"github.com/thinklog/thinklog/store/lazy"
)

// certainty is how sure the syntax makes it that a value is data, and not prose or code.
type certainty int

const (
	none     certainty = iota // it is not data
	possible                  // prose or code is as likely, so it must look like a secret
	stated                    // "the password is X.", where X may also be any word that describes it
	likely                    // "name=X", or "name: X" at the end of a line, where X may also be a variable or a remark
	literal                   // it is data
)

// isSecret decides whether v, given to the name n, is a secret. It need not accept what package foruids finds.
func isSecret(n name, v value, sure certainty) bool {
	s := v.text
	switch {
	case sure == none || len(s) < 3:
		return false
	case sure == possible && len(s) < 12 && !strings.ContainsFunc(s, isNotLetter): // most words of prose, so this saves much time
		return false
	case isLookAlike(n, v, sure) || mayBeStandIn(s) || sure < literal && !v.quoted && mayBeCode(s):
		return false
	case !n.capitals && (strings.EqualFold(s, password) || isSecretsName(s)): // mysql -pPASSWORD
		return false
	case strings.ContainsAny(s, " \t\n"):
		return n.kind == password && !n.doubtful && (sure == literal || sure == stated && !isRemark(s)) && isPassphrase(s)
	case n.kind == password:
		return isPassword(n, s, sure)
	}
	return isKey(n, v, sure)
}

// isPassword judges a value of one word. People choose passwords, so where one is expected, any word may be one.
func isPassword(n name, s string, sure certainty) bool {
	switch {
	case n.doubtful:
		return (len(s) >= 8 || n.foreign) && looksLikePassword(s) && (len(s) >= 16 || strings.ContainsFunc(s, isNotLetter))
	case sure <= stated:
		isNumber := len(s) >= 6 && strings.Trim(s, "0123456789") == ""
		return looksLikePassword(s) || isNumber || sure == stated && isStatedPassword(s) && !isRemark(s)
	case sure == likely:
		return len(s) >= 6
	}
	return len(s) > 3 || !isDigit(s[0])
}

// isKey judges the value of a key, a token or another secret that is mostly generated.
func isKey(n name, v value, sure certainty) bool {
	s := v.text
	switch {
	case n.doubtful:
		isID := !n.capitals && (uuid().MatchString(s) || !v.quoted && commitHash().MatchString(s))
		return len(s) >= 16 && looksRandom(s) && !isID
	case sure < literal && strings.HasSuffix(s, "Token"): // a type, such as ERC20Token
		return false
	case n.kind == secret && len(s) >= 8 && looksLikePassword(s):
		return true
	case sure <= stated:
		return len(s) >= 12 && looksRandom(s)
	case sure == likely:
		return len(s) >= 8 && looksRandom(s)
	}
	// Lexers have tokens and clusters have named secrets, so only some words count.
	isOneLongWord := n.kind != token && len(s) >= 12 && !strings.ContainsFunc(s, isSeparator)
	return len(s) >= 8 && (n.capitals || isOneLongWord || looksRandom(s) || looksLikePassword(s) || madeUp().MatchString(s))
}

var (
	uuid       = lazy.Regexp(`^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	commitHash = lazy.Regexp(`^[0-9a-f]{40}$`)
	// standIn matches the start of a variable, a template or a URL, and text that was shortened.
	standIn = lazy.Regexp(`^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z_][A-Z0-9_]*$|#\{|\{[{%]|\{[a-z_.]+[\[!(]|<[%?|<]|==|[{<\[(][\w .:/-]*(?:[>\])}]|$)|[{\[(]+["']|` +
		`:?%[sv(]|%\w+%$|[:@][a-z_]+$|[a-z][a-z0-9+]*://|(?i:your[_ -]))|\[redacted|\*{3}|\.{3}|…`)
	// code matches a call, an index, a generic type, a field, a reference, a constant, or a variable of several words.
	code = lazy.Regexp(`^[&*!]?[A-Za-z_][\w.:]*[(\[<{]|^[&*!$@]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+[!?]?$|^[&*][A-Za-z_]\w*$|` +
		`^_*[A-Za-z]+(?:_[A-Za-z]+)+\d?$|^[A-Za-z][a-z]+(?:[A-Z][a-z]+)+$|^[A-Z]+$`)
)

// mayBeStandIn reports whether s could stand for a secret. Unlike isPlaceholder, it also accepts a few real passwords.
func mayBeStandIn(s string) bool { return standIn().MatchString(s) }

// mayBeCode reports whether s reads as an expression, and none of the names in it looks generated.
func mayBeCode(s string) bool {
	head := code().FindString(s)
	for part := range strings.FieldsFuncSeq(head, isSeparator) {
		if !isWord(part) && (len(part) >= 12 || strings.ContainsAny(part, "0123456789")) {
			return false
		}
	}
	return head != "" && !strings.ContainsAny(s[1:], "@#%^")
}

// isPassphrase reports whether s is a few words on one line, and not about a password.
func isPassphrase(s string) bool {
	return strings.Count(s, " ") < 8 && !strings.ContainsAny(s, "\n(){}=") && !strings.Contains(strings.ToLower(s), "password")
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }
