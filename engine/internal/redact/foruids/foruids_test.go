package foruids

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The test joins these parts at random. Between them they reach every rule, and the edges of most.
var (
	starts = strings.Split("AKIA|ASIA|AIza|ya29.|GOCSPX-|ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|xoxb-|xapp-|sk_live_|rk_test_|whsec_|sk-|sk-ant-|"+
		"sk-proj-|SG.|SG.0123456789abcdefg.|npm_|pypi-Ag|hf_|thinklog_|eyJ|eyJ0123456789.0123456789.|hooks.slack.com/services/|x://u:|://:|"+
		" -u bob:| --user 'bob:|--password |Bearer |Authorization: Basic |authorization\": \"token |-----BEGIN RSA "+"PRIVATE KEY-----\n|app:|"+
		"password|PASSWORD|Passwd|passphrase|pwd|DB_PWD|db_pass|DB_PASS|secret|SECRET_KEY_BASE|token|TOKEN|key|KEY|api_key|Access Key|clientKey", "|")
	signs  = []string{"", "", "", "", "=", "=", ": ", " = ", " := ", " => ", ":** ", `": "`, `\": \"`, "='", "=`", ": str = ", `"]=`}
	values = strings.Split("hunter2|swordfish|bcrypt|yes|abc|S3cr3t!x|correct horse|Password is wrong|user_profile_v2_2024|db_value|a.b.c|get(x)|/run/a|"+
		"https://a|${X}|$X|<x>|****|your_key|string|8080/a|ab/cd9|é密|ABCDEFGH23456723|ABCDEFGHIJKLMNOPQRSTUVWXYZ234567|0123456789abcdefghij|"+
		"0123456789abcdefghijABCDEFGHIJ0123456789xy|aBcDeFgHiJkL|"+strings.Repeat("long9", 50), "|")
	ends = []string{"", " ", " ", "\n", `\n`, `"`, `\"`, "'", "`", ".", ")", ";a=", "&b=", ", ", " # ", "-", "@host ", "@tcp(", "\n-----END RSA KEY-----"}
)

// If this test fails, undo the change. The digest is that of the redactor that wrote journals of format 1.
func TestTheOutputNeverChanges(t *testing.T) {
	const want = "bda37df206c63c3e2ef807a7cc52d147e6eea668ba489f774d7d857c3a6ca2d2"
	random, digest := rand.NewPCG(1, 1), sha256.New()
	for range 30_000 {
		var text strings.Builder
		for range 1 + random.Uint64()%4 {
			for _, parts := range [][]string{starts, signs, values, ends} {
				text.WriteString(parts[random.Uint64()%uint64(len(parts))])
			}
		}
		fmt.Fprintf(digest, "%s\x00", Text(text.String()))
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != want {
		t.Errorf("the digest of the output is %s, want %s", got, want)
	}
}
