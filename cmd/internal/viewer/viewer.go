// Package viewer serves the journal to people as web pages, and lets them tend it.
//
// The pages load nothing from elsewhere, and can all be used without a script. Each shows only what the engine
// gives its caller, and a bounded amount of that, however large the journal is.
package viewer

import (
	"log/slog"
	"net/http"

	"github.com/thinklog/thinklog/engine"
)

type viewer struct {
	engine          *engine.Engine
	caller          func(*http.Request) engine.Caller
	log             *slog.Logger
	routes, actions *http.ServeMux
}

// New returns the handler of every page, static file and download. Only the actions on a thought take POST.
//
// It authenticates nobody, and must be behind a check for requests from other sites: caller says who is behind a request that was let through.
// A download that fails midway panics with http.ErrAbortHandler, which must reach the server.
// Neither journal text nor queries go to log.
func New(e *engine.Engine, caller func(*http.Request) engine.Caller, log *slog.Logger) http.Handler {
	v := &viewer{engine: e, caller: caller, log: log, routes: http.NewServeMux(), actions: http.NewServeMux()}
	v.page("/{$}", "overview", "overview", v.overview)
	v.page("/search", "search", "search", v.search)
	v.page("/projects", "projects", "projects", v.projects)
	v.page("/projects/{name}", "projects", "project", v.project)
	v.page("/projects/{name}/decisions", "projects", "decisions", v.decisions)
	v.page("/projects/{name}/holds/{role}", "projects", "holding", v.holding)
	v.page("/projects/{name}/file", "projects", "file", v.file)
	v.page("/sessions", "sessions", "sessions", v.sessions)
	v.page("/sessions/{name}", "sessions", "session", v.session)
	v.page("/workflows", "workflows", "workflows", v.workflows)
	v.page("/workflows/{id}", "workflows", "workflow", v.workflow)
	v.page("/thoughts/{id}", "", "thought", v.thought)
	v.page("/thoughts/{id}/edit", "", "edit", v.editor)
	v.page("/review", "review", "review", v.review)
	v.page("/audit", "audit", "audit", v.audit)
	v.page("/live", "live", "live", v.live)
	v.handle("/export", v.export)
	v.static("/static/base.css", "text/css; charset=utf-8")
	v.static("/static/lists.css", "text/css; charset=utf-8")
	v.static("/static/trace.css", "text/css; charset=utf-8")
	v.static("/static/tend.css", "text/css; charset=utf-8")
	v.static("/static/form.js", "text/javascript; charset=utf-8")
	v.static("/static/live.js", "text/javascript; charset=utf-8")
	v.static("/static/tend.js", "text/javascript; charset=utf-8")
	v.static("/static/icon.svg", "image/svg+xml")
	v.handle("/", func(w http.ResponseWriter, r request) { v.fail(w, r, engine.ErrNotFound) })
	v.actions.HandleFunc("POST /thoughts/{id}/{action}", v.answering(v.act))
	return v
}

// ownFiles is what every page may load. Those with filters or actions may also run the viewer's scripts.
const ownFiles = "style-src 'self'; img-src 'self'"

func (v *viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protect(w.Header(), ownFiles)
	switch _, action := v.actions.Handler(r); {
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		v.routes.ServeHTTP(w, r)
	case r.Method == http.MethodPost && action != "":
		v.actions.ServeHTTP(w, r)
	default:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "This is a page of the viewer. MCP clients connect to /mcp.", http.StatusMethodNotAllowed)
	}
}

func (v *viewer) handle(pattern string, answer func(http.ResponseWriter, request)) {
	v.routes.HandleFunc(pattern, v.answering(answer))
}

func (v *viewer) answering(answer func(http.ResponseWriter, request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { answer(w, request{r, v.caller(r), r.URL.Query()}) }
}

// page shows what load returns with the named template, under a section of the menu.
func (v *viewer) page(pattern, section, template string, load func(request) (page, error)) {
	v.handle(pattern, func(w http.ResponseWriter, r request) {
		p, err := load(r)
		status := http.StatusOK
		if withScripts, ok := p.(interface{ status() int }); ok {
			status = withScripts.status()
			protect(w.Header(), ownFiles+"; script-src 'self'; connect-src 'self'")
		}
		if err == nil {
			err = render(w, status, template, frame{Section: section, Author: r.caller.Author, Page: p})
		}
		if err != nil {
			v.fail(w, r, err)
		}
	})
}

// static names the type itself: the system's table may be wrong, and browsers are told not to guess.
func (v *viewer) static(path, contentType string) {
	v.routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		http.ServeFileFS(w, r, files, path)
	})
}
