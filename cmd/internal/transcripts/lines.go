package transcripts

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxLine equals the largest message that the server accepts. Longer lines
	// hold images, pasted logs and command output.
	maxLine = 4 << 20
	// keptEnd is how much is kept of each end of a longer one.
	keptEnd = maxLine / 4
)

// A lineReader splits a stream into lines and holds at most maxLine bytes.
type lineReader struct {
	r             *bufio.Reader
	buf           []byte
	stats         *Stats
	start, offset int64 // of the last line, and of the next
	err           error // why reading ended early; nil at the end of the stream, even an abrupt one
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{r: bufio.NewReaderSize(r, 256<<10), stats: new(Stats)}
}

// records yields the objects of the file at path. A reading cannot resume in one that is compressed or all one object, so their offsets are 0.
func (l *lineReader) records(path string) iter.Seq[record] {
	objects := l.objects()
	if isWholeChat(path) {
		objects = l.messages()
	}
	return func(yield func(record) bool) {
		for line := range objects {
			r := record{line, l.start}
			if strings.HasSuffix(path, ".zst") {
				r.offset = 0
			}
			if !yield(r) {
				return
			}
		}
	}
}

// objects yields the lines that look like a JSON object and counts the others
// as skipped. A line is valid until the next one is yielded.
func (l *lineReader) objects() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			line, tooLong, err := l.next()
			line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
			cut := errors.Is(err, io.ErrUnexpectedEOF)
			switch {
			case len(line) == 0 && !tooLong && !cut:
			case !braced(line), err != nil && !json.Valid(line):
				l.stats.Lines++
				l.stats.Skipped++
				l.stats.Unfinished = err != nil
			default:
				l.stats.Lines++
				if !yield(line) {
					return
				}
			}
			if err != nil {
				if !cut && !errors.Is(err, io.EOF) {
					l.err = err
				}
				return
			}
		}
	}
}

// messages is like objects for a file that is one JSON object with a list of messages.
// It yields each field before that list as an object of its own, and then each message.
func (l *lineReader) messages() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		dec := json.NewDecoder(transform.NewReader(l.r, unicode.BOMOverride(transform.Nop)))
		_, err := dec.Token()
		for inList := false; err == nil && dec.More(); {
			var name json.Token
			if !inList {
				name, err = dec.Token()
				if name == "messages" {
					_, err = dec.Token()
					inList = true
					continue
				}
			}
			var value json.RawMessage
			err = cmp.Or(err, dec.Decode(&value))
			if !inList {
				value = fmt.Appendf(nil, "{%q:%s}", name, value)
			}
			l.stats.Lines++
			if err == nil && !yield(value) {
				return
			}
		}
		if err != nil {
			l.stats.Skipped++
		}
	}
}

// next consumes one line. Of a line that is too long it returns what shorten does.
func (l *lineReader) next() (line []byte, tooLong bool, err error) {
	l.buf, l.start = l.buf[:0], l.offset
	for {
		part, err := l.r.ReadSlice('\n')
		l.offset += int64(len(part))
		more := errors.Is(err, bufio.ErrBufferFull)
		if !more && len(l.buf) == 0 {
			return part, false, err
		}
		if len(l.buf)+len(part) > maxLine {
			tooLong, l.buf = true, append(l.buf[:keptEnd], l.buf[len(l.buf)-keptEnd:]...)
		}
		l.buf = append(l.buf, part...)
		if !more && tooLong {
			return shorten(l.buf[:keptEnd], l.buf[len(l.buf)-keptEnd:]), true, err
		}
		if !more {
			return l.buf, false, err
		}
	}
}

// shorten joins the two ends of a line, if all between them is within a text of many lines or an image. Otherwise it returns nil.
func shorten(start, end []byte) []byte {
	const lineBreak = `\n`
	i, j := bytes.LastIndex(start, []byte(lineBreak)), bytes.Index(end, []byte(lineBreak))
	switch {
	case containsAny(start, `"base64"`, `;base64,`):
		i, j = len(start), 0
	case i < 0 || j < 0:
		return nil
	}
	line := slices.Concat(start[:i], end[j:])
	if !json.Valid(line) {
		return nil
	}
	return line
}

// lastObject returns the JSON object with which a damaged line ends, or nil.
func lastObject(line []byte) []byte {
	const tries = 256 // each may cost the line's length
	for range tries {
		i := bytes.Index(line[1:], []byte(`{"`))
		if i < 0 {
			break
		}
		line = line[1+i:]
		if json.Valid(line) {
			return line
		}
	}
	return nil
}

func braced(line []byte) bool {
	return len(line) >= 2 && line[0] == '{' && line[len(line)-1] == '}'
}
