package jsonl

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/timestamp"
	"github.com/thinklog/thinklog/store"
)

// Write writes e as one line.
func Write(w io.Writer, e record.Entry) error { return write(w, e, &e) }

// shared is an entry with what a reviewer reads first at its start, and without its local numbers.
type shared struct {
	Time    time.Time `json:"time"`
	Author  string    `json:"author,omitempty"`
	Outcome string    `json:"outcome,omitempty"`
	Request string    `json:"user_request,omitempty"`
	Thought string    `json:"thought"`

	ID       int64  `json:"id,omitempty"`
	Workflow string `json:"workflow,omitempty"`
	record.Entry
}

// WriteShared writes e as one line of a sync.
func WriteShared(w io.Writer, e record.Entry) error {
	return write(w, shared{Time: e.Time, Author: e.Author, Outcome: e.Outcome, Request: e.Request, Thought: e.Thought, Entry: e}, &e)
}

func write[Form record.Entry | shared](w io.Writer, form Form, e *record.Entry) error {
	line, err := Encode(form)
	if err == nil && len(e.Unknown) > 0 {
		line, err = withUnknown(line, e.Unknown)
	}
	if err != nil {
		return fmt.Errorf("encode entry %d: %w", e.ID, err)
	}
	_, err = io.WriteString(w, plain.EscapeJSON(line+"\n"))
	return err
}

// Encode returns v as JSON on one line, with HTML's characters left as they are.
func Encode(v any) (string, error) {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return strings.TrimSuffix(b.String(), "\n"), err
}

// Line is an entry as a file has it.
type Line struct {
	record.Entry
	// OtherTime is the line's time if it has that under another name, such as timestamp. OddTime says that such a field is not a time.
	OtherTime time.Time
	OddTime   bool
}

// Read calls use with each entry of r, or with what is wrong with it. It returns a
// *LineError where the file's structure is broken, so that it cannot go on.
func Read(r io.Reader, use func(line int, l *Line, err error) error) error {
	s := splitter{r: bufio.NewReaderSize(decoded(r), 64<<10), line: 1}
	for {
		object, line, err := s.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		e, err := decode(object)
		if err := use(line, e, err); err != nil {
			return err
		}
	}
}

// loose is an entry with room for the other ways in which people write its fields.
type loose struct {
	record.Entry
	ID      json.RawMessage `json:"id"` // means nothing in another journal
	UID     scalar          `json:"uid"`
	Time    scalar          `json:"time"`
	Expires scalar          `json:"expires"`
	Project scalar          `json:"project"`
	Session scalar          `json:"session"`
	Tags    json.RawMessage `json:"tags"`

	// Other files may use these names for something else, so they count only in the shape that an export has.
	Files   json.RawMessage `json:"files"`
	About   json.RawMessage `json:"about"`
	Outcome json.RawMessage `json:"outcome"`

	Timestamp json.RawMessage `json:"timestamp"`
	CreatedAt json.RawMessage `json:"created_at"`
	Date      json.RawMessage `json:"date"`
}

// scalar is a string, or a number as it was written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if c := data[0]; c == '-' || '0' <= c && c <= '9' {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

func decode(object []byte) (*Line, error) {
	if !utf8.Valid(object) {
		return nil, errors.New("the text is not UTF-8: save the file as UTF-8 or UTF-16")
	}
	var l loose
	err := json.Unmarshal(object, &l)
	if mismatch := new(json.UnmarshalTypeError); errors.As(err, &mismatch) {
		field := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return nil, fmt.Errorf("%s is a JSON %s, but must be %s", field, strings.Fields(mismatch.Value)[0], describe(mismatch))
	} else if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	e := &Line{Entry: l.Entry}
	e.UID, e.Project, e.Session = string(l.UID), string(l.Project), string(l.Session)
	if when := strings.TrimSpace(string(l.Time)); when != "" {
		if e.Time, err = timestamp.Parse(when); err != nil {
			return nil, fmt.Errorf("time: %w", err)
		}
	} else {
		e.OtherTime, e.OddTime = firstTime(l.Timestamp, l.CreatedAt, l.Date)
	}
	if when := strings.TrimSpace(string(l.Expires)); when != "" {
		if e.Expires, err = timestamp.End(when); err != nil {
			return nil, fmt.Errorf("expires: %w", err)
		}
	}
	if json.Unmarshal(l.Files, &e.Files) != nil || len(e.Files) > input.MaxItems {
		e.Files = nil
	}
	if e.Tags, err = decodeTags(l.Tags); err != nil || e.UID == "" {
		return e, err
	}
	if json.Unmarshal(l.About, &e.About) != nil || slices.ContainsFunc(e.About, func(uid string) bool { return store.IDOf(uid).String() != uid }) {
		e.About = nil
	}
	if len(e.About) > 0 && l.Outcome != nil && json.Unmarshal(l.Outcome, &e.Outcome) != nil {
		return nil, errors.New("outcome must be a string")
	}
	e.Unknown, err = unknownFields(object)
	return e, err
}

// firstTime returns the first of the fields that is a time. odd reports that none is, although some are given.
func firstTime(fields ...json.RawMessage) (_ time.Time, odd bool) {
	for _, raw := range fields {
		if raw == nil || string(raw) == "null" {
			continue
		}
		var text scalar
		_ = json.Unmarshal(raw, &text) // what is no scalar is no time
		if t, err := timestamp.Parse(strings.TrimSpace(string(text))); err == nil {
			return t, false
		}
		odd = true
	}
	return time.Time{}, odd
}

func describe(mismatch *json.UnmarshalTypeError) string {
	name := mismatch.Type.String()
	switch {
	case name == "bool":
		return "true or false"
	case name == "string":
		return "a string"
	case strings.HasPrefix(name, "[]"):
		return "a list"
	}
	return "a whole number"
}

// decodeTags takes a list, or one string with commas.
func decodeTags(data json.RawMessage) (tags []string, err error) {
	var one string
	var many []scalar
	switch {
	case data == nil:
	case json.Unmarshal(data, &one) == nil:
		if json.Unmarshal([]byte(one), &tags) != nil {
			tags = strings.Split(one, ",")
		}
	case json.Unmarshal(data, &many) == nil:
		for _, tag := range many {
			tags = append(tags, string(tag))
		}
	default:
		err = errors.New(`tags must be a list of strings, such as ["cache"]`)
	}
	return tags, err
}
