package exchange

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// docs/formats.md describes the routes.
const (
	grantRoute   = "/sync"
	entriesRoute = "/sync/entries"

	afterHeader = "Thinklog-After"
	markHeader  = "Thinklog-Mark"
	moreHeader  = "Thinklog-More"

	linesType = "application/jsonl"
	// messageBytes is the size at which a message takes no more entries.
	messageBytes = 1 << 20
)

// errOtherLog says that a client's cursor is of another log than the server has now.
var errOtherLog = errors.New("the server's journal was restored or replaced: start again from its first entry")

// version changes only if a client of this release could not sync with the server any more.
const version = 1

// grant is what a token allows.
type grant struct {
	Version  int              `json:"thinklog_sync"`
	ReadOnly bool             `json:"read_only"`
	Projects []grantedProject `json:"projects"` // null for all
	// Merges changes when old entries have moved to another project.
	Merges int64 `json:"merges"`
	// Withheld changes when a project becomes private, or ceases to be.
	Withheld string `json:"withheld,omitempty"`
}

type grantedProject struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Remote string `json:"remote,omitempty"`
}

// ids returns what decides which entries the server gives, without any name.
func (g grant) ids() []string {
	ids := []string{strconv.FormatInt(g.Merges, 10)}
	for _, p := range g.Projects {
		ids = append(ids, store.IDOf(p.ID).String())
	}
	return ids
}

// position is how far a client has read the server's log.
type position struct {
	After int64  // the last entry that it has read
	Mark  string // the latest that the server gave it
	more  bool
}

// Handler serves the routes of sync. callerOf gives a request's token; its Author may be "" if there is none.
func (s *Syncer) Handler(callerOf func(*http.Request) (scope.Caller, error)) http.Handler {
	mux := http.NewServeMux()
	for pattern, serve := range map[string]func(http.ResponseWriter, *http.Request, scope.Caller) error{
		"GET " + grantRoute: s.serveGrant, "GET " + entriesRoute: s.serveEntries, "POST " + entriesRoute: s.takeEntries,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			c, err := callerOf(req)
			if err == nil {
				err = serve(w, req, c)
			}
			switch {
			case err == nil || req.Context().Err() != nil:
			case errors.Is(err, errOtherLog):
				http.Error(w, err.Error(), http.StatusConflict)
			case errors.Is(err, problem.ErrDenied):
				http.Error(w, err.Error(), http.StatusForbidden)
			case errors.Is(err, problem.ErrInvalid):
				http.Error(w, err.Error(), http.StatusBadRequest)
			default:
				s.Log.Error("cannot serve a sync", "error", err)
				http.Error(w, "The sync failed on the server, whose log says why.", http.StatusInternalServerError)
			}
		})
	}
	return mux
}

func (s *Syncer) serveGrant(w http.ResponseWriter, req *http.Request, c scope.Caller) error {
	g := grant{Version: version, ReadOnly: c.ReadOnly}
	err := s.Importer.View(req.Context(), func(j *store.Reader) (err error) {
		for _, id := range c.Projects {
			p, err := j.Project(id)
			remote, remoteErr := project.Remote(j, id)
			if err = errors.Join(err, remoteErr); err != nil {
				return err
			}
			g.Projects = append(g.Projects, grantedProject{id.String(), p.Name, remote})
		}
		private, err := withheldFrom(j, c)
		if err != nil {
			return err
		}
		if len(private) > 0 {
			g.Withheld = store.IDOf(fmt.Sprint("private:", private)).String()
		}
		g.Merges, err = j.CountMerges()
		return err
	})
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(g) // the client may be gone
	}
	return err
}

// withheldFrom returns the private projects, unless the caller's token names its projects.
func withheldFrom(j *store.Reader, c scope.Caller) ([]store.ID, error) {
	if c.Limited() {
		return nil, nil
	}
	return j.PrivateProjects()
}

// positionIn reads the position that a request gives, and checks that it is one in this log.
func positionIn(j *store.Reader, req *http.Request) (at position, err error) {
	query := req.URL.Query()
	if at.After, err = strconv.ParseInt(cmp.Or(query.Get("after"), "0"), 10, 64); err != nil || at.After < 0 {
		return at, problem.Invalid("after must be the number that the last reply gave in %s", afterHeader)
	}
	if err := checkMark(j, query.Get("mark"), errOtherLog); err != nil {
		return at, err
	}
	at.Mark, err = currentMark(j)
	return at, err
}

func (at position) write(w http.ResponseWriter) {
	w.Header().Set(afterHeader, strconv.FormatInt(at.After, 10))
	w.Header().Set(markHeader, at.Mark)
	w.Header().Set(moreHeader, strconv.FormatBool(at.more))
}

func (s *Syncer) serveEntries(w http.ResponseWriter, req *http.Request, c scope.Caller) error {
	var at position
	var p parcel
	err := s.Importer.View(req.Context(), func(j *store.Reader) (err error) {
		if at, err = positionIn(j, req); err != nil {
			return err
		}
		private, err := withheldFrom(j, c)
		if err != nil {
			return err
		}
		const most = 2000 // entries that one message looks at
		seqs, err := j.Seqs(store.Filter{After: at.After, Projects: c.Projects, Limit: most})
		at.more = len(seqs) == most
		records := recorder{req.Context(), j, map[store.ID]project.Origin{}}
		for ; len(seqs) > 0 && p.Len() < messageBytes && err == nil; seqs = seqs[1:] {
			at.After, err = seqs[0], s.addChange(&p, records, seqs[0], c.Projects, private)
		}
		at.more = at.more || len(seqs) > 0
		if !at.more && err == nil {
			at.After, err = j.Size()
		}
		return err
	})
	if err == nil {
		at.write(w)
		w.Header().Set("Content-Type", linesType)
		w.Header().Set("Content-Length", strconv.Itoa(p.Len())) // so that half a reply cannot look whole
		_, _ = p.WriteTo(w)                                     // the client may be gone
	}
	return err
}

// addChange adds an entry or, for an erasure, the blanks of the entries that it names.
func (s *Syncer) addChange(p *parcel, records recorder, seq int64, visible, private []store.ID) error {
	j := records.journal
	e, err := j.Entry(seq)
	changed := []int64{seq}
	for _, uid := range e.Linked(store.LinkErases) {
		target, seqErr := j.Seq(uid)
		changed, err = append(changed, target), cmp.Or(err, seqErr)
	}
	for i := 0; i < len(changed) && err == nil; i++ {
		if i > 0 {
			e, err = j.Entry(changed[i])
		}
		if err != nil || !share.Syncs(e.Kind) || visible != nil && !slices.Contains(visible, e.Project) {
			continue
		}
		var line record.Entry
		line, err = records.of(&e)
		if err != nil || line.ErasedHere || !line.Erased && (i > 0 || !share.Serves(&e) || slices.Contains(private, e.Project)) {
			continue
		}
		if p.add(&s.Importer, e.Seq, line) != nil {
			s.Log.Warn("an entry is not valid for other journals, and was left out of a sync", "id", e.Seq)
		}
	}
	return err
}

func (s *Syncer) takeEntries(w http.ResponseWriter, req *http.Request, c scope.Caller) error {
	if err := c.MayWrite(); err != nil {
		return err
	}
	im, ctx := s.Importer, req.Context()
	im.Warn = func(string) { // the warning has names that an erasure could not take out of the log
		s.Log.Warn("a sync sent text that was erased here, which was left out, or a project that is kept apart from another of its name", "author", c.Author)
	}
	p, err := im.ReadParcel(req.Body)
	if err != nil {
		return problem.Invalid("nothing was recorded: %v", err)
	}
	var at position
	locate := func(j *store.Reader) (err error) {
		at, err = positionIn(j, req)
		return err
	}
	if err := im.View(ctx, locate); err != nil {
		return err
	}
	receipt, err := im.Receive(ctx, p, &ingest.Admission{Projects: c.Projects, ByToken: c.Projects != nil, TrustNames: true, Author: c.Author})
	if err == nil && len(receipt.Blanks)+len(receipt.Erasing) > 0 {
		_, err = s.carryOut(context.WithoutCancel(ctx), requestForNoted(nil, isCopy), len(receipt.WithoutText) > 0)
	}
	if err = cmp.Or(err, im.View(ctx, locate)); err != nil {
		return err
	}
	// If nobody else wrote meanwhile, the client need not read back what it has just sent.
	for _, seq := range receipt.Added {
		if seq == at.After+1 && len(receipt.Emptied) == 0 {
			at.After = seq
		}
	}
	at.write(w)
	return nil
}
