package formats

import (
	"encoding/hex"
	"io"
	"strconv"

	"github.com/thinklog/thinklog/engine/internal/record"
)

// NewOTLP returns a Writer of one OTLP/JSON request on one line, which is also a file of one JSON value.
// version is thinklog's, and names the service and the scope.
func NewOTLP(w io.Writer, version string) Writer {
	return &jsonWriter{out: newOutput(w), version: clean(version)}
}

type jsonWriter struct {
	out     output
	version string
	started bool
	buf     jsonBuffer
}

// Write gives each trace a resource of its own, as the protobuf encoding must in order to stream.
func (w *jsonWriter) Write(t *record.Trace) error {
	first := true
	for s := range spans(t) {
		b := w.buf[:0]
		if first {
			b = w.openResource(b)
		} else {
			b = b.raw(",")
		}
		first, w.buf = false, b.span(s)
		if _, err := w.out.Write(w.buf); err != nil {
			return err
		}
	}
	if !first {
		w.out.put("]}]}")
	}
	return w.out.err()
}

func (w *jsonWriter) openResource(b jsonBuffer) jsonBuffer {
	if w.started {
		b = b.raw(",")
	} else {
		b = b.raw(`{"resourceSpans":[`)
	}
	w.started = true
	b = b.raw(`{"resource":{`).attributes(resourceAttributes(w.version))
	return b.raw(`},"scopeSpans":[{"scope":{"name":"` + serviceName + `","version":`).text(w.version).raw(`},"spans":[`)
}

func (w *jsonWriter) Close() error {
	if !w.started {
		w.out.put(`{"resourceSpans":[`)
	}
	w.out.put("]}\n")
	return w.out.Flush()
}

// jsonBuffer appends OTLP's dialect of JSON: ids in hexadecimal, enums as numbers, 64-bit numbers as strings.
type jsonBuffer []byte

func (b jsonBuffer) raw(s string) jsonBuffer { return append(b, s...) }

func (b jsonBuffer) id(id []byte) jsonBuffer {
	return append(hex.AppendEncode(append(b, '"'), id), '"')
}

func (b jsonBuffer) time(n uint64) jsonBuffer {
	return append(strconv.AppendUint(append(b, '"'), n, 10), '"')
}

// text expects valid UTF-8.
func (b jsonBuffer) text(s string) jsonBuffer {
	b = append(b, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, `\n`...)
		case c < ' ' || c == '<':
			b = append(b, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		default:
			b = append(b, c)
		}
	}
	return append(b, '"')
}

// comma comes before element i of an array.
func (b jsonBuffer) comma(i int) jsonBuffer {
	if i == 0 {
		return b
	}
	return append(b, ',')
}

func (b jsonBuffer) ref(r spanRef) jsonBuffer {
	return b.raw(`"traceId":`).id(r.trace[:]).raw(`,"spanId":`).id(r.id[:])
}

func (b jsonBuffer) span(s *span) jsonBuffer {
	b = b.raw("{").ref(s.spanRef)
	if s.parent != (spanID{}) {
		b = b.raw(`,"parentSpanId":`).id(s.parent[:])
	}
	b = b.raw(`,"name":`).text(s.name).raw(`,"kind":`).raw(strconv.Itoa(kindInternal))
	b = b.raw(`,"startTimeUnixNano":`).time(s.start).raw(`,"endTimeUnixNano":`).time(s.end).raw(",").attributes(s.attributes)
	if len(s.events) > 0 {
		b = b.raw(`,"events":[`)
		for i, e := range s.events {
			b = b.comma(i).raw(`{"timeUnixNano":`).time(e.time).raw(`,"name":`).text(e.name).raw(",").attributes(e.attributes).raw("}")
		}
		b = b.raw("]")
	}
	if len(s.links) > 0 {
		b = b.raw(`,"links":[`)
		for i, l := range s.links {
			b = b.comma(i).raw("{").ref(l.spanRef).raw(",").attributes(l.attributes).raw("}")
		}
		b = b.raw("]")
	}
	if s.status != 0 {
		b = b.raw(`,"status":{"code":`).raw(strconv.Itoa(s.status))
		if s.message != "" {
			b = b.raw(`,"message":`).text(s.message)
		}
		b = b.raw("}")
	}
	return b.raw("}")
}

func (b jsonBuffer) attributes(list []attribute) jsonBuffer {
	b = b.raw(`"attributes":[`)
	for i := range list {
		a := &list[i]
		b = b.comma(i).raw(`{"key":"`).raw(a.key).raw(`","value":{`)
		switch a.typ {
		case textValue:
			b = b.raw(`"stringValue":`).text(a.text)
		case numberValue:
			b = b.raw(`"intValue":`).text(number(a.number))
		case trueValue:
			b = b.raw(`"boolValue":true`)
		case listValue:
			b = b.raw(`"arrayValue":{"values":[`)
			for j, v := range a.list {
				b = b.comma(j).raw(`{"stringValue":`).text(v).raw("}")
			}
			b = b.raw("]}")
		}
		b = b.raw("}}")
	}
	return b.raw("]")
}
