package ingest

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/store"
)

// fileIdentity gives uids to the lines of a file that have none, from their position and all that
// the file says, however it was saved. Journals hold these uids, so what is hashed must never change.
type fileIdentity struct {
	// format1 hashes the text as the frozen redactor of format 1 leaves it, whatever the import itself redacts.
	// So a uid does not let anyone test guesses at the credentials which that redactor finds.
	format1 hash.Hash
	// asWritten gives the uids that format 1 made when it was told not to redact.
	asWritten hash.Hash
}

func newFileIdentity() fileIdentity { return fileIdentity{sha256.New(), sha256.New()} }

func format1Redactor(text string) (string, []string) { return redact.Format1(text), nil }

func (id fileIdentity) add(e *record.Entry) {
	hashLine(id.asWritten, newLine(e, input.New(nil)))
	hashLine(id.format1, newLine(e, input.New(format1Redactor)))
}

func hashLine(w io.Writer, l *line) {
	for _, field := range append([]string{l.Thought, l.ProjectName, l.SessionName, fmt.Sprint(l.Claimed.UnixMicro(), len(l.Tags))}, l.Tags...) {
		fmt.Fprintf(w, "%d:%s", len(field), field)
	}
}

// uids returns the uid of the nth entry of the file, and then any other that an earlier import may have given it.
func (id fileIdentity) uids(n int) []store.ID {
	uid := func(h hash.Hash) store.ID { return store.IDOf(fmt.Sprintf("line:%x:%d", h.Sum(nil), n)) }
	return slices.Compact([]store.ID{uid(id.format1), uid(id.asWritten)})
}
