package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/thinklog/thinklog/store/lazy"
)

// translations are the secret words of other languages, in the forms that stand before a value.
// An underscore stands for a space.
var translations = []struct {
	name  name
	words map[string]bool
}{
	{name{kind: password}, passwordLabels},
	// These words have other senses too.
	{name{kind: password, doubtful: true}, setOf("clave parola mdp код_доступа 口令 암호 パス")},
	{name{kind: secret}, setOf(`geheimnis secreto segredo segreto sekret hemlighet hemmelighed hemmelighet секрет
		密钥 密鑰 秘钥 金鑰 シークレット 秘密鍵 시크릿 비밀키`)},
	{name{kind: secret, doubtful: true}, setOf("geheim schlüssel clé chave chiave sleutel klucz anahtar anahtarı nyckel ключ")},
	{name{kind: token}, setOf("jeton токен 令牌 トークン 토큰")},
	{name{kind: apiKey}, setOf("clé_api clé_d'api clave_api clave_de_api chave_api chave_de_api chiave_api klucz_api ключ_api apiキー api_キー api_키")},
}

// passwordLabels mean "password" and nothing else.
var passwordLabels = setOf(`mot_de_passe motdepasse passwort kennwort contraseña contrasena contrasenya senha palavra-passe
	parola_d'ordine wachtwoord paswoord hasło hasło_to haslo haslo_to hasłem пароль пароля паролем парола heslo geslo lozinka jelszó parolă κωδικός
	şifre şifrem şifresi şifreniz sifre parolam parolası lösenord lösenordet losenord passord passordet
	kodeord adgangskode adgangskoden salasana salasana_on lykilorð kata_sandi mật_khẩu รหัสผ่าน पासवर्ड סיסמה كلمة_المرور كلمة_السر رمز_عبور
	密码 密碼 パスワード 暗証番号 비밀번호 비번 패스워드`)

// Parts of patterns.
const (
	// The words for "is", "for" and "now" that stand between a name and its value.
	isInOtherLanguages = `ist|lautet|war|est|c['’]est|es|era|ser[aá]|sarà|é|è|e'|jest|je|är|er|adalah|là|это|είναι|هي|[-–—→]|->`
	forInAnyLanguage   = `for|of|on|to|at|pour|d[aeiou]s?|del|dell[ao]|para|per|für|fuer|zum|vom|van|voor|dla|för|till?|admin\w*|root|wi-?fi`
	nowInAnyLanguage   = `now|still|just|jetzt|nun|maintenant|ahora|agora|ora|nu|teraz|теперь`
	eastAsian          = `[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]`
)

// foreignRemark matches the start of a word for "required", "optional", "wrong" or "forgotten".
var foreignRemark = lazy.Regexp(`^(?:ob+(?:lig|rig)at|requ[ie]|richiest|erforder|pflicht|verplicht|vereist|wymagan|zorunlu|gerekli|påkr|обяза|` +
	`op[ctz]ion|facultat|incorre|inv[aá]li|falsch|ungültig|errat|неверн|vergessen|oubli|olvid)`)

// spellings returns the triggers for a word of translations. Triggers ignore the case of ASCII letters only.
func spellings(word string) []string {
	word = strings.ReplaceAll(word, "_", " ")
	first, size := utf8.DecodeRuneInString(word)
	all := []string{word, string(unicode.ToUpper(first)) + word[size:], strings.ToUpper(word)}
	for i := range all {
		all[i] = strings.Map(lowerASCII, all[i])
	}
	return slices.Compact(all)
}

func lowerASCII(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	return r
}

// shortestInCompound is the length of "kennwort". A word that long may end another, as in "Datenbankkennwort".
const shortestInCompound = 8

// translatedValue is the finder for a word of translations that has the meaning n.
func (n name) translatedValue(s *scanner, start, end int) int {
	previous, _ := utf8.DecodeLastRuneInString(s.text[:start])
	last, _ := utf8.DecodeLastRuneInString(s.text[:end])
	next, _ := utf8.DecodeRuneInString(s.text[end:])
	endsLongerWord := hasCase(previous) && !startsCamelWord(s.text, start) && end-start < shortestInCompound
	if hasCase(last) && (endsLongerWord || hasCase(next) || unicode.IsDigit(next)) {
		return start
	}
	n.text, n.foreign = s.text[start:end], true
	return s.valueOf(n, start, end)
}

// hasCase reports whether r is a letter of a script such as Latin or Cyrillic, which put spaces between words.
func hasCase(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }
