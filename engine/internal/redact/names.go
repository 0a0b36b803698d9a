package redact

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

// nameTriggers has a part of every word in secretWords.
var nameTriggers = []string{"pass", "pwd", "_pw", "psk", "secret", "token", "_pat", "key", "auth", "cred", "sess", ".sid", "salt", "pepper"}

// name is what the name of a variable, a field or a flag says about its value.
type name struct {
	kind     string // of the secret; "" if the name holds none
	text     string
	doubtful bool // it may well hold something else, so its value must look like a secret
	public   bool // its value grants nothing, however random it looks
	naming   bool // it may hold a name, as the token of a lexer or of a design system does
	foreign  bool // it is a word of another language than English
	capitals bool // it is written like an environment variable
}

// secretWords are the words that make a name secret.
var secretWords = map[string]name{
	"password": {kind: password}, "passwd": {kind: password}, "passphrase": {kind: password}, "passcode": {kind: password}, "psk": {kind: password},
	"pass": {kind: password, doubtful: true}, "pwd": {kind: password, doubtful: true}, "pw": {kind: password, doubtful: true},
	"masterauth": {kind: password}, "secret": {kind: secret}, "token": {kind: token}, "pat": {kind: token, doubtful: true},
	"key": {kind: apiKey, doubtful: true}, "auth": {kind: secret, doubtful: true},
	"credential": {kind: secret, doubtful: true}, "credentials": {kind: secret, doubtful: true}, "creds": {kind: secret, doubtful: true},
	"salt": {kind: secret, doubtful: true}, "pepper": {kind: secret, doubtful: true},
	"sessionid": {kind: "cookie", doubtful: true}, "jsessionid": {kind: "cookie"}, "phpsessid": {kind: "cookie"}, "sid": {kind: "cookie", doubtful: true},
}

var (
	// passwordOwners remove the doubt when they stand before "pass", "pwd" or "pw", and keyOwners before "key".
	passwordOwners = setOf("db database mysql pg postgres redis mongo rabbitmq smtp mail ftp ssh ldap bind admin root user default require store keystore key proxy auth")
	keyOwners      = setOf("api access secret private account auth signing encryption master license subscription client app application hmac jwt shared preshared")
	// doubtfulOwners, by secret word, start names that often hold something else, such as a cursor or the name of a stored secret.
	doubtfulOwners = map[string]map[string]bool{
		token: setOf("next page cursor sync cancellation cancel lock idempotency " +
			"design theme style color colour spacing font size semantic css ui lexer parser grammar syntax keyword operator current prev start end stop eos bos pad"),
		secret:   setOf("existing tls pull"),
		password: setOf("allow require requires use has is show hide skip ask prompt no invalid missing forgot"),
	}
	// publicName matches the few names whose values look like keys and grant nothing.
	publicName = lazy.Regexp(`^(?:cache|sort|partition|row|object) key$|\b(?:public|pub|publishable|idempotency) key$|\bkms key id$|(?:^|\bnext )page token$|\bcontinuation token$`)
	// publicOwners stand before the secret word in those names. Checking them first saves time.
	publicOwners = setOf("cache sort partition row object public pub publishable idempotency kms page continuation")
	// otherPasses stand before a "PASS" that is not short for "password".
	otherPasses = setOf("first second last next single multi render shadow compiler opt test tests must should all")
	// variants may follow a secret word without changing what the name holds, as in DB_PASSWORD_PROD.
	variants = setOf("prod production dev staging test local old new value data base b64 base64 hex plain raw str string")
	// properties follow a secret word in the name of something else, as in PASSWORD_FILE.
	properties = setOf("id ids name ref arn file path dir url uri endpoint hash digest sha sha256 checksum fingerprint thumbprint version " +
		"type kind algorithm alg method mode format prefix suffix header field label pattern regex policy length size count ttl address alias")
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// readName judges a name by the last secret word in it and by the words around that.
func readName(text string) name {
	words := splitName(text)
	for i, word := range slices.Backward(words) {
		owner, word := splitOwner(word)
		n, ok := secretWords[word]
		if !ok {
			continue
		}
		if owner == "" && i > 0 {
			owner = words[i-1]
		}
		n.text, n.capitals = text, text == strings.ToUpper(text)
		n.public = publicOwners[owner] && publicName().MatchString(strings.Join(words, " "))
		switch {
		case properties[words[len(words)-1]]:
			return name{public: n.public}
		case word == "key" && keyOwners[owner], n.kind == password && passwordOwners[owner], text == "pwd", strings.EqualFold(text, "pw"),
			word == "pass" && n.capitals && owner != "" && !otherPasses[owner]:
			n.doubtful = false
		}
		isVariant := !slices.ContainsFunc(words[i+1:], func(w string) bool { return !variants[w] && !isDigit(w[0]) })
		n.doubtful = n.doubtful || !isVariant || doubtfulOwners[word][owner]
		n.naming = n.kind == token && (owner == "" && !n.capitals || doubtfulOwners[token][owner])
		return n
	}
	return name{}
}

// readNameAfter is readName for a name in a text, where the word before it may be its owner, as in "access token".
func readNameAfter(before, text string) name {
	n := readName(text)
	if n.naming && strings.HasSuffix(before, " ") {
		owner := before[strings.LastIndexAny(before[:len(before)-1], " \n")+1 : len(before)-1]
		n.naming = !keyOwners[strings.ToLower(owner)]
	}
	if strings.EqualFold(text, "pass") {
		m := afterUser().FindStringSubmatch(before)
		n.doubtful = m == nil || beforeVerb[m[1]]
	}
	return n
}

var (
	// afterUser matches what precedes "pass" in "user bob, pass X".
	afterUser = lazy.Regexp(`(?i)\b(?:user(?:name)?|login)[:= ] ?(\S+)\s+(?:/ )?$`)
	// beforeVerb are the words that are no user's name there, as in "the user can pass".
	beforeVerb = setOf("to can cannot could may might must should will would and or then not test tests checks")
)

// splitOwner splits a word that is two words run together, such as "pgpassword" or "apikey".
func splitOwner(word string) (owner, rest string) {
	for _, end := range []string{"password", "passwd", "secret", "token", "key", "pass", "pwd"} {
		if owner, ok := strings.CutSuffix(word, end); ok && (len(end) > 4 || keyOwners[owner] || passwordOwners[owner]) {
			return owner, end
		}
	}
	return "", word
}

// splitName returns the words of a name in lower case. Digits stay with their word, except after a secret word.
func splitName(text string) []string {
	var words []string
	for start, i := 0, 0; i <= len(text); i++ {
		separator := i == len(text) || !isAlphanumeric(text[i])
		if !separator && !startsCamelWord(text, i) {
			continue
		}
		if word := strings.ToLower(text[start:i]); word != "" {
			if bare := strings.TrimRight(word, "0123456789"); secretWords[bare].kind != "" {
				word = bare
			}
			words = append(words, word)
		}
		start = i
		if separator {
			start++
		}
	}
	return words
}

// startsCamelWord reports whether offset i is the "K" of "apiKey" or "APIKey".
func startsCamelWord(text string, i int) bool {
	return i > 0 && isUpper(text[i]) && (!isUpper(text[i-1]) || i+1 < len(text) && isLower(text[i+1]))
}
