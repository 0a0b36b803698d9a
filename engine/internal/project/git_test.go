package project

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzRepository reads a repository whose files may hold anything. What it gives goes into entries, which must never get a password.
func FuzzRepository(f *testing.F) {
	const hash = "0123456789abcdef0123456789abcdef01234567"
	table := "REFT\x01" + strings.Repeat("\x00", 19) + "r\x00\x00\x39" + "\x00\x23HEAD\x00\x0frefs/heads/main" + "\x00\x00\x1c\x00\x01"
	f.Add("ref: refs/heads/main\n", "[remote \"origin\"]\n\turl = https://me:swordfish@example.com/a/b.git\n[url \"x\"]\ninsteadOf = y\n", hash+" refs/heads/main\n", "")
	f.Add("ref: refs/heads/.invalid\n", "[extensions]\nrefStorage = reftable\n[include]\npath = config\n", "", table)
	for _, rest := range []string{"example.com/a/b.git", "example.com", "[::1]/a.git", ""} {
		f.Add(hash, "[remote \"origin\"]\nurl = https://me:swordfish@"+rest+"\n", "", "")
	}
	top := f.TempDir()
	f.Setenv("HOME", f.TempDir())
	f.Fuzz(func(t *testing.T, head, config, packed, table string) {
		for name, content := range map[string]string{"HEAD": head, "config": config, "packed-refs": packed, "reftable/tables.list": "a.ref\n", "reftable/a.ref": table} {
			path := filepath.Join(top, ".git", name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		at := NoCache.Locate(top)
		if at.Name == "" || strings.Trim(at.Commit, "0123456789abcdef") != "" {
			t.Errorf("got %+v", at)
		}
		if strings.Count(config, "swordfish") == strings.Count(config, "= https://me:swordfish@") && strings.Count(config, "url") == 1 && strings.Contains(at.Remote, "swordfish") {
			t.Errorf("the remote is %q", at.Remote)
		}
	})
}

func TestAPasswordInAMistypedRemoteIsDropped(t *testing.T) {
	for url, want := range map[string]string{
		"https://me:sword/fish@example.com":                    "https/example.com",
		"persistent-https://me:sword/fish@example.com/a/b.git": "persistent-https/example.com/a/b",
		"https:/me:swordfish@example.com/a/b.git":              "example.com/a/b",
		"https:/token@example.com/a/b.git":                     "example.com/a/b",
		"https//me:123456@example.com/a/b.git":                 "example.com/a/b",
		"https:/me@example.org:swordfish@example.com/a/b.git":  "example.com/a/b",
		"ssh:/me:swordfish@example.com/a/b.git":                "ssh/example.com/a/b",
		"me:swordfish@example.com:a/b.git":                     "example.com/a/b",
		"https://me:swordfish@example.com:8443/a/b@2.git":      "example.com/a/b@2",
		"example.com:a/b@2.git":                                "example.com/a/b@2",
		"example.com:b@2.git":                                  "example.com/b@2",
		"example.com:a/@scope/b.git":                           "example.com/a/@scope/b",
		"https://[2001:db8::1]/a/b@2.git":                      "https/[2001:db8::1]/a/b@2",
		"git@example.com:a/b@2.git":                            "example.com/a/b@2",
	} {
		if got := normalRemote(url, "/shop"); got != want {
			t.Errorf("%s became %q, want %q", url, got, want)
		}
	}
}
