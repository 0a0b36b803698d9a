package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/disk"
)

// unexplained is how many bytes a transcript may grow between two turn ends without showing a new turn.
const unexplained = 512

// noteEnd notes in the bookmark that a turn has ended, and why the reading did not record it, if so.
// It did if it found the hook's answer, or a turn that the turn end before had not found.
func (r *reading) noteEnd(err error, event string) {
	latest := fmt.Sprint(r.last.ID, " ", r.last.Size())
	isFound := r.last.Turn != nil && (latest != r.Latest || r.hasAnswer())
	hasGrown := r.File.Session == "" && r.File.Size-r.EndSize > unexplained
	r.Ended = time.Now()
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		r.Problem = "capture ran out of time, because the transcript is long or the journal is busy"
	case err != nil:
		r.Problem = withoutPasswords(err.Error())
	case r.stats.IsDistilling: // it is rightly not recorded, and says nothing about the user's own turns
		r.Problem, r.Ended = "", time.Time{}
	case !r.stats.NoRequest && (isFound || r.Waiting || r.stats.Unfinished):
		r.Problem, r.Latest, r.EndSize = "", latest, r.File.Size
	case event == "SessionEnd": // it need not follow a turn
	case r.stats.NoRequest || r.answer != "" || hasGrown:
		r.Problem = "no new turn was understood in the transcript: its format may have changed"
	}
}

// hasAnswer reports whether the last turn that was read has the answer which the client gave the hook.
func (r *reading) hasAnswer() bool {
	return r.answer != "" && r.last.Turn != nil && strings.HasSuffix(r.last.Turn.Answer, r.answer)
}

// checkCapture reports on the last turn end of each client, and says so if capture is off here.
func (a *app) checkCapture(ctx context.Context, e *engine.Engine) (checks []check) {
	if offByVariable() {
		checks = append(checks, check{Name: "capture", OK: true, Detail: "off, because THINKLOG_CAPTURE says so"})
	} else if !a.mayCapture(ctx, e) {
		checks = append(checks, check{Name: "capture", OK: true, Detail: "off for this project; `thinklog capture on` resumes it"})
	}
	if disk.Exists(a.bookmarks().unsaved()) {
		checks = append(checks, failed("capture", "the last hook could not write to "+string(a.bookmarks())+", so turns may be missing",
			"make room on the disk; the next turn catches up, and so does thinklog import --from CLIENT --conclusions"))
	}
	all := a.bookmarks().recent()
	slices.SortFunc(all, func(a, b bookmark) int { return b.Ended.Compare(a.Ended) })
	for i, b := range all {
		hasLater := slices.ContainsFunc(all[:i], func(later bookmark) bool { return later.Source == b.Source })
		if hasLater || b.Ended.IsZero() || b.Installed && !hasOwnHook(string(b.Source), hooks.TurnEnd) {
			continue
		}
		when := minute(b.Ended) + " UTC"
		c := check{Name: "capture", OK: true, Detail: fmt.Sprintf("%s: a turn last ended at %s", b.Source, when)}
		if b.Problem != "" {
			c = failed("capture", fmt.Sprintf("%s: the turn that ended at %s was not recorded: %s", b.Source, when, b.Problem),
				fmt.Sprintf("mend that, or upgrade thinklog; the next turn catches up, and so does thinklog import --from %s --conclusions %q", b.Source, b.File.Path))
		}
		checks = append(checks, c)
	}
	return checks
}
