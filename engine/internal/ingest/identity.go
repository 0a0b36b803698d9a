package ingest

import (
	"cmp"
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
	// redacted hashes the text as redact.ForUIDs leaves it, whatever the import itself redacts.
	// So a uid does not let anyone test guesses at the credentials which that redactor finds.
	redacted hash.Hash
	// asWritten gives the uids that format 1 made when it was told not to redact.
	asWritten hash.Hash
	// starts has the hashes of the file's first line, first two lines and so on: those that it had if it has only grown since an import.
	// They tell a line whose text the journal has in another form, or not at all.
	starts []linesStart
}

type linesStart struct {
	hash  [sha256.Size]byte
	lines int
}

func newFileIdentity() fileIdentity {
	return fileIdentity{redacted: sha256.New(), asWritten: sha256.New()}
}

func uidRedactor(text string) (string, []string) { return redact.ForUIDs(text), nil }

func (id *fileIdentity) add(e *record.Entry) {
	hashLine(id.asWritten, newLine(e, input.New(nil)))
	hashLine(id.redacted, newLine(e, input.New(uidRedactor)))
	id.starts = append(id.starts, linesStart{[sha256.Size]byte(id.redacted.Sum(nil)), len(id.starts) + 1})
}

func hashLine(w io.Writer, l *line) {
	for _, field := range append([]string{l.Thought, l.ProjectName, l.SessionName, fmt.Sprint(l.Claimed.UnixMicro(), len(l.Tags))}, l.Tags...) {
		fmt.Fprintf(w, "%d:%s", len(field), field)
	}
}

func lineUID(file []byte, n int) store.ID { return store.IDOf(fmt.Sprintf("line:%x:%d", file, n)) }

// keepImported drops the starts that were never imported as a file of their own. Of one that had grown, only the end was added.
func (id *fileIdentity) keepImported(r *store.Reader) (err error) {
	id.starts = slices.DeleteFunc(id.starts, func(start linesStart) bool {
		known, knowsErr := r.Knows(lineUID(start.hash[:], start.lines))
		err = cmp.Or(err, knowsErr)
		return !known
	})
	return err
}

// uids returns the uid of the nth entry of the file, and then any other that an earlier import may have given it.
// shorter has the one that it got if the file has grown since.
func (id *fileIdentity) uids(n int) (uids, shorter []store.ID) {
	i := slices.IndexFunc(id.starts, func(start linesStart) bool { return start.lines >= n })
	if i >= 0 {
		shorter = []store.ID{lineUID(id.starts[i].hash[:], n)}
	}
	return slices.Compact([]store.ID{lineUID(id.redacted.Sum(nil), n), lineUID(id.asWritten.Sum(nil), n)}), shorter
}
