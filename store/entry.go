package store

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Kind says what an entry records. Later formats may add kinds.
type Kind string

// The kinds of entry.
const (
	Thought Kind = "thought"
	Step    Kind = "step"    // an accepted call in a workflow
	Refusal Kind = "refusal" // a call that a workflow refused
	Summary Kind = "summary" // what a client kept of a compacted conversation
	Erasure Kind = "erasure" // a tombstone
)

// Body is the erasable part of an entry: all of its text.
// Its JSON encoding is what the envelope commits to.
type Body struct {
	Thought     string    `json:"thought,omitempty"`
	Decision    bool      `json:"decision,omitempty"`
	Tags        []string  `json:"tags,omitempty"`
	Request     string    `json:"request,omitempty"`
	Questions   []string  `json:"questions,omitempty"`
	Answer      string    `json:"answer,omitempty"`
	Issue       string    `json:"issue,omitempty"`
	Reason      string    `json:"reason,omitempty"` // why a call was refused
	SessionName string    `json:"session,omitempty"`
	Author      string    `json:"author,omitempty"`
	Client      string    `json:"client,omitempty"`
	Branch      string    `json:"branch,omitempty"`
	Commit      string    `json:"commit,omitempty"`
	Traceparent string    `json:"traceparent,omitempty"`
	Claimed     time.Time `json:"time,omitzero"` // when an imported entry says that it was written
}

// Entry is one record of the journal.
type Entry struct {
	Envelope
	Body

	// The journal fills these in when it reads an entry.
	Erased      bool
	ProjectName string // "" if the project was erased
	WorkflowSeq int64  // the number of the workflow's first entry
}

// Time returns the time that the entry is shown and filtered by.
func (e *Entry) Time() time.Time {
	if !e.Claimed.IsZero() {
		return e.Claimed
	}
	return e.Appended
}

// Digest identifies a thought's text, white space aside. It is 0 for no text.
func Digest(thought string) int64 {
	if thought == "" {
		return 0
	}
	packed := make([]byte, 0, len(thought))
	for i, r := range thought {
		if r > ' ' && r < utf8.RuneSelf {
			packed = append(packed, thought[i])
		} else if !unicode.IsSpace(r) {
			packed = utf8.AppendRune(packed, r)
		}
	}
	sum := sha256.Sum256(packed)
	return int64(binary.BigEndian.Uint64(sum[:]) | 1)
}

const saltSize = 32

func (b *Body) encode() ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(b); err != nil {
		return nil, fmt.Errorf("encode a body: %w", err)
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

// commit binds an envelope to a body. Without the salt, a guess at the body cannot be tested.
func commit(salt, body []byte) [32]byte {
	mac := hmac.New(sha256.New, salt)
	mac.Write(body)
	return [32]byte(mac.Sum(nil))
}

// wiped reports whether b holds nothing but zeros.
func wiped(b []byte) bool {
	return !slices.ContainsFunc(b, func(c byte) bool { return c != 0 })
}

// decodeEntry joins the stored parts of an entry. Its errors hold none of the text.
func decodeEntry(envelope, salt, body []byte) (Entry, error) {
	env, err := decodeEnvelope(envelope)
	if err != nil {
		return Entry{}, err
	}
	e := Entry{Envelope: env, Erased: env.Blank || wiped(salt)}
	if !wiped(salt) && json.Unmarshal(body, &e.Body) != nil {
		return Entry{}, fmt.Errorf("%w: the body of entry %d does not decode", errDamaged, env.Seq)
	}
	return e, nil
}

// foldedTags returns the rows that the tags table holds for b.
func (b *Body) foldedTags() []string {
	var tags []string
	for _, tag := range b.Tags {
		tags = append(tags, fold(tag))
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// fold is the form in which tags and project names are compared.
func fold(name string) string { return strings.ToLower(name) }
