package redact

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// In these cases, « and » enclose what must go. The secrets are made up, and split with + or ¦
// so that scanners pass over these files.
var cases = []string{
	"key «AKIA" + "IOSFODNN7EXAMPLE», then",
	"aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY»",
	"«ghp_" + "0123456789abcdefghijABCDEFGHIJ012345» and «github_pat_" + "11AAAAAAA0_0123456789abcdefghij»",
	"«sk-ant-" + "api03-abcdefghijklmnopqrstuvwx» or «sk_live_" + "0123456789abcdefghij»",
	"«AIza" + "SyA-0123456789abcdefghijklmnopqrstu» «xoxb-" + "1234567890-abcdefghij»",
	"«eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxMjM0NTY3ODkwIn0.c2lnbmF0dXJl».",
	"Authorization: Bearer «a1b2c3d4e5f6a7b8»",
	"Authorization: Basic «YWRtaW46aHVudGVyMg==»",
	"before\n«-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEowIBAAKCAQEAuGbXWiK3dQTyCbX5\nab==\n-----END RSA PRIVATE KEY-----»\nafter",
	"«-----BEGIN " + "PRIVATE KEY-----\nMIIEowIBAAKCAQEAuGbXWiK3dQTyCbX5»\nand it was cut there",
	"postgres://app:«PASSWORD»@db.example/x and redis://:«p@ss»@cache:6379",
	"DB_PASSWORD=«hunter2» ./run",
	`{"password": "«correct horse»", "apiKey": "«0123456789abcdef»"}`,
	"password: «swordfish»\nuser: app",
	"token = '«abcdef123456»'",
	"OPENAI_KEY=«a8f7d6c5b4a39281706f» SECRET_KEY_BASE=«9f8e7d6c5b4a39281706» DB_PASSWORD_PROD=«S3cr3tPw9»",
	"POSTGRES_PASSWORD=«mysecretpassword» JWT_SECRET=«supersecretvalue» DB_PASS=«Xk9(a,a;2&!bb»",
	"Uid=sa;Pwd=«S3cr3tPw9»;Encrypt=yes and /login?password=«hunter2»&next=home",
	`password: str = "«S3cr3tPw9»" and const apiKey: string = "«a8f7d6c5b4a3»"`,
	"**Password:** «S3cr3tPw9», mysql --password «S3cr3tPw9» and curl -u admin:«S3cr3tPw9» x",
	"run `mysql --password «hunter22»` or mysql --password «hunter22»; ls",
	"postgres://app:«ab/cd9Xk2»@db.example/x and app:«S3cr3tPw9»@tcp(db:3306)/x",
	"DB_PASSWORD=«" + strings.Repeat("long9", 200) + "»",

	"commit 3f786850e387550fdab836ed7e6dc881de23001b and 123e4567-e89b-12d3-a456-426614174000",
	"The password is hashed, and the token expires. Password: must have twelve characters.",
	`password = os.environ["DB_PASSWORD"]; token = next_token(); secret=$SECRET; api_key: <your key>`,
	"connect(password=password, token=self.token); if password == other",
	"password: string\ntoken: Token\nkey = \"user:1234567890\"",
	"https://example.com:8080/a@b and postgres://app:${PASSWORD}@db and git@host:team/repo",
	"the task-queue-consumer-group-name uses sk-learn-compatible-estimators in Asia",
	"http://localhost:3000?email=a@b.example and docker run -u 1000:1000 and the --password flag",
	"password: argon2id hashes are stored. Reset password: 15-minute expiry",
	"password: \"Password is required\"\npassword: req.body?.password\npassword: process.env.DB_PASS!",
	"login(password=cfg_value), render_pass=shadow, next_page_token=response_page_cursor",
	"PASSWORD_MIN_LENGTH=12 PASSWORD_FILE=/run/secrets/db1 TOKEN_URL=https://auth.example/v2 SORT_KEY=created_at PWD=/home/app",
	"A Bearer authentication header; a file that starts with -----BEGIN PRIVATE KEY----- is a key",
}

var marks = strings.NewReplacer("«", "", "»", "", "¦", "")

func TestText(t *testing.T) {
	for _, marked := range slices.Concat(cases, secrets, lookAlikes, typedSecrets, typedLookAlikes) {
		got, kinds := Text(marks.Replace(marked))
		want := strings.ReplaceAll(marked, "¦", "")
		for _, kind := range kinds {
			if start, end := strings.Index(want, "«"), strings.Index(want, "»"); start >= 0 {
				want = want[:start] + "[redacted: " + kind + "]" + want[end+len("»"):]
			}
		}
		if got != want {
			t.Errorf("\ngot  %q\nwant %q", got, want)
		}
	}
}

func TestGeneratedSecretsOfFormat1StayRedacted(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	alphabets := []string{digits, digits + "abcdef", digits + lower, digits + upper, lower + upper, digits + lower + upper,
		digits + lower + upper + "-_", digits + lower + upper + "+/", digits + lower + upper + "!@#$%^&*()-_=+[]{}<>."}
	forms := []string{"DB_PASSWORD=%s", "password: %s", `password = "%s"`, "api_key=%s", "token: %s", "STRIPE_KEY=%s", "SYNC_TOKEN=%s",
		"VAULT_SECRET_ID=%s", "Bearer %s", "postgres://app:%s@db/x", "app:%s@tcp(db)/x", "--password %s"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, form := range forms {
		for _, alphabet := range alphabets {
			for range 300 {
				generated := make([]byte, 12+random.IntN(6)*4)
				for i := range generated {
					generated[i] = alphabet[random.IntN(len(alphabet))]
				}
				text := fmt.Sprintf(form, generated)
				// Text may not keep more of the secret than format 1 does.
				got, _ := Text(text)
				if old := ForUIDs(text); len(markers.ReplaceAllString(got, "")) > len(markers.ReplaceAllString(old, "")) {
					t.Errorf("%q became %q, and %q in format 1", text, got, old)
				}
			}
		}
	}
}

var markers = regexp.MustCompile(`\[redacted: [\w ]+\]`)

func FuzzText(f *testing.F) {
	for _, marked := range slices.Concat(cases, secrets, lookAlikes, typedSecrets, typedLookAlikes) {
		f.Add(marks.Replace(marked))
	}
	f.Fuzz(func(t *testing.T, text string) {
		once, kinds := Text(text)
		if (kinds == nil) != (once == text) {
			t.Errorf("changed to %q, but reported %v", once, kinds)
		}
		// An export is redacted again when it is imported.
		if twice, _ := Text(once); twice != once {
			t.Errorf("%q became %q", once, twice)
		}
	})
}

// An export is redacted again when it is imported, so a marker must not be taken for a secret or a name.
func TestMarkersOfFormat1Stay(t *testing.T) {
	for _, marked := range cases {
		old := ForUIDs(marks.Replace(marked))
		if got, _ := Text(old); got != old {
			t.Errorf("%q became %q", old, got)
		}
	}
}

func TestFormat1KeepsItsMistakes(t *testing.T) {
	if got, want := ForUIDs("--token a8f7d6c5b4a39281 password: bcrypt"), "--token a8f7d6c5b4a39281 password: [redacted: password]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
