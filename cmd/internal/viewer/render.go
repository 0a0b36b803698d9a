package viewer

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"strconv"
	"sync"

	"github.com/thinklog/thinklog/engine"
)

//go:embed templates static
var files embed.FS

// templates are parsed for the first page, so that commands which show none do not pay for them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"projectURL": projectURL, "sessionURL": sessionURL, "workflowURL": workflowURL, "stepURL": stepURL,
		"thoughtURL": thoughtURL, "searchURL": searchURL, "fileURL": fileURL, "filesOf": filesOf,
		"ago": ago, "minute": minute, "stamp": stamp, "count": count, "number": number, "clip": clip,
		"words": words, "sentence": sentence, "statusBadge": statusBadge, "progress": progress, "line": engine.TextLine,
	}).ParseFS(files, "templates/*.html"))
})

// A page is the data of one template.
type page any

// frame is a page with what surrounds it. It holds nothing from the request's
// address, which is what makes the answers for a forbidden and an absent id the same.
type frame struct {
	Section string // the item of the menu to mark
	Author  string
	Title   string
	Page    page
}

// Titled is how a template gives its page a title.
func (f frame) Titled(title string) frame {
	f.Title = title
	return f
}

// render writes the whole page or, if the template fails, nothing.
func render(w http.ResponseWriter, status int, name string, f frame) error {
	var b bytes.Buffer
	if err := templates().ExecuteTemplate(&b, name+".html", f); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(b.Len()))
	w.WriteHeader(status)
	_, _ = b.WriteTo(w) // fails only if the reader has left
	return nil
}

// protect sets the headers of every answer. allowed is what the page may load, as policy directives.
func protect(h http.Header, allowed string) {
	h.Set("Content-Security-Policy", "default-src 'none'; "+allowed+"; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}

// problem is the page for a request that failed.
type problem struct {
	Status          int
	Heading, Advice string
}

func problemOf(err error) problem {
	switch {
	case errors.Is(err, engine.ErrNotFound): // the error's text would name the id
		return problem{http.StatusNotFound, "Not found", "There is no such page, project, session or entry among those that you can see. Check the spelling, or search for it."}
	case errors.Is(err, engine.ErrInvalid):
		return problem{http.StatusBadRequest, "That request needs a change", sentence(err.Error())}
	case errors.Is(err, engine.ErrDenied):
		return problem{http.StatusForbidden, "Your token does not allow this", sentence(err.Error())}
	}
	return problem{http.StatusInternalServerError, "The journal could not be read", "Try again. If it keeps failing, the server's log has the cause, and thinklog doctor checks the installation."}
}

// fail answers with the page for err.
func (v *viewer) fail(w http.ResponseWriter, r request, err error) {
	p := problemOf(err)
	if p.Status == http.StatusInternalServerError {
		v.report(r, err)
	}
	if err := render(w, p.Status, "problem", frame{Author: r.caller.Author, Page: p}); err != nil {
		v.report(r, err)
		http.Error(w, p.Heading, p.Status)
	}
}

// report logs the route and not the address, which may hold a query or a name.
func (v *viewer) report(r request, err error) {
	if r.Context().Err() == nil {
		v.log.Error("the viewer could not answer", "route", r.Pattern, "error", err)
	}
}
