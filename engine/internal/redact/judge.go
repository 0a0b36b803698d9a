package redact

import (
	"strings"
	"unicode"
)

// certainty is how sure the syntax makes it that a value is data, and not prose or code.
type certainty int

const (
	none     certainty = iota // it is not data
	possible                  // prose or code is as likely, so it must look like a secret
	setting                   // "name: X" at the end of a line, where X may also be a type or a remark
	assigned                  // "name=X", which is data in an environment but may be code in a call
	literal                   // it is data
)

// isSecret decides whether v, given to the name n, is a secret.
func isSecret(n name, v value, sure certainty) bool {
	s := v.text
	if sure == assigned && n.capitals {
		sure = literal
	}
	if sure == none || len(s) < 3 || isPlaceholder(s) || isVocabulary(s) || isLocation(s) || !v.quoted && sure < literal && isCode(s) {
		return false
	}
	if strings.ContainsAny(s, " \t\n") {
		return n.kind == password && !n.doubtful && sure == literal && isPassphrase(s) ||
			n.kind == secret && !n.doubtful && sure == literal && n.capitals && isPassphrase(s)
	}
	switch {
	case n.kind == password && n.doubtful:
		return len(s) >= 8 && looksLikePassword(s) && (len(s) >= 16 || strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) }))
	case n.doubtful:
		return len(s) >= 16 && looksRandom(s) && !uuid().MatchString(s)
	case sure == possible && n.kind == password:
		return looksLikePassword(s)
	case sure == possible:
		return len(s) >= 12 && looksRandom(s) || n.kind == secret && len(s) >= 8 && looksLikePassword(s)
	case (namesSecret(s) || strings.EqualFold(s, n.kind) || s == "pwd" || s == "passwd") && (v.quoted || !n.capitals || s == strings.ToUpper(s)):
		return false
	case !v.quoted && !n.capitals && sure < literal && strings.Trim(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" && isWords(s):
		return false // a constant, or the PASS of "--password PASS"
	case n.kind == password:
		return sure > setting && (len(s) > 3 || !isDigit(s[0])) || len(s) >= 6 && !isRemark(s)
	}
	// Lexers have tokens and clusters have named secrets, so here words count only where a secret is expected.
	switch {
	case len(s) < 8 || !v.quoted && sure == setting && typeOfSecret().MatchString(s):
		return false
	case looksRandom(s) || looksLikePassword(s) && sure > setting:
		return true
	case n.kind != secret && strings.ContainsFunc(s, isSeparator) && !madeUp().MatchString(s):
		return false
	}
	return sure == literal && strings.ContainsFunc(s, unicode.IsLetter) && (n.capitals || n.kind != token && len(s) >= 12)
}

var (
	placeholder = lazy(`^(?:\$\{|\$\(|\$[A-Z_][A-Z0-9_]*$|\$[a-z_][A-Za-z_]*$|\$env:|\$\d$|#\{|@\w+@$|\{[{%]|\{[a-z_.]+[\[!(]|<[%?|]|<<|==|[{<\[(][\w .:/-]*(?:[>\])}]|$)|[{\[(]+["']|:?%[sv(]|%\w+%$|__\w+__$|[:@][a-z_]+$|[*xX.…•#_-]+$|` +
		`ENC[(\[]|!(?:vault|secret|Ref|Sub)$|(?i:(?:your|insert|replace|paste|enter)[_ -]|(?:change|replace)[_-]me$))|` +
		`\[redacted|(?i:x{6}|[_-]here$|[_-]your[_-])|\*{3}|\.{3}|…`)
	location = lazy(`^(?:[~.]{0,2}/[\w./-]+$|[a-z][a-z0-9+]*://|[A-Z]:\\|(?:arn|env|file|vault|ssm|secret):|projects/|[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|p12|crt)$)`)
	// code matches a call, an index, a generic type, a field, a reference, or a variable of several words.
	code = lazy(`^[&*!]?[A-Za-z_][\w.:]*[(\[<{]|^[&*!$@]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+[!?]?$|^[&*][A-Za-z_]\w*$|^_*[A-Za-z]+(?:_[A-Za-z]+)+\d?$|^[A-Za-z][a-z]+(?:[A-Z][a-z]+)+$`)
	uuid = lazy(`^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	// technical matches the name of an algorithm, an encoding or a type, and a quantity.
	technical = lazy(`^(?:(?:sha|md|aes|rsa|hs|rs|es|ps|ed|x|utf|base|u?int|u|i|float|varchar|tls|ssl|oauth|fido|pkcs|ntlmv|v|argon|pbkdf|blake|chacha|poly|wpa|uuidv)` +
		`\d{0,5}(?:id|i|d|b)?|\d{1,4}(?:ms|s|m|h|d|k|bits?|bytes?|chars?|fa)?)$`)
	// algorithm matches a longer name that starts with that of a password hash, such as "md5crypt".
	algorithm    = lazy(`(?i)^(?:pbkdf2|argon2|[bs]crypt|md5|sha(?:1|256|512)|hmac)[a-z_-]*(?:1|256|384|512)?$`)
	typeOfSecret = lazy(`^[A-Z]\w{0,16}(?:Token|Key|Secret)$`)
	// madeUp matches the start of a secret that somebody thought up, such as "my-super-secret".
	madeUp = lazy(`^(?:(?i:my|super|very|top|dev|test|local|sk)[_-]|(?:[mM]y|[sS]uper|[vV]ery|[tT]op)[A-Z])`)
	// remark matches the endings of adjectives and abstract nouns.
	remark = lazy(`^[A-Za-z][a-z-]+(?:ed|ing|[ai]ble|[ts]ion|ly|less|ive|ory|ment|ity|[ae]nce|[ae]nt|ous|ic|al)$`)
)

// vocabulary holds the words that describe a secret or set an option about it.
var vocabulary = setOf(`true false yes no on off none null nil undefined unset empty blank default auto always never n a na todo tbd fixme
	required optional allow allowed deny denied forbidden enabled disabled hidden masked redacted omitted removed secret unknown missing invalid valid wrong incorrect correct
	expired unchanged same set not only include omit ok weak strong short long random generated manual prompt ask stdin env environment
	hash hashed hashes salt salted encrypted plain plaintext cleartext bcrypt scrypt yescrypt crypt hmac scram gcm cbc ecdsa dsa hex jwt jwe totp otp
	basic bearer digest opaque ldap saml oidc sso kerberos ntlm peer trust ident vault keychain keyring
	string str text char bytes byte bool boolean number integer any object buffer uuid flag option argument parameter field value input header result data args
	instead please below above again reset change length minimum maximum policy
	passwort mot de passe contraseña senha wachtwoord пароль 密码 パスワード`)

// isPlaceholder reports whether s stands for a secret without being one.
func isPlaceholder(s string) bool { return placeholder().MatchString(s) }

// isLocation reports whether s says where a secret is kept.
func isLocation(s string) bool {
	return location().MatchString(s) && (s[0] != '/' || strings.Count(s, "/") > 1 && s == strings.ToLower(s) || isWords(s))
}

// isCode reports whether s reads as an expression, and none of the names in it looks generated.
func isCode(s string) bool {
	head := code().FindString(s)
	for part := range strings.FieldsFuncSeq(head, isSeparator) {
		if !isWord(part) && (len(part) >= 12 || strings.ContainsAny(part, "0123456789")) {
			return false
		}
	}
	return head != "" && !strings.ContainsAny(s[1:], "@#%^")
}

// isVocabulary reports whether s is made only of words such as "yes", "bcrypt" and "SHA-256".
func isVocabulary(s string) bool {
	if len(s) > 40 || strings.EqualFold(s, "secret") {
		return false
	}
	if algorithm().MatchString(s) {
		return true
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return strings.ContainsRune("_-/+|,() ", r) }) {
		if !vocabulary[word] && !vocabulary[strings.TrimSuffix(word, "s")] && !technical().MatchString(word) {
			return false
		}
	}
	return true
}

// isRemark reports whether s, after "password:", is more likely to describe a password than to be one.
func isRemark(s string) bool { return remark().MatchString(s) || namesSecret("a_"+s) && isWords(s) }

// namesSecret reports whether s is the name of a variable, a field or a stored secret, such as "DB_PASSWORD".
func namesSecret(s string) bool {
	words := splitName(s)
	return len(words) > 1 && secretWords[words[len(words)-1]].kind != "" && !madeUp().MatchString(s) &&
		isWords(s) && !strings.ContainsAny(s, "0123456789")
}

// messageWords are found in a message or a label about a password, but rarely in a passphrase.
var messageWords = setOf(`password passwords passphrase secret the a an to of in from for with at by and or is are be must should not no your enter see
	required invalid wrong incorrect too characters`)

func isPassphrase(s string) bool {
	words := strings.Fields(strings.ToLower(s))
	for _, word := range words {
		if messageWords[strings.Trim(word, ".,:!?")] {
			return false
		}
	}
	// A value that starts or ends with a space lies between two strings, as in "password=" + p + "&".
	return len(words) <= 8 && s == strings.TrimSpace(s) && !strings.ContainsAny(s, "\n(){}=")
}
