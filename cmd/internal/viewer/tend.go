package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine"
)

// tending is what a page needs to offer the actions on its thoughts.
type tending struct {
	MayWrite bool
	Here     string // the address to come back to
	Notice   *notice
}

func (tending) status() int { return http.StatusOK }

// notice says what the last action did.
type notice struct {
	ID    int64
	Words string
	Undo  engine.Action
}

// edited stands for an edit where the other actions are named.
const edited = "edit"

var notices = map[string]notice{
	string(engine.Keep):    {Words: "Kept", Undo: engine.Unkeep},
	string(engine.Unkeep):  {Words: "No longer kept", Undo: engine.Keep},
	string(engine.Pin):     {Words: "Pinned", Undo: engine.Unpin},
	string(engine.Unpin):   {Words: "Unpinned", Undo: engine.Pin},
	string(engine.Retract): {Words: "Retracted", Undo: engine.Restore},
	string(engine.Restore): {Words: "Brought back", Undo: engine.Retract},
	edited:                 {Words: "Saved as", Undo: engine.Retract},
}

func (r request) tending() tending {
	t := tending{MayWrite: r.caller.MayWrite() == nil, Here: r.with("did", "", "to", "")}
	n, known := notices[r.param("did")]
	if n.ID, _ = r.entryNumber("to"); known && n.ID != 0 && t.MayWrite { // a wrong number only loses the notice
		t.Notice = &n
	}
	return t
}

// buttons is the actions that a page offers on one thought.
type buttons struct {
	engine.Entry
	Here                   string
	Keep, Edit, Pin, Unpin bool
	Retract, Restore       bool
}

// Buttons returns nil if there are none.
func (t tending) Buttons(e engine.Entry) *buttons {
	if !t.MayWrite || e.Erased || e.SupersededBy != nil || e.Kind != "thought" && e.Kind != "step" && e.Kind != "summary" {
		return nil
	}
	retracted, failed := e.LatestOutcome == "retracted", e.LatestOutcome == "failed" && e.Ended
	return &buttons{
		Entry: e, Here: t.Here, Keep: !e.Ended, Edit: !retracted && !failed,
		Pin: !e.Pinned && !retracted && !e.Expired, Unpin: e.Pinned, Retract: !retracted, Restore: retracted,
	}
}

// maxForm has room for the longest thought, however its characters are escaped.
const maxForm = 2 << 20

// act carries out an action, and leads back to the page that it came from.
func (v *viewer) act(w http.ResponseWriter, r request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if r.ParseForm() != nil {
		v.fail(w, r, engine.Invalid("the form could not be read, so nothing was changed: a thought may have up to 100,000 characters"))
		return
	}
	r.caller.Client = "viewer"
	id, action, next := r.PathValue("id"), r.PathValue("action"), r.PostFormValue("next")
	var changed int64
	var err error
	if action == edited {
		var recorded engine.Recorded
		form := editPage{ID: id, Text: engine.TextOfFile([]byte(r.PostFormValue("text"))), Expires: r.PostFormValue("expires"), Next: ownPage(next, "/thoughts/"+url.PathEscape(id)).String()}
		recorded, err = v.engine.Edit(r.Context(), r.caller, id, cmp.Or(form.Text, " "), form.expiry()) // "" would mean the old text
		if errors.Is(err, engine.ErrInvalid) {                                                          // what was typed must not be lost
			form.Mistake = problemOf(err).Advice
			if err = render(w, http.StatusBadRequest, "edit", frame{Author: r.caller.Author, Page: form}); err == nil {
				return
			}
		}
		if changed = recorded.ID; strings.HasPrefix(next, "/thoughts/") { // that page would show the old text
			next = ""
		}
	} else {
		var done []engine.Tended
		if done, err = v.engine.Tend(r.Context(), r.caller, engine.Action(action), id); err == nil {
			changed = done[0].ID
		}
	}
	if err != nil {
		v.fail(w, r, err)
		return
	}
	back := ownPage(next, thoughtURL(changed))
	query := back.Query()
	query.Set("did", action)
	query.Set("to", strconv.FormatInt(changed, 10))
	back.RawQuery = query.Encode()
	http.Redirect(w, r.Request, back.String(), http.StatusSeeOther)
}

// ownPage returns an address if it is on this server, and otherwise the other one.
func ownPage(address, other string) *url.URL {
	u, err := url.Parse(address)
	if err != nil || !IsOwnPage(address) {
		u, _ = url.Parse(other) // the viewer has made it
	}
	return u
}

// IsOwnPage reports whether an address cannot lead a browser to another server.
func IsOwnPage(address string) bool {
	return strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") && !strings.ContainsAny(address, "\\\t\r\n")
}

type editPage struct {
	ID, Text, Expires string
	Next              string
	Mistake           string
}

// expiry returns the argument of Edit. The form shows the present one, so an empty field means none.
func (p editPage) expiry() string {
	if strings.TrimSpace(p.Expires) == "" {
		return engine.Never
	}
	return p.Expires
}

func (v *viewer) editor(r request) (page, error) {
	t, err := v.engine.ToEdit(r.Context(), r.caller, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return editPage{ID: fmt.Sprint(t.Supersedes[0]), Text: t.Text, Expires: t.Expires, Next: ownPage(r.param("next"), thoughtURL(t.Supersedes[0])).String()}, nil
}
