package migrations

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"
)

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	for name, want := range map[string]string{
		"0001_journal.sql": "a5fbe41063b9e6f023bd832d4d8d712b21dfadce0817c801e45e85882586fe7a",
		"0002_links.sql":   "eef842c650ea2b5a47e8a19b2b0bc45038f0d8ab70f6546668e734a08348f74c",
	} {
		if content, err := os.ReadFile(name); err != nil || fmt.Sprintf("%x", sha256.Sum256(content)) != want {
			t.Errorf("%s is not as it was released (%v): journals have run it already, so put the change in a new file", name, err)
		}
	}
}
