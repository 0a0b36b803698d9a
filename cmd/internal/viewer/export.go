package viewer

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine"
)

// format is how one of engine.Formats is offered and sent.
type format struct {
	name, Label, Use    string
	suffix, contentType string
}

func formats() []format {
	return []format{
		{"summary", "Summary", "Under a page, for a pull request", ".summary.md", "text/markdown; charset=utf-8"},
		{"markdown", "Markdown", "Every entry, for a wiki", ".md", "text/markdown; charset=utf-8"},
		{"html", "HTML", "One page that opens anywhere", ".html", "text/html; charset=utf-8"},
		{"madr", "Decision records", "MADR, for docs/decisions", ".madr.md", "text/markdown; charset=utf-8"},
		{"jsonl", "JSONL", "Lossless, and can be imported", ".jsonl", "application/jsonl"},
		{"otlp", "OTLP JSON", "Spans for a tracing tool", ".otlp.json", "application/json"},
		{"otlp-proto", "OTLP protobuf", "The same spans, in binary", ".otlp.pb", "application/x-protobuf"},
		{"bundle", "Bundle", "With proofs, for thinklog verify", ".bundle.json", "application/json"},
	}
}

// download is an export button.
type download struct {
	format
	URL string
}

// downloads offers the formats that have something to give for a trace's "id" or for a "project".
func (v *viewer) downloads(r request, key, value string) (list []download, err error) {
	id, filter := value, engine.Filter{}
	if key == "project" {
		id, filter.Project = "", value
	}
	offered, err := v.engine.ExportFormats(r.Context(), r.caller, id, filter)
	for _, f := range formats() {
		if f.name == "bundle" && strings.HasPrefix(id, "s:") {
			f.Use += ". Without workflow steps: each workflow has its own"
		}
		if slices.Contains(offered, f.name) {
			list = append(list, download{f, "/export?" + url.Values{key: {value}, "format": {f.name}}.Encode()})
		}
	}
	return list, err
}

// export streams a download. Once a byte of it is out, the status cannot be taken back,
// so a failure breaks the connection: the browser then reports it and keeps no short file.
func (v *viewer) export(w http.ResponseWriter, r request) {
	filter, err := r.filter()
	if err != nil {
		v.fail(w, r, err)
		return
	}
	q := engine.Export{ID: r.param("id"), Filter: filter, Format: cmp.Or(r.param("format"), "markdown")}
	file := &attachment{w: w, name: fileName(cmp.Or(q.ID, q.Project, "journal")), headOnly: r.Method == http.MethodHead}
	if i := slices.IndexFunc(formats(), func(f format) bool { return f.name == q.Format }); i >= 0 {
		file.format = formats()[i] // the engine refuses any other
	}
	_, err = v.engine.Export(r.Context(), r.caller, q, file)
	switch {
	case file.started && (err == nil || file.headOnly):
	case file.started:
		v.report(r, err)
		panic(http.ErrAbortHandler)
	case err == nil:
		v.fail(w, r, engine.Invalid("this export would be empty: it selects no entries or, for decision records, no decisions"))
	default:
		v.fail(w, r, err)
	}
}

var errHeadOnly = errors.New("only the headers were asked for")

// attachment sends its headers with the first byte, so that an earlier failure can still have its page.
type attachment struct {
	w                 http.ResponseWriter
	name              string
	format            format
	headOnly, started bool
}

func (a *attachment) Write(p []byte) (int, error) {
	if !a.started {
		a.started = true
		a.w.Header().Set("Content-Type", a.format.contentType)
		a.w.Header().Set("Content-Disposition", `attachment; filename="`+a.name+a.format.suffix+`"`)
	}
	if a.headOnly {
		return 0, errHeadOnly
	}
	return a.w.Write(p)
}

// fileName keeps the ASCII letters and digits of subject, which are safe in a header and on every file system.
func fileName(subject string) string {
	parts := strings.FieldsFunc(strings.TrimPrefix(subject, "s:"), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	name := "thinklog-" + cmp.Or(strings.Join(parts, "-"), "export")
	return name[:min(len(name), 80)]
}
