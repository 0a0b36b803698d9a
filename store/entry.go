package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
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
	Erasure Kind = "erasure" // a tombstone
)

// Body is the erasable part of an entry: all of its text.
// Its JSON encoding is what the envelope commits to.
type Body struct {
	Thought     string    `json:"thought,omitempty"`
	Decision    bool      `json:"decision,omitempty"`
	Tags        []string  `json:"tags,omitempty"`
	Files       []string  `json:"files,omitempty"` // each is PATH, PATH:LINE or PATH:FROM-TO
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

	// Unknown holds the fields that a later release wrote, by name, so that they are not lost.
	Unknown map[string]json.RawMessage `json:"-"`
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

func (b *Body) encode() ([]byte, error) {
	encoded, err := encodeJSON(b)
	if err != nil {
		return nil, fmt.Errorf("encode a body: %w", err)
	}
	unknown := maps.Clone(b.Unknown)
	if maps.DeleteFunc(unknown, isBodyField); len(unknown) == 0 {
		return encoded, nil
	}
	more, err := encodeJSON(unknown)
	if err != nil {
		return nil, errors.New("encode a body: an unknown field is not valid JSON")
	}
	if string(encoded) == "{}" {
		return more, nil
	}
	return slices.Concat(encoded[:len(encoded)-1], []byte(","), more[1:]), nil
}

func encodeJSON(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// decodeKnown fails if data has a field that Body lacks.
func (b *Body) decodeKnown(data []byte) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	return dec.Decode(b)
}

func isBodyField(name string, _ json.RawMessage) bool {
	probe, _ := json.Marshal(map[string]*bool{name: nil}) // this always encodes
	return new(Body).decodeKnown(probe) == nil
}

func (b *Body) decode(data []byte) error {
	if b.decodeKnown(data) == nil {
		return nil
	}
	err := errors.Join(json.Unmarshal(data, b), json.Unmarshal(data, &b.Unknown))
	maps.DeleteFunc(b.Unknown, isBodyField)
	return err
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
