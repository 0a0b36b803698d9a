package store

import (
	"fmt"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/internal/ledger"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// Kind says what an entry records. Later formats may add kinds.
type Kind string

// The kinds of entry.
const (
	Thought Kind = "thought"
	Step    Kind = "step"    // an accepted call in a workflow
	Refusal Kind = "refusal" // a call that a workflow refused
	Summary Kind = "summary" // what a client kept of a compacted conversation
	Turn    Kind = "turn"    // one request in a conversation, and how it ended
	Commit  Kind = "commit"  // the message of a commit
	Erasure Kind = "erasure" // a tombstone
	Linking Kind = "link"    // has no text: it adds links or a Note to an earlier thought, or pins, keeps or retracts one
)

// Entry is one record of the journal.
type Entry struct {
	Envelope
	Body

	// WorkingCopy is that of Project in which the entry is being written, or zero. Only Append reads it.
	WorkingCopy ID

	// The journal fills these in when it reads an entry.
	Erased      bool
	Hidden      bool   // it is another author's turn, and so reads as if it were erased
	ProjectName string // "" if the project was erased
	WorkflowSeq int64  // the number of the workflow's first entry
	Standing    Standing
	Note        Note
}

// Note is what distilling has said of a thought that existed. It is in the body of the entry Standing.NotedIn.
type Note struct {
	Cues []string `json:"cues"`
	As   Role     `json:"distilled_as"`
}

// Time returns the time that the entry is shown and filtered by.
func (e *Entry) Time() time.Time {
	if !e.Claimed.IsZero() {
		return e.Claimed
	}
	return e.Appended
}

// Document returns the path of the file that the entry is a version or a part of, or "" if it was not imported from a document.
// Such an entry names only that file, and its session is named after it.
func (e *Entry) Document() string {
	if !e.Imported || e.Distilled || len(e.Files) != 1 || e.SessionName == "" {
		return ""
	}
	// A name is one line, and a long one is cut.
	if !strings.HasPrefix(strings.Join(strings.Fields(e.Files[0]), " "), strings.TrimSuffix(e.SessionName, "…")) {
		return ""
	}
	return e.Files[0]
}

// decodeEntry joins the stored parts of an entry. Its errors hold none of the text.
func decodeEntry(envelope, salt, body []byte) (Entry, error) {
	env, err := decodeEnvelope(envelope)
	if err != nil {
		return Entry{}, err
	}
	e := Entry{Envelope: env, Erased: env.Blank || ledger.Wiped(salt)}
	if !ledger.Wiped(salt) && e.decode(body) != nil {
		return Entry{}, fmt.Errorf("%w: the body of entry %d does not decode", sqlite.ErrDamaged, env.Seq)
	}
	return e, nil
}
