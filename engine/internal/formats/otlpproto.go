package formats

import (
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/thinklog/thinklog/engine/internal/record"
)

// NewOTLPProto returns a Writer of one ExportTraceServiceRequest in protobuf, with the
// same content as NewOTLP. It holds one trace's encoding at a time.
func NewOTLPProto(w io.Writer, version string) Writer {
	return &protoWriter{out: newOutput(w), version: clean(version)}
}

// Field numbers of opentelemetry/proto/trace/v1 and common/v1, named message first.
const (
	requestResourceSpans = 1

	resourceSpansResource, resourceSpansScopeSpans = 1, 2
	resourceAttributesField                        = 1
	scopeSpansScope, scopeSpansSpans               = 1, 2
	scopeName, scopeVersion                        = 1, 2

	spanTraceID, spanSpanID, spanParent, spanName, spanKind = 1, 2, 4, 5, 6
	spanStart, spanEnd, spanAttributes                      = 7, 8, 9
	spanEvents, spanLinks, spanStatus                       = 11, 13, 15

	eventTime, eventName, eventAttributes   = 1, 2, 3
	linkTraceID, linkSpanID, linkAttributes = 1, 2, 4
	statusMessage, statusCode               = 2, 3

	pairKey, pairValue                           = 1, 2
	valueString, valueBool, valueInt, valueArray = 1, 2, 3, 5
	arrayValues                                  = 1
)

type protoWriter struct {
	out     output
	version string
	buf     []byte
}

// Write appends one element of the request's only field, so the request needs no length and no end.
func (w *protoWriter) Write(t *record.Trace) error {
	w.buf = w.buf[:0]
	empty := true
	w.message(requestResourceSpans, func() {
		w.message(resourceSpansResource, func() { w.attributes(resourceAttributesField, resourceAttributes(w.version)) })
		w.message(resourceSpansScopeSpans, func() {
			w.message(scopeSpansScope, func() {
				w.text(scopeName, serviceName)
				w.text(scopeVersion, w.version)
			})
			for s := range spans(t) {
				empty = false
				w.message(scopeSpansSpans, func() { w.span(s) })
			}
		})
	})
	if empty {
		return w.out.err()
	}
	_, err := w.out.Write(w.buf)
	return err
}

func (w *protoWriter) Close() error { return w.out.Flush() }

// message writes what fill appends as a nested message. It leaves one byte for the length and moves the rest if that is too few.
func (w *protoWriter) message(field protowire.Number, fill func()) {
	w.buf = append(protowire.AppendTag(w.buf, field, protowire.BytesType), 0)
	start := len(w.buf)
	fill()
	var room [10]byte
	w.buf = slices.Replace(w.buf, start-1, start, protowire.AppendVarint(room[:0], uint64(len(w.buf)-start))...)
}

func (w *protoWriter) text(field protowire.Number, s string) {
	w.buf = protowire.AppendString(protowire.AppendTag(w.buf, field, protowire.BytesType), s)
}

func (w *protoWriter) id(field protowire.Number, id []byte) {
	w.buf = protowire.AppendBytes(protowire.AppendTag(w.buf, field, protowire.BytesType), id)
}

func (w *protoWriter) varint(field protowire.Number, n int64) {
	w.buf = protowire.AppendVarint(protowire.AppendTag(w.buf, field, protowire.VarintType), uint64(n))
}

func (w *protoWriter) time(field protowire.Number, n uint64) {
	w.buf = protowire.AppendFixed64(protowire.AppendTag(w.buf, field, protowire.Fixed64Type), n)
}

func (w *protoWriter) span(s *span) {
	w.id(spanTraceID, s.trace[:])
	w.id(spanSpanID, s.id[:])
	if s.parent != (spanID{}) {
		w.id(spanParent, s.parent[:])
	}
	w.text(spanName, s.name)
	w.varint(spanKind, kindInternal)
	w.time(spanStart, s.start)
	w.time(spanEnd, s.end)
	w.attributes(spanAttributes, s.attributes)
	for _, e := range s.events {
		w.message(spanEvents, func() {
			w.time(eventTime, e.time)
			w.text(eventName, e.name)
			w.attributes(eventAttributes, e.attributes)
		})
	}
	for _, l := range s.links {
		w.message(spanLinks, func() {
			w.id(linkTraceID, l.trace[:])
			w.id(linkSpanID, l.id[:])
			w.attributes(linkAttributes, l.attributes)
		})
	}
	if s.status != 0 {
		w.message(spanStatus, func() {
			w.text(statusMessage, s.message)
			w.varint(statusCode, int64(s.status))
		})
	}
}

func (w *protoWriter) attributes(field protowire.Number, list []attribute) {
	for i := range list {
		w.message(field, func() {
			w.text(pairKey, list[i].key)
			w.message(pairValue, func() { w.value(&list[i]) })
		})
	}
}

func (w *protoWriter) value(a *attribute) {
	switch a.typ {
	case textValue:
		w.text(valueString, a.text)
	case numberValue:
		w.varint(valueInt, a.number)
	case trueValue:
		w.varint(valueBool, 1)
	case listValue:
		w.message(valueArray, func() {
			for _, v := range a.list {
				w.message(arrayValues, func() { w.text(valueString, v) })
			}
		})
	}
}
