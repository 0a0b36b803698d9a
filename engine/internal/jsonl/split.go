// Package jsonl reads and writes entries as JSON, one to a line. It also reads
// what editors and shells make of that: a BOM, UTF-16, CRLF, blank lines, one array, indented objects.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxObject is far above the longest line that an export can have.
const maxObject = 16 << 20

// LineError says what is wrong with the object that starts on a line.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// decoded returns r in UTF-8. JSON starts with an ASCII character, which shows UTF-16 even without a BOM.
func decoded(r io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(r, 64<<10)
	start, _ := buffered.Peek(2) // a read error comes again
	order := unicode.LittleEndian
	switch {
	case len(start) < 2:
		return buffered
	case start[0] == 0xFE && start[1] == 0xFF, start[0] == 0 && start[1] != 0:
		order = unicode.BigEndian
	case start[0] == 0xFF && start[1] == 0xFE, start[0] != 0 && start[1] == 0:
	default:
		return buffered
	}
	return transform.NewReader(buffered, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
}

var bom = []byte("\ufeff")

// UTF8 returns the content of a text file in UTF-8, without a BOM.
func UTF8(data []byte) []byte {
	text, _ := io.ReadAll(decoded(bytes.NewReader(data))) // malformed UTF-16 is replaced, not refused
	return bytes.TrimPrefix(text, bom)
}

// splitter cuts a stream into its top-level objects.
type splitter struct {
	r       *bufio.Reader
	line    int
	inArray bool
	object  []byte
}

func (s *splitter) readByte() (byte, error) {
	c, err := s.r.ReadByte()
	switch c {
	case '\n':
		s.line++
	case '\r':
		if next, _ := s.r.Peek(1); len(next) == 0 || next[0] != '\n' {
			s.line++
		}
	}
	return c, err
}

// next returns the next object, valid until the next call, and its line. It ends with io.EOF.
func (s *splitter) next() (object []byte, line int, err error) {
	for {
		if ahead, _ := s.r.Peek(len(bom)); bytes.Equal(ahead, bom) { // joined files have several
			_, _ = s.r.Discard(len(bom))
		}
		c, err := s.readByte()
		switch {
		case errors.Is(err, io.EOF) && s.inArray:
			return nil, 0, &LineError{s.line, errors.New("the array is never closed: the file may be cut short")}
		case err != nil:
			return nil, 0, err
		case c == '{':
			return s.readObject()
		case c == '[' && !s.inArray, c == ']' && s.inArray:
			s.inArray = c == '['
		case c == ' ', c == '\t', c == '\r', c == '\n', c == ',', c == 0x1A, c == 0x1E: // and DOS's end of file, and RFC 7464's separator
		default:
			return nil, 0, &LineError{s.line, errors.New(`not a JSON object: each entry must look like {"thought": "..."}`)}
		}
	}
}

func (s *splitter) readObject() ([]byte, int, error) {
	line := s.line
	s.object = append(s.object[:0], '{')
	for depth, inString, escaped := 1, false, false; depth > 0; {
		c, err := s.readByte()
		switch {
		case errors.Is(err, io.EOF), inString && c == '\n':
			return nil, 0, &LineError{line, errors.New("the object or one of its strings is never closed: the line may be cut short")}
		case err != nil:
			return nil, 0, err
		case len(s.object) >= maxObject:
			return nil, 0, &LineError{line, fmt.Errorf("the object is not closed within %d MiB", maxObject>>20)}
		case escaped:
			escaped = false
		case c == '"':
			inString = !inString
		case inString:
			escaped = c == '\\'
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
		s.object = append(s.object, c)
	}
	return s.object, line, nil
}
