package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/thinklog/thinklog/store/lazy"
)

// isLookAlike reports whether v, given to the name n, is recognizably something other than a secret.
// It overrules package foruids, and a stored secret is the worse error, so each test must stay narrow.
func isLookAlike(n name, v value, sure certainty) bool {
	s := v.text
	switch {
	case n.public, isPlaceholder(s), isOption(s), isLocation(s), n.kind != password && dateOrVersion().MatchString(s):
		return true
	case n.naming && isPlainName(s), n.kind == secret && storedSecret().MatchString(s) && isIdentifier(s):
		return true
	case v.quoted && isMessage(s):
		return true
	case v.quoted && isSecretsName(s) && (n.kind == secret || slices.Equal(splitName(s), splitName(n.text))):
		// secret: "storage-credentials" and RESET_PASSWORD = "reset_password"
		return true
	case sure < literal && !v.quoted && (isRemark(s) || isExpression(s)):
		return true
	}
	mayHoldIdentifier := n.kind == "" || n.doubtful && n.kind != password && len(s) >= 16 // a shorter one may be words by chance
	return mayHoldIdentifier && isIdentifier(s) && !madeUp().MatchString(s)               // CACHE_KEY=user_profile_v2
}

var (
	placeholder = lazy.Regexp(`^(?:\$env:\w+|[$%]\d|#\{[\w.:\[\]]+\}?|@[A-Z_]+@|__[A-Za-z_]+__|[*xX.…•#_-]+|ENC[(\[].*|!(?:vault|secret|Ref|Sub)|` +
		`(?i:(?:your|insert|replace|paste|enter)[_ -][a-z_ -]+(?:v\d)?|change[_-]me|[a-z_-]+[_-](?:here|your[_-][a-z_-]+))|` +
		`[\w-]{0,12}(?:\.{3}|…|\*{4,})\w{0,4})$|xxxxxx|XXXXXX|^\[redacted`)
	location = lazy.Regexp(`^(?:[~.]{0,2}/[\w./-]+|[a-z][a-z0-9+]*://[\w./-]+|[A-Z]:\\[\w.\\ -]+|(?:arn:aws:|(?:env|vault|ssm|secret):|file:/|projects/|alias/)[\w.:/-]+|` +
		`[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|p12|crt))$`)
	dateOrVersion = lazy.Regexp(`^(?:\d{4}-\d\d-\d\d|[A-Za-z-]+-v?\d{1,2}(?:\.\d{1,2}){1,2}(?:-only|-or-later)?)$`)
	// storedSecret matches a word that names of stored secrets have and secrets do not, as in "my-app-tls-2024".
	storedSecret = lazy.Regexp(`(?:^|-)(?:tls|ssl|certs?|registry|creds|credentials)(?:-|$)`)
	// plainName matches words with at most one short number among them.
	plainName = lazy.Regexp(`^\D*(?:\d{1,4}(?:[.-]\d{1,3})?\D*)?$`)
	// technical matches the name of an algorithm, an encoding, a type or a product, and a size or a duration.
	technical = lazy.Regexp(`^(?:(?:sha|aes|rsa|hs|rs|es|ps)?(?:128|256|384|512|2048|4096)|sha[1-3]?|md5|aes|rsa|(?:ed|x)25519|chacha20|poly1305|blake[23]b?|` +
		`(?:utf|base|u?int)(?:8|16|32|64)(?:url|le|be|array)?|(?:oauth|fido|wpa|ntlmv|uuidv|v)\d|\d{1,4}(?:ms|min|days?|bits?|bytes?|chars?)|2fa|route53|auth0|log4j2?)$`)
	// passwordHash matches a name that starts with that of a password hash, such as "md5crypt".
	passwordHash = lazy.Regexp(`(?i)^(?:pbkdf2|argon2|[bs]crypt|md5|sha(?:1|256|512)|hmac)(?:[_-]?(?:i|d|id|2[aby]|with|hmac|crypt|password|hash(?:er)?|encoder|sha-?(?:1|256|384|512)))*$`)
	// message matches the words of a form's message, and the code between two strings, as in "password=" + p + "&".
	message = lazy.Regexp(`(?i)\b(?:must (?:be|have|contain|match|not)|should be|is (?:required|invalid|incorrect)|too (?:short|long|weak)|\d characters)\b|^ ?[+.,%)] | [+.] ?$`)
	// expression matches a call, an index, a generic type or a field. The text may end inside its brackets.
	expression = lazy.Regexp(`^[&*!$@]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?:(?:[(\[]|<[A-Za-z])[\w.,:<>()\[\]]*|\{\}?)$|^[&*!$@]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+[!?]?$`)
	// madeUp matches the start of a secret that somebody thought up, such as "my-super-secret".
	madeUp = lazy.Regexp(`^(?:(?i:my|super|very|top|dev|test|local)[_-]|(?:[mM]y|[sS]uper|[vV]ery|[tT]op)[A-Z])`)
	// plainWord matches a part of an identifier: a word with a number, a number with a unit, or words in camel case.
	plainWord = lazy.Regexp(`^(?:[a-z]+\d*|[A-Z]+\d*|\d+[a-z]{0,3}|k8s|i18n|b64[a-z]+|(?:[a-z]{2,}|[A-Z]{2,5}\d{0,3})?(?:[A-Z][a-z]{2,}\d{0,4}|V\d|Id|By|To)+)$`)
)

var (
	// options are values of a setting about a secret, and labels of a password field.
	options = setOf(`true false yes no on off none null nil undefined unset empty auto always never n a todo tbd fixme
		required optional allow allowed deny denied forbidden enabled disabled hidden masked redacted omitted removed
		hashed encrypted plaintext cleartext yescrypt crypt scram gcm cbc ecdsa jwt totp bearer oidc saml kerberos keychain keyring string
		ctrl alt cmd shift k`)
	// remarks describe a secret or name its type. In quotes or in an environment, they may be weak passwords.
	remarks = setOf(`blank default na unknown missing invalid valid wrong incorrect correct same set not only include omit ok
		weak strong short long random manual prompt ask stdin env environment hash salt plain dsa hex jwe otp
		basic digest opaque ldap sso ntlm peer trust ident vault
		str text char byte bool boolean number integer any object buffer uuid flag option argument parameter field value input header result data arg
		instead please below above again reset change length minimum maximum policy
		changed unchanged expired rotated revoked generated salted stored provided supplied mandatory nullable configurable
		simple complex common unique enough better longer shorter weaker stronger obsolete problem culprit`)
)

// isPlaceholder reports whether s stands for a secret without being one.
func isPlaceholder(s string) bool { return placeholder().MatchString(s) }

// isPlainName reports whether s is a name such as "color-blue-500", and not a secret that somebody thought up.
func isPlainName(s string) bool {
	s = strings.TrimLeft(s, "$@")
	return plainName().MatchString(s) && isIdentifier(s) && !madeUp().MatchString(s)
}

// isLocation reports whether s says where a secret is kept.
func isLocation(s string) bool {
	return location().MatchString(s) && (isIdentifier(s) || strings.HasPrefix(s, "arn:") || strings.Count(s, "/") > 1 && s == strings.ToLower(s) && isWords(s))
}

// isOption reports whether s is made only of words such as "yes", "bcrypt" and "SHA-256".
func isOption(s string) bool {
	return passwordHash().MatchString(s) || passwordLabels[strings.ReplaceAll(strings.ToLower(s), " ", "_")] || allWords(s, isOptionWord)
}

func isOptionWord(word string) bool { return options[word] || technical().MatchString(word) }

// isRemark reports whether s, after "password:", describes a password.
func isRemark(s string) bool {
	return allWords(s, func(word string) bool {
		return remarks[strings.TrimSuffix(word, "s")] || remarks[word] || isOptionWord(word) || foreignRemark().MatchString(word)
	})
}

// allWords reports whether s is short, and every word in it passes the test. A number alone is not a word.
func allWords(s string, test func(string) bool) bool {
	if len(s) > 40 || !strings.ContainsFunc(s, unicode.IsLetter) {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return strings.ContainsRune("_-/+|,() ", r) })
	return !slices.ContainsFunc(words, func(word string) bool { return !test(word) })
}

func isMessage(s string) bool { return strings.Contains(s, " ") && message().MatchString(s) }

// isExpression reports whether s is code: an expression of plain words, or a variable or type that is named after a secret.
func isExpression(s string) bool {
	if expression().MatchString(s) {
		return isIdentifier(strings.Map(func(r rune) rune {
			if isSeparator(r) {
				return '_'
			}
			return r
		}, s))
	}
	s = strings.TrimLeft(s, "&*$@:")
	return secretWords[strings.ToLower(s)].kind != "" && s != secret && s != "pass" || isSecretsName(strings.TrimSuffix(s, "2"))
}

// isSecretsName reports whether s is the name of a variable, a field or a stored secret, such as "DB_PASSWORD".
func isSecretsName(s string) bool {
	words := splitName(s)
	return len(words) > 1 && secretWords[words[len(words)-1]].kind != "" && !isDigit(s[len(s)-1]) && isIdentifier(s) && !madeUp().MatchString(s)
}

// isIdentifier reports whether s is plain words with separators or in camel case, as "user_profile_v2_2024" is.
// It is stricter than isWords, which a short generated string sometimes passes.
func isIdentifier(s string) bool {
	if len(s) > 200 {
		return false
	}
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune(`_-.:/\~`, r) }) {
		if !plainWord().MatchString(part) {
			return false
		}
	}
	words, pronounced := splitName(s), 0
	for _, word := range words {
		word = strings.Trim(word, "0123456789")
		if shortWords[word] || canPronounce(word) {
			pronounced++
		} else if len(word) > 2 && !strings.ContainsFunc(s, isSeparator) {
			return false // random letters often pass for camel case
		}
	}
	return pronounced > 0 && len(words) > 1 && isWords(s)
}
