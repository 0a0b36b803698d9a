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
	return &otlpWriter{out: out, encoding: new(ptrace.JSONMarshaler), version: version}
}

// NewOTLPProto returns a Writer of one ExportTraceServiceRequest in protobuf, with the same content as NewOTLP.
func NewOTLPProto(w io.Writer, version string) Writer {
	return &otlpWriter{out: newOutput(w), encoding: new(ptrace.ProtoMarshaler), version: version}
}

// The library encodes only whole requests. In order to stream, each trace is encoded as a request of its own.
// Protobuf reads several requests in a row as one. In JSON, what stands between these two marks is joined into one.
const requestStart, requestEnd = `{"resourceSpans":[`, "]}"

type otlpWriter struct {
	out                output
	encoding           ptrace.Marshaler
	version, separator string
}

func (w *otlpWriter) Write(t *record.Trace) error {
	request := ptrace.NewTraces()
	resource := request.ResourceSpans().AppendEmpty()
	putTexts(resource.Resource().Attributes(), field{"service.name", serviceName}, field{"service.version", w.version})
	scope := resource.ScopeSpans().AppendEmpty()
	scope.Scope().SetName(serviceName)
	scope.Scope().SetVersion(clean(w.version))
	addSpans(scope.Spans(), t)
	if scope.Spans().Len() == 0 {
		return nil
	}
	encoded, err := w.encoding.MarshalTraces(request)
	if err != nil {
		return err
	}
	if _, isJSON := w.encoding.(*ptrace.JSONMarshaler); isJSON {
		encoded = bytes.TrimSuffix(bytes.TrimPrefix(encoded, []byte(requestStart)), []byte(requestEnd))
		w.out.put(w.separator)
		w.separator = ","
	}
	_, err = w.out.Write(encoded)
	return err
}

func (w *otlpWriter) Close() error {
	if _, isJSON := w.encoding.(*ptrace.JSONMarshaler); isJSON {
		w.out.put(requestEnd, "\n")
	}
	return w.out.Flush()
}
