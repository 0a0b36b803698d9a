package hub

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"
)

func TestARetryWaitsAsLongAsTheServerAsks(t *testing.T) {
	t.Parallel()
	const limit, usual = `"resolvers";r=0;t=55`, time.Millisecond
	for name, c := range map[string]struct {
		fault       http.HandlerFunc
		least, most time.Duration
	}{
		"seconds":           {answer(429, "Retry-After", "40", "RateLimit", limit), 40 * time.Second, 40 * time.Second},
		"unavailable":       {answer(503, "Retry-After", "7"), 7 * time.Second, 7 * time.Second},
		"date":              {answer(429, "Retry-After", time.Now().Add(maxWait).UTC().Format(http.TimeFormat)), time.Minute, maxWait},
		"date in the past":  {answer(429, "Retry-After", "Sun, 06 Nov 1994 08:49:37 GMT"), usual, usual},
		"rate limit":        {answer(429, "RateLimit", limit), 55 * time.Second, 55 * time.Second},
		"limit not reached": {answer(500, "RateLimit", limit), usual, usual},
		"nonsense":          {answer(429, "Retry-After", "-3"), usual, usual},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFakeHub(t, c.fault).start(t, t.TempDir())
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var waited time.Duration
			d.client.Waiting = func(why error, wait time.Duration) {
				wantError(t, why, "answered")
				waited = wait
				cancel()
			}
			if _, err := d.Fetch(ctx, weights); !errors.Is(err, context.Canceled) {
				t.Errorf("the error is %v", err)
			}
			if waited < c.least || waited > c.most {
				t.Errorf("the wait is %v, want %v to %v", waited, c.least, c.most)
			}
		})
	}
}

func TestADownloadResumesAfterARateLimit(t *testing.T) {
	t.Parallel()
	h := newFakeHub(t, dropped, answer(429, "Retry-After", "1"))
	wantFile(t, h.start(t, t.TempDir()), weights, oldCommit)
	h.wantRanges(t, "", "bytes=1000-", "bytes=1000-")
}

func TestAVeryLongWaitIsLeftToTheUser(t *testing.T) {
	t.Parallel()
	for seconds, words := range map[string]string{"7200": "try again in 2h", "99999999999999999999": "try again in"} {
		_, err := newFakeHub(t, answer(429, "Retry-After", seconds)).start(t, t.TempDir()).Fetch(t.Context(), weights)
		wantError(t, err, words)
	}
}
