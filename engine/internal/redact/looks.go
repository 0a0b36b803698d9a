package redact

import (
	"strings"
	"unicode"

	"github.com/thinklog/thinklog/store/lazy"
)

// looksLikePassword tells "hunter2", "S3cret" and "pa$$word" from words, versions and quantities.
func looksLikePassword(s string) bool {
	if len(s) < 6 || !strings.ContainsFunc(s, unicode.IsLetter) || hasProseMarks(strings.Map(withoutAccents, s)) || isOption(s) {
		return false
	}
	inner := strings.Trim(s, "*_!?#@$%^+")
	hasDigit := strings.ContainsAny(s, "0123456789")
	if strings.ContainsAny(inner, symbols) {
		return !address().MatchString(s)
	}
	if strings.ContainsAny(inner, "_-./:") {
		return hasDigit && (looksRandom(s) || !strings.HasSuffix(s, inner))
	}
	return hasDigit && (!isDigit(s[0]) || looksRandom(s)) || len(s) >= 12 && looksRandom(s)
}

// symbols are what people add to a password and seldom to a word.
const symbols = "!@#$%^*"

// withoutAccents maps a letter such as "ö" or "ж" to one of ASCII.
func withoutAccents(r rune) rune {
	if r > '~' && hasCase(r) {
		return 'e'
	}
	return r
}

// address matches an e-mail address.
var address = lazy.Regexp(`^[\w.+-]+@[\w-]+(?:\.[a-z]+)+$`)

// looksRandom tells a generated string from a name, a number or a sentence.
func looksRandom(s string) bool {
	return !isWords(s) && !hasProseMarks(s)
}

// hasProseMarks reports whether s has a space, a link, an escape or a character outside ASCII.
func hasProseMarks(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }) || strings.Contains(s, "](") || strings.Contains(s, "://")
}

// isWords reports whether s is made of words and short numbers, as "user_profile_v2_2024" and "getOAuth2Token" are.
func isWords(s string) bool {
	var all, odd int
	for part := range strings.FieldsFuncSeq(s, isSeparator) {
		all += len(part)
		if !isWord(part) {
			odd += len(part)
		}
	}
	return odd*3 <= all
}

// isWord judges a run of letters and digits. A word has few numbers in it and only short ones, changes
// between cases and digits rarely, and most of its letters can be pronounced.
func isWord(s string) bool {
	var pieces, numbers, digits, pronounced int
	mixedCase := s != strings.ToUpper(s)
	for start, i := 0, 1; i <= len(s); i++ {
		if i < len(s) && isDigit(s[i]) == isDigit(s[i-1]) && !startsCamelWord(s, i) {
			continue
		}
		piece := s[start:i]
		if isDigit(piece[0]) {
			numbers, digits = numbers+1, digits+len(piece)
		} else if lower := strings.ToLower(piece); shortWords[lower] || canPronounce(lower) && (!mixedCase || isLower(s[i-1])) {
			pronounced += len(piece)
		}
		start, pieces = i, pieces+1
	}
	switch {
	case digits == len(s):
		return digits <= 14 // as long as a date with a time
	case len(s) <= 5:
		return pieces <= 2 || numbers == 1 && digits == 1 && s == strings.ToLower(s)
	}
	return numbers <= 1+len(s)/20 && (digits <= 4*numbers || strings.Contains(s, "25519")) &&
		pieces*3 <= len(s)+2 && pronounced*10 >= (len(s)-digits)*7
}

// shortWords are common in names, but too short or too abbreviated for canPronounce.
var shortWords = setOf("id db to of by is in on api url uri http https jwt aws gcp sql ssl tls ssh xml json html rsa sha hmac ed csrf str cfg ctx pwd src tmp msg")

// canPronounce reports whether a run of small letters has enough vowels, no long row of consonants and few rare letters.
func canPronounce(letters string) bool {
	var vowels, rare, row int
	for _, c := range letters {
		if strings.ContainsRune("aeiouy", c) {
			vowels, row = vowels+1, 0
			continue
		}
		row++
		if row > 4 {
			return false
		} else if strings.ContainsRune("jqxz", c) {
			rare++
		}
	}
	return len(letters) >= 3 && len(letters) <= 24 && vowels*6+2 >= len(letters) && rare <= 1
}

func isSeparator(r rune) bool    { return r > '~' || !isAlphanumeric(byte(r)) }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLower(c) || isUpper(c) }
