package store

import (
	"errors"
	"testing"
	"unicode"
)

// Tags, names and paths are found, verified and erased by keys that depend on what counts as a letter and as its lower case.
func TestKeysWereMadeWithTheseUnicodeTables(t *testing.T) {
	if unicode.Version != "15.0.0" {
		t.Errorf("this Go has Unicode %s: a release that is built with it needs a migration which derives the tables tags, files and project_names again", unicode.Version)
	}
}

func TestKeysAreThoseOfTheStoredBody(t *testing.T) {
	j, e := newPlace(t)(), thought("A note.")
	e.Branch, e.SessionName, e.Files, e.Tags = "a\xff", "b\xff", []string{"c\xff.go"}, []string{"d\xff"}
	check(t, j.Update(t.Context(), func(tx *Tx) error { return tx.Append(e) }))
	check(t, verify(t, j))
	check(t, j.Update(t.Context(), func(tx *Tx) error { return tx.Erase([]int64{1}, false, "", moment) }))
	check(t, verify(t, j)) // which finds any row that is left
}

func TestAppendToAProjectThatWasMerged(t *testing.T) {
	j := newPlace(t)()
	check(t, j.Update(t.Context(), func(tx *Tx) error {
		return errors.Join(tx.Append(thought("before")), tx.MergeProject(project, IDOf("other")), tx.Append(thought("after")))
	}))
	check(t, verify(t, j))
}
