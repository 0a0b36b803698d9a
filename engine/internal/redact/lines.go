package redact

import (
	"regexp"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

// lineRule finds secrets by what else stands on their line, such as a command or the host of a URL.
type lineRule struct {
	kind     string
	triggers []string // the pattern is tried only on lines that have one of these
	pattern  func() *regexp.Regexp
	accept   func(value) bool // judges the pattern's first group
}

// Parts of patterns.
const (
	// argument captures a shell word, with its quotes if it has any.
	argument = `("[^"\n]+"|'[^'\n]+'|[^\s"'\x60;|&-][^\s"'\x60;|]*)`
	// arguments passes from a program's name to one of its flags. Prose also names programs, so
	// only flags, their values and one other word may stand between the two.
	arguments = `(?:\.exe"?)?` + flags + `(?:` + gap + word + `)?` + flags + gap
	flags     = `(?:` + gap + `-` + word + `(?:` + gap + word + `)??)*?`
	word      = `(?:"[^"\n]*"|'[^'\n]*'|[^\s"'\x60;|&])+`
	gap       = `(?:[ \t]|\\\r?\n)+`
	// identified matches that word of SQL: in capitals, or after the account that a statement names.
	identified = `(?:\bIDENTIFIED|(?i:(?:\b(?:create|alter) (?:user|role) (?:if not exists )?|\bon \S+ to |['"\x60]@)\S+ +identified)) +`
	quoted     = `("[^"\n]+"|'[^'\n]+')`
)

var lineRules = []lineRule{
	command(`(?:mysql|mariadb)[a-z_-]*`, `-p`, "mysql", "mariadb"),
	command(`(?:7za?|rar|unrar)(?: [aeltux])?`, `-p`, "7z ", "7za ", "rar "),
	command(`(?:mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell)\b`, `-p +`, "mongo", "cqlsh", "cypher-shell"),
	command(`(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|acr|az|oc|cf) login\b`, `-p[ =]*`, " login "),
	command(`(?:redis|valkey)-cli\b`, `(?:-a|AUTH(?: +default)?) +`, "redis-cli", "valkey-cli"),
	command(`(?:sqlcmd|bcp \S+ (?:in|out)|mosquitto_[ps]ub|ipmitool|zip|unzip)\b`, `-P *`, "sqlcmd", "bcp ", "mosquitto_", "ipmitool", "zip "), //nolint:misspell // the name of a program
	command(`ldap(?:search|add|modify|delete|whoami|passwd)\b`, `-w +`, "ldap"),
	command(`openssl(?: (?:enc|pkcs8|pkcs12|rsa|genrsa|req))?`, `(?:-k +|-pass\w* +pass:)`, "openssl "),
	command(`(?:smbclient|rpcclient)\b`, `-U *[\w.\\/]+%`, "smbclient", "rpcclient"),
	command(`curl\b`, `(?:-[a-zA-Z]*[uU] *|--(?:proxy-)?user[ =])["']?[\w.@${}-]+:`, "curl "),
	command(`https?(?: (?:GET|POST|PUT|PATCH|DELETE))?`, `(?:-a|--auth)[ =][\w.@-]+:`, "http ", "https "),
	command(`nuget(?: push)?`, `(?:-k|-ApiKey) +`, "nuget "),
	command(`lftp\b`, `-u +[\w.@-]+,`, "lftp "),
	command(`net use(?: [A-Z*]:?)?`, `/user:\S+ +`, "net use "),
	command(`ACL SETUSER \S+(?: (?:on|reset|[~+&]\S+))*`, `>`, "acl setuser"),
	command(`(?:(?i:secret set)|put-parameter +--name +\S*(?i:pass|secret|token|key)\S*)`, `(?:-b|--body|--value)[ =]+`, "secret set", "put-parameter"),
	line(password, `\s(?:-u|--user(?:name)?)[ =]\S+ +-[pP] +`+argument, isPasswordLike, " -p "),
	line(password, `\bsshpass +-p *`+argument, isArgument, "sshpass"),
	line(password, `\bhtpasswd +-[a-zA-Z]*n[a-zA-Z]* +\S+ +`+argument, isArgument, "htpasswd"),
	line(password, `\bhtpasswd +(?:-[a-mo-zA-Z]+ +)+[^\s-]\S* +\S+ +`+argument, isArgument, "htpasswd"),
	line(password, `\brabbitmqctl +(?:add_user|change_password) +\S+ +`+argument, isArgument, "rabbitmqctl"),
	line(password, `(?:\b(?:sqlplus|expdp|impdp) +(?:-\w+ +)?|jdbc:oracle:thin:)\w+/([^\s@]+)`, isArgument, "sqlplus", "expdp", "impdp", "jdbc:oracle"),
	line(password, `(?i)ConvertTo-SecureString +(?:-String +)?`+quoted, isArgument, "convertto-sec"),
	line(password, `\b(?:echo|printf) +(?:-n +)?`+argument+` *\| *(?:sudo -S|[^|\n]*--(?:password-stdin|with-token))`, isArgument,
		"sudo -s", "-stdin", "--with-token"),
	line(password, `\becho +["']?\w+:([^\s"']+)["']? *\| *(?:sudo +)?chpasswd`, isArgument, "chpasswd"),
	line(token, `sonar\.login=`+argument, isLongAndRandom, "sonar.login"),
	line(token, `\bvault (?:login|operator unseal) +`+argument, isLongAndRandom, "vault "),
	line(token, `\bcurl\b`+arguments+`(?:-u|--user) +["']?([\w-]+):["']?(?:\s|$)`, isLongAndRandom, "curl "),

	// SQL, code and files.
	line(password, identified+`(?i:(?:with +\S+ +)?by +(?:password +)?)`+quoted, isArgument, "identified "),
	line(password, identified+`(?i:by +)`+argument, isPasswordLike, "identified by"),
	line(password, `(?i:\bset password for \S+ *= *(?:password\()?)`+quoted, isArgument, "set password for"),
	line(password, `\bgetConnection\([^,\n]+, *[^,\n]+, *`+quoted, isArgument, "getconnection("),
	line(password, `(?m)(?:^|[?&;])(?:\w+\.)*(?i:password)=([\w.]+)(?:\r?$|[&;])`, isSetting, "password="), // code is mostly indented
	line(password, `(?:\bauth ?[=:] ?|(?:Basic|Digest)Auth|[bB]asicAuth|Credentials?|PasswordAuthentication|\.login)[(\[]["'][^"'\n]+["'], *`+quoted,
		isArgument, "auth(", "auth=", "auth =", "auth:", "credential(", "credentials(", "authentication(", ".login("),
	line(password, `(?m)(?:^|[\s"'\x60])[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[a-zA-Z_*][\w.@-]*:((?:[^\s:"'\x60\\]|\\.)+)(?:$|[\s"'\x60])`, isArgument,
		":543", ":6432:", ":*:"), // .pgpass
	line("cookie", `(?i:cookies)["']? ?[=:] ?\{["'][\w.-]+["']: *`+quoted, isLongAndRandom, "cookies"),

	// URLs that grant access.
	line("webhook", `hooks\.slack\.com/(?:workflows|triggers)/([\w/]+)`, isLongAndRandom, "hooks.slack.com/"),
	line("webhook", `discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/([\w-]+)`, isLongAndRandom, "/webhooks/"),
	line("webhook", `\.office(?:365)?\.com/webhook(?:b2)?/([\w@/-]+)`, isLongAndRandom, ".com/webhook"),
	line("webhook", `(?:hooks\.zapier\.com/hooks/catch|/bot/v2/hook|ifttt\.com/\S*/with/key)/([\w/-]+)`, isLongAndRandom,
		"zapier.com/", "/v2/hook/", "/with/key/"),
	line("webhook", `https://[\w.-]+/hooks/(\w{17,}(?:/\w{17,})?)(?:$|[^\w./-])`, isLongAndRandom, "/hooks/"),
	line("signature", `(?i)(?:[?&]|&amp;)(?:sig|(?:x-amz-|x-goog-)?signature)=([\w%+/=~-]+)`, isLongAndRandom, "sig=", "signature="),
	line(token, `azurewebsites\.net/\S*?[?&]code=([\w%+/=-]+)`, isLongAndRandom, "azurewebsites."),
	line(token, `https?://([\w-]{20,})(?::|:x-oauth-basic)?@\w`, isLongAndRandom, "@git", "@dev.azure", "@bitbucket", "sentry.io"),

	// Tokens whose fixed part is not at the start.
	line("Telegram token", `(?:\b|bot)(\d{8,11}:AA[\w-]{30,})`, isLongAndRandom, ":aa"),
	line("Terraform token", `\b(\w{14}\.atlasv1\.[\w=-]+)`, isLongAndRandom, ".atlasv1."),
	line("Azure secret", `([\w~.-]{3}[78]Q~[\w~.-]{30,}[\w~-])`, isLongAndRandom, "7q~", "8q~"),
	line(token, `(?i)authorization\\?["']?[:=,] *\\?["']?(?:[a-z-]{3,12} +)?([\w.~+/=:-]+)`, isLongAndRandom, "authorization"),
}

func line(kind, pattern string, accept func(value) bool, triggers ...string) lineRule {
	return lineRule{kind, triggers, lazy.Regexp(pattern), accept}
}

// command is the rule for a program that takes a password after a flag whose name does not say so.
func command(program, flag string, triggers ...string) lineRule {
	return line(password, `\b`+program+arguments+flag+argument, isNotPort, triggers...)
}

func (r lineRule) find(s *scanner, at, _ int) int {
	start, end := lineAround(s.text, at)
	for _, m := range r.pattern().FindAllStringSubmatchIndex(s.text[start:end], -1) {
		if v := unquote(s.text, start+m[2], start+m[3]); r.accept(v) && !isInSentence(v, s.text[v.end():end]) {
			s.add(v.start, v.end(), r.kind)
		}
	}
	return end
}

// lineAround returns the bounds of the line that holds offset at, with the lines that backslashes join to its end.
func lineAround(text string, at int) (start, end int) {
	for end = at; end < len(text); end++ {
		if text[end] == '\n' && !strings.HasSuffix(text[:end], `\`) && !strings.HasSuffix(text[:end], "\\\r") {
			break
		}
	}
	return strings.LastIndexByte(text[:at], '\n') + 1, end
}

// sentenceGoesOn matches what follows "warns" in "redis-cli -a warns that".
var sentenceGoesOn = lazy.Regexp(`^ (?:that|the|an?|it|its|your?) `)

func isInSentence(v value, rest string) bool {
	return !v.quoted && strings.Trim(v.text, "abcdefghijklmnopqrstuvwxyz") == "" && sentenceGoesOn().MatchString(rest[:min(len(rest), 8)])
}

func isPasswordLike(v value) bool { return isSecret(name{kind: password}, v, possible) }

// isSetting judges the value of a line of a properties file, of a URL or of a connection string. A variable there would be named after a password.
func isSetting(v value) bool {
	return isSecret(name{kind: password, capitals: true}, v, literal) && !passwordVariable().MatchString(v.text)
}

// passwordVariable matches a part of such a variable's name, or a field of the object at hand.
var passwordVariable = lazy.Regexp(`(?i)pass|pw|secret|token|^(?:self|this)\.`)

// port matches what -p means to other programs: a mapping of ports, or the usual port of a database.
var port = lazy.Regexp(`^(?:(?:[\d.]+:){1,2}\d{1,5}|330\d|2701\d|5432|6379|7687|9042|1433)$`)

func isNotPort(v value) bool { return !port().MatchString(v.text) && isArgument(v) }

// isArgument judges a value where only a password can stand.
func isArgument(v value) bool {
	return isSecret(name{kind: password}, v, literal) && (v.quoted || !isRemark(v.text))
}

func isLongAndRandom(v value) bool {
	return len(v.text) >= 16 && looksRandom(v.text) && !isPlaceholder(v.text) && !mayBeStandIn(v.text)
}
