package store

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
	"github.com/thinklog/thinklog/store/lazy"
)

// The first byte of an envelope is its format. An entry gets the oldest one that can hold it.
const (
	untypedFormat = 1 // links have no type, and there is no outcome or order
	typedFormat   = 2
)

// Envelope is the permanent part of an entry, and holds no free text.
// Its encoding is a leaf of the Merkle log; docs/formats.md specifies it.
type Envelope struct {
	Seq      int64
	UID      ID
	Kind     Kind
	Appended time.Time
	Imported bool
	Blank    bool // imported after its text was erased; the body holds only the claimed time
	Copied   bool // imported under the uid that another journal gave it
	Project  ID
	Session  ID
	Workflow ID
	Transition
	Links   []Link
	Outcome string // what came of the entry that this one is about
	// Order is a time in Unix microseconds that places the entry alike in every journal, even once it is erased.
	// It is 0 where the entry's own time does that, or where its place changes nothing.
	Order int64

	prev       tlog.Hash // the leaf before this one in its trace
	commitment [32]byte
}

// Transition is what a step or a refusal did to its workflow.
type Transition struct {
	Stage    string // the call's stage
	Number   int    // the call's thought number
	Override string // the stage that the call asked to go back to
	Final    bool   // the call said that no further thought is needed
	Asks     bool   // the call asked for clarification
	Answers  bool   // the call carried the user's clarification
	Status   string
	Due      string // the stage that is due afterwards
}

// wordPattern keeps free text out of the envelope's strings.
var wordPattern = lazy.Regexp(`^[A-Za-z_]{0,32}$`)

// flags lists the envelope's flags from the lowest bit up.
func (e *Envelope) flags() []*bool {
	return []*bool{&e.Imported, &e.Blank, &e.Final, &e.Asks, &e.Answers, &e.Copied}
}

// words lists the envelope's strings in the order of their encoding.
func (e *Envelope) words(format uint8) []*string {
	words := []*string{(*string)(&e.Kind), &e.Stage, &e.Override, &e.Status, &e.Due, &e.Outcome}
	if format == untypedFormat {
		return words[:5]
	}
	return words
}

func (e *Envelope) format() uint8 {
	if e.Outcome != "" || e.Order != 0 || len(e.Linked(e.untypedLink())) < len(e.Links) {
		return typedFormat
	}
	return untypedFormat
}

// header is the fixed-size start of an encoded envelope. Integers are big-endian.
type header struct {
	Format, Flags                   uint8
	Seq, Appended                   int64
	UID, Project, Session, Workflow ID
	Prev, Commitment                [32]byte
	Number                          uint32
}

const headerSize = 2 + 2*8 + 4*16 + 2*32 + 4

func (e *Envelope) encode() ([]byte, error) {
	if e.Number < 0 || e.Number > math.MaxInt32 {
		return nil, fmt.Errorf("encode an envelope: thought number %d is out of range", e.Number)
	}
	h := header{
		Format: e.format(), Seq: e.Seq, Appended: e.Appended.UnixMicro(),
		UID: e.UID, Project: e.Project, Session: e.Session, Workflow: e.Workflow,
		Prev: e.prev, Commitment: e.commitment, Number: uint32(e.Number),
	}
	for bit, set := range e.flags() {
		if *set {
			h.Flags |= 1 << bit
		}
	}
	b := h.append(make([]byte, 0, headerSize+64))
	valid := true
	addWord := func(word string) {
		valid = valid && wordPattern().MatchString(word)
		b = append(append(b, byte(len(word))), word...)
	}
	for _, word := range e.words(h.Format) {
		addWord(*word)
	}
	if h.Format == typedFormat {
		b = binary.BigEndian.AppendUint64(b, uint64(e.Order))
	}
	for _, link := range e.Links {
		if h.Format == typedFormat {
			addWord(string(link.Type))
		}
		b = append(b, link.Target[:]...)
	}
	if !valid {
		return nil, fmt.Errorf("encode an envelope: a kind, stage, status, outcome or type of link does not match %s", wordPattern())
	}
	return b, nil
}

// blobs lists the header's byte arrays in the order of their encoding.
func (h *header) blobs() [6][]byte {
	return [...][]byte{h.UID[:], h.Project[:], h.Session[:], h.Workflow[:], h.Prev[:], h.Commitment[:]}
}

func (h *header) append(b []byte) []byte {
	b = append(b, h.Format, h.Flags)
	b = binary.BigEndian.AppendUint64(b, uint64(h.Seq))
	b = binary.BigEndian.AppendUint64(b, uint64(h.Appended))
	for _, blob := range h.blobs() {
		b = append(b, blob...)
	}
	return binary.BigEndian.AppendUint32(b, h.Number)
}

// decode reads headerSize bytes.
func (h *header) decode(b []byte) {
	h.Format, h.Flags = b[0], b[1]
	h.Seq, h.Appended = int64(binary.BigEndian.Uint64(b[2:])), int64(binary.BigEndian.Uint64(b[10:]))
	b = b[18:]
	for _, blob := range h.blobs() {
		b = b[copy(blob, b):]
	}
	h.Number = binary.BigEndian.Uint32(b)
}

func decodeEnvelope(b []byte) (Envelope, error) {
	malformed := func() (Envelope, error) {
		return Envelope{}, fmt.Errorf("%w: an envelope does not decode", sqlite.ErrDamaged)
	}
	if len(b) < headerSize || b[0] != untypedFormat && b[0] != typedFormat {
		return malformed()
	}
	var h header
	h.decode(b)
	e := Envelope{
		Seq: h.Seq, Appended: time.UnixMicro(h.Appended).UTC(),
		UID: h.UID, Project: h.Project, Session: h.Session, Workflow: h.Workflow,
		prev: h.Prev, commitment: h.Commitment, Transition: Transition{Number: int(h.Number)},
	}
	for bit, set := range e.flags() {
		*set = h.Flags&(1<<bit) != 0
	}
	b = b[headerSize:]
	readWord := func(word *string) bool {
		if len(b) == 0 || len(b) <= int(b[0]) {
			return false
		}
		end := 1 + int(b[0])
		*word, b = string(b[1:end]), b[end:]
		return true
	}
	for _, word := range e.words(h.Format) {
		if !readWord(word) {
			return malformed()
		}
	}
	if h.Format == typedFormat {
		if len(b) < 8 {
			return malformed()
		}
		e.Order, b = int64(binary.BigEndian.Uint64(b)), b[8:]
	}
	for len(b) > 0 {
		link := Link{Type: e.untypedLink()}
		if h.Format == typedFormat && !readWord((*string)(&link.Type)) || len(b) < len(link.Target) {
			return malformed()
		}
		b = b[copy(link.Target[:], b):]
		e.Links = append(e.Links, link)
	}
	return e, nil
}

// scanEnvelope reads an envelope and the column project, which differs from the envelope's after a merge.
func scanEnvelope(row conn.Row) (e Envelope, err error) {
	var encoded []byte
	var project ID
	if err = row.Scan(&encoded, &project); err == nil {
		e, err = decodeEnvelope(encoded)
	}
	e.Project = project
	return e, err
}

// trace returns the id of the trace that the entry is linked in. Tombstones have none.
func (e *Envelope) trace() ID {
	if !e.Workflow.IsZero() {
		return e.Workflow
	}
	return e.Session
}
