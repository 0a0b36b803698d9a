package formats

import (
	"bytes"
	"io"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/thinklog/thinklog/engine/internal/record"
)

// NewOTLP returns a Writer of one OTLP/JSON request on one line, which is also a file of one JSON value.
// version is thinklog's, and names the service and the scope.
func NewOTLP(w io.Writer, version string) Writer {
	out := newOutput(w)
	out.put(requestStart)
	return &jsonWriter{out: out, version: version}
}

// The library encodes only whole requests. In order to stream, each trace is encoded as a request
// of its own, and what stands between these two marks is joined into one request.
const requestStart, requestEnd = `{"resourceSpans":[`, "]}"

type jsonWriter struct {
	out                output
	version, separator string
}

func (w *jsonWriter) Write(t *record.Trace) error {
	request, err := marshal(new(ptrace.JSONMarshaler), t, w.version)
	if len(request) == 0 {
		return err
	}
	w.out.put(w.separator)
	w.separator = ","
	_, err = w.out.Write(bytes.TrimSuffix(bytes.TrimPrefix(request, []byte(requestStart)), []byte(requestEnd)))
	return err
}

func (w *jsonWriter) Close() error {
	w.out.put(requestEnd, "\n")
	return w.out.Flush()
}

// NewOTLPProto returns a Writer of one ExportTraceServiceRequest in protobuf, with the same content as NewOTLP.
func NewOTLPProto(w io.Writer, version string) Writer {
	return &protoWriter{out: newOutput(w), version: version}
}

type protoWriter struct {
	out     output
	version string
}

// Write writes a whole request. Protobuf reads several requests in a row as one.
func (w *protoWriter) Write(t *record.Trace) error {
	request, err := marshal(new(ptrace.ProtoMarshaler), t, w.version)
	if err != nil {
		return err
	}
	_, err = w.out.Write(request)
	return err
}

func (w *protoWriter) Close() error { return w.out.Flush() }

// marshal encodes a request that holds one trace. It returns nothing for a trace without spans.
func marshal(encoding ptrace.Marshaler, t *record.Trace, version string) ([]byte, error) {
	request := ptrace.NewTraces()
	resource := request.ResourceSpans().AppendEmpty()
	putTexts(resource.Resource().Attributes(), field{"service.name", serviceName}, field{"service.version", version})
	scope := resource.ScopeSpans().AppendEmpty()
	scope.Scope().SetName(serviceName)
	scope.Scope().SetVersion(clean(version))
	addSpans(scope.Spans(), t)
	if scope.Spans().Len() == 0 {
		return nil, nil
	}
	return encoding.MarshalTraces(request)
}
