package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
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
	Claimed     time.Time `json:"time,omitzero"`       // when an imported entry says that it was written
	Began       time.Time `json:"turn_began,omitzero"` // when a turn's request was made
	Expires     time.Time `json:"expires,omitzero"`    // when a thought ceases to stand
	// Login is the system's name for the user, if Author has the one that git gives them.
	Login string `json:"author_login,omitempty"`

	Edited    bool     `json:"edited,omitempty"`       // a person wrote it as a correction of what it replaces
	Cues      []string `json:"cues,omitempty"`         // questions by which someone would look for the thought
	Distilled bool     `json:"distilled,omitempty"`    // a language model wrote it
	As        Role     `json:"distilled_as,omitempty"` // the role that a note gives to its thought

	// A version of a document that git tracks has these. MainTime, in Unix microseconds, is when a main branch got
	// the text or, if that is Unmerged, the text that it was edited from.
	MainTime int64 `json:"main_time,omitempty"`
	Unmerged bool  `json:"unmerged,omitempty"`

	// Unknown holds the fields that a later release wrote, by name, so that they are not lost.
	Unknown map[string]json.RawMessage `json:"-"`
}

// Writer returns the name by which this journal tells the entry's author from its other users.
func (b *Body) Writer() string { return cmp.Or(b.Login, b.Author) }

func (b *Body) encode() ([]byte, error) {
	encoded, err := encodeJSON(b)
	if err != nil {
		return nil, fmt.Errorf("encode a body: %w", err)
	}
	unknown := maps.Clone(b.Unknown)
	maps.DeleteFunc(unknown, isBodyField)
	if len(unknown) == 0 {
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

// strictDecoder is kept for reuse, since a new json.Decoder spends much of its time growing its buffer.
type strictDecoder struct {
	source bytes.Reader
	*json.Decoder
}

var strictDecoders = sync.Pool{New: func() any {
	d := new(strictDecoder)
	d.Decoder = json.NewDecoder(&d.source)
	d.DisallowUnknownFields()
	return d
}}

// decodeKnown reports whether data is one object that has only the fields of Body.
func (b *Body) decodeKnown(data []byte) bool {
	d := strictDecoders.Get().(*strictDecoder)
	d.source.Reset(data)
	start := d.InputOffset()
	if d.Decode(b) != nil || d.InputOffset()-start != int64(len(data)) {
		return false // the decoder may hold a part of data, so it is not used again
	}
	strictDecoders.Put(d)
	return true
}

func isBodyField(name string, _ json.RawMessage) bool {
	probe, _ := json.Marshal(map[string]*bool{name: nil}) // this always encodes
	return new(Body).decodeKnown(probe)
}

func (b *Body) decode(data []byte) error {
	if b.decodeKnown(data) {
		return nil
	}
	// An earlier release kept any field that it did not know, so one may have the name of a newer field and another shape. It stays unknown.
	*b = Body{}
	err := json.Unmarshal(data, &b.Unknown)
	for _, name := range slices.Sorted(maps.Keys(b.Unknown)) {
		field, _ := json.Marshal(map[string]json.RawMessage{name: b.Unknown[name]}) // it has just been decoded
		if new(Body).decodeKnown(field) && b.decodeKnown(field) {
			delete(b.Unknown, name)
		}
	}
	return err
}
