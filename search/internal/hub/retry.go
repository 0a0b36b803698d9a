package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// maxAttempts, with pauses that double from firstPause, outlasts a failure of 15 seconds.
	maxAttempts = 5
	firstPause  = time.Second
	// maxWait is a little more than the five minutes over which the hub counts requests.
	maxWait = 6 * time.Minute
)

// temporary marks an error that another attempt may not meet.
type temporary struct {
	error
	wait time.Duration // how long the server has asked us to wait, or 0
}

// Unwrap is how package backoff learns of the wait.
func (t temporary) Unwrap() error {
	if t.wait == 0 {
		return nil
	}
	return &backoff.RetryAfterError{Duration: t.wait}
}

// retry repeats an attempt that has met a temporary error. It repeats the whole attempt and not one request,
// because a download that is cut must go on with another range.
func (d *Download) retry(ctx context.Context, attempt func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := attempt()
		if !errors.As(err, new(temporary)) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	},
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: d.pause, Multiplier: 2, MaxInterval: maxWait}),
		backoff.WithMaxTries(maxAttempts),
		backoff.WithMaxElapsedTime(0), // a slow download may take any time
		backoff.WithNotify(d.client.Waiting),
	)
	return err
}

// busy returns the error for a server that cannot answer now.
func busy(answer string, response *http.Response) error {
	wait := requestedWait(response)
	if wait > maxWait {
		return fmt.Errorf("%s: try again in %v", answer, wait.Round(time.Second))
	}
	return temporary{fmt.Errorf("%s: try again later", answer), wait}
}

// limitReset matches the seconds until the limit that is used up ends, in a header such as `RateLimit: "resolvers";r=0;t=55`.
var limitReset = lazyPattern(`;\s*r=0\s*;\s*t=(\d+)`)

// requestedWait reads Retry-After, which holds seconds or a date, or else RateLimit. It returns 0 if neither says.
func requestedWait(response *http.Response) time.Duration {
	after := response.Header.Get("Retry-After")
	if date, err := http.ParseTime(after); err == nil {
		return max(time.Until(date), 0)
	}
	reset := limitReset().FindStringSubmatch(response.Header.Get("RateLimit"))
	if after == "" && reset != nil && response.StatusCode == http.StatusTooManyRequests { // other answers have that header too
		after = reset[1]
	}
	seconds, _ := strconv.ParseUint(after, 10, 32) // anything else gives 0
	return time.Duration(seconds) * time.Second
}
