package formats

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
)

//go:embed page.css
var pageCSS string

// NewHTML returns a Writer of one self-contained page. Its content security policy
// admits its own style sheet and nothing else.
//
// The page is put together from strings: a template would double the cost of an entry.
func NewHTML(w io.Writer) Writer { return &htmlWriter{out: newOutput(w)} }

type htmlWriter struct {
	out     output
	started bool
}

func (w *htmlWriter) Write(t *record.Trace) error {
	switch {
	case !w.started:
		w.open(traceTitle(t) + " · thinklog")
		w.head(t)
	case !t.Continued:
		w.out.put("</section>\n")
		w.head(t)
	}
	for i := range t.Entries {
		w.entry(t, &t.Entries[i])
	}
	return w.out.err()
}

func (w *htmlWriter) Close() error {
	if !w.started {
		w.open("thinklog")
		w.out.put("<section>\n<p>", noTraces, "</p>\n")
	}
	w.out.put("</section>\n</main>\n<footer>Exported from thinklog</footer>\n</body>\n</html>\n")
	return w.out.Flush()
}

func lineHTML(text string) string { return template.HTMLEscapeString(oneLine(text)) }

func entryLink(id int64) string { return `<a href="#entry-` + number(id) + `">#` + number(id) + "</a>" }

func (w *htmlWriter) open(title string) {
	w.started = true
	css := clean(pageCSS) // A browser hashes it with plain newlines, whatever the checkout had.
	sum := sha256.Sum256([]byte(css))
	w.out.put(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-`,
		base64.StdEncoding.EncodeToString(sum[:]), `'; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>`, lineHTML(title), "</title>\n<style>", css, "</style>\n</head>\n<body>\n<main>\n")
}

func (w *htmlWriter) head(t *record.Trace) {
	w.out.put("<section>\n<h1>", lineHTML(traceTitle(t)), "</h1>\n<dl>\n")
	for _, f := range traceFacts(t) {
		w.out.put("<div><dt>", f.label, "</dt><dd>", lineHTML(f.value), "</dd></div>\n")
	}
	w.out.put("</dl>\n")
	if t.Request != "" {
		w.out.put("<h2>Request</h2>\n<div class=\"card text\">\n", string(TextHTML(t.Request)), "</div>\n")
	}
	if t.Kind == record.OfWorkflow {
		w.out.put("<div class=\"overview\">\n<div>\n<h2>Path</h2>\n<div class=\"card\">\n", string(StagePath(t)), "\n</div>\n</div>\n")
		w.findings(t.Findings)
		w.out.put("</div>\n")
	}
	w.out.put("<h2>Entries</h2>\n")
}

func (w *htmlWriter) findings(findings []record.Finding) {
	w.out.put("<div>\n<h2>Audit findings</h2>\n<ul class=\"card findings\">\n")
	if len(findings) == 0 {
		w.out.put("<li>None.</li>\n")
	}
	for _, f := range findings {
		w.out.put("<li><code>", lineHTML(f.Code), "</code> at ", entryLink(f.ID), "<br>", lineHTML(f.Message), "</li>\n")
	}
	w.out.put("</ul>\n</div>\n")
}

func (w *htmlWriter) entry(t *record.Trace, e *record.Entry) {
	m, _ := moveOf(e)
	class := "card"
	if m.effect != "" {
		class += " " + string(m.effect)
	}
	if e.Decision {
		class += " decision"
	}
	w.out.put(`<article id="entry-`, number(e.ID), `" class="`, class, "\">\n<header>\n<h3>", entryLink(e.ID), " ", entryTitle(e), "</h3>\n")
	note := m.note()
	if note != "" {
		w.out.put(`<span class="badge">`, note, "</span>\n")
	}
	for _, r := range relations(e) {
		w.out.put(`<span class="badge relation">`, r.label)
		for _, id := range r.ids {
			if t.LeftOut[id] {
				w.out.put(" #", number(id), leftOutNote)
			} else {
				w.out.put(" ", entryLink(id))
			}
		}
		w.out.put("</span>\n")
	}
	w.out.put("</header>\n", `<p class="facts"><time datetime="`, e.Time.UTC().Format(time.RFC3339), `">`, plain.Minute(e.Time), "</time>")
	for _, f := range entryFacts(t, e) {
		w.out.put(" · ", f.label, " <bdi>", lineHTML(f.value), "</bdi>")
	}
	w.out.put(" · <code>", lineHTML(record.Short(e.UID)), "</code></p>\n")
	if e.Erased {
		w.out.put(`<p class="erased">`, erasedNote, "</p>\n")
	} else {
		w.body(t, e)
	}
	w.out.put("</article>\n")
}

func (w *htmlWriter) body(t *record.Trace, e *record.Entry) {
	for _, p := range passages(t, e) {
		if p.label == "" {
			w.out.put("<div class=\"text\">\n")
		} else {
			w.out.put(`<div class="text aside"><p class="label">`, p.label, "</p>\n")
		}
		w.out.put(string(TextHTML(p.value)), "</div>\n")
	}
	if len(e.Questions) > 0 {
		w.out.put(`<div class="text aside"><p class="label">Questions for the user</p>`, "\n<ul>\n")
		for _, q := range e.Questions {
			w.out.put("<li>", string(TextHTML(q)), "</li>\n")
		}
		w.out.put("</ul>\n</div>\n")
	}
}
