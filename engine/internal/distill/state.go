package distill

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// These files are in the home, and hold no text of the journal.
const (
	settingsFile = "distill.json"
	stateFile    = "distill-state.json"
	lockFile     = "distill.lock"
)

// Settings is what the user has agreed to.
type Settings struct {
	// On lets running servers distil, with at most DailyCalls calls on one day.
	On         bool `json:"on"`
	DailyCalls int  `json:"daily_calls"`
	// With is the client or the command for everything, or "" for each conversation's own client.
	With           string  `json:"with,omitempty"`
	TimeoutSeconds float64 `json:"timeout_seconds"` // of one call
}

// DefaultSettings has the budget for a busy day's conversations, and time for a model that reasons at length.
func DefaultSettings() Settings { return Settings{DailyCalls: 20, TimeoutSeconds: 300} }

// ReadSettings returns those of a home, or the defaults if it has none.
func ReadSettings(home string) (Settings, error) {
	s := DefaultSettings()
	path, saved := filepath.Join(home, settingsFile), s
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil {
		err = json.Unmarshal(jsonl.UTF8(content), &saved)
	}
	if err != nil {
		return s, fmt.Errorf("read %s: %w; mend it, or start anew with `thinklog distill off`", path, err)
	}
	return saved, nil
}

// Save replaces the settings of a home. Running servers follow them within seconds.
func (s Settings) Save(home string) error { return save(filepath.Join(home, settingsFile), s) }

func save[T Settings | *state](path string, value T) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return disk.Replace(path, func(draft *os.File) error { return json.NewEncoder(draft).Encode(value) })
}

// Spent is what calls have cost.
type Spent struct {
	Calls          int
	Sent, Received int // characters
}

// Setback is why the latest calls of a model have failed.
type Setback struct {
	Problem  string
	Failures int       // in a row
	Retry    time.Time // servers do not call it before this
}

// state is what the processes of one home know of their calls.
type state struct {
	Day      string // local
	Today    Spent
	Setbacks map[string]Setback // by the key of a model
	// Failed counts the failures of each call, by the number of its first entry.
	Failed map[int64]int
}

// readState starts anew if the file is missing or damaged.
func (d *Distiller) readState() *state {
	s := state{Setbacks: map[string]Setback{}, Failed: map[int64]int{}}
	content, _ := os.ReadFile(filepath.Join(d.Home, stateFile))
	var saved state
	if json.Unmarshal(content, &saved) == nil && saved.Setbacks != nil && saved.Failed != nil {
		s = saved
	}
	today := d.Now().Local().Format(time.DateOnly)
	if s.Day != today {
		s.Day, s.Today = today, Spent{}
	}
	return &s
}

func (d *Distiller) saveState(s *state) error {
	if err := save(filepath.Join(d.Home, stateFile), s); err != nil {
		return fmt.Errorf("count the calls: %w; make the home folder writable, with some free space", err)
	}
	return nil
}

// SpentToday returns what today's calls have cost.
func (d *Distiller) SpentToday() Spent { return d.readState().Today }

// Setback reports whether the last call of a client or a command has failed.
func (d *Distiller) Setback(with string) (Setback, bool) {
	s, failed := d.readState().Setbacks[key(with)]
	return s, failed
}

// key stands for a model in the state, since a command may hold a credential.
func key(with string) string { return store.IDOf(with).String() }

// The pause after a failure doubles with each further one.
const firstPause, longestPause = 5 * time.Minute, 6 * time.Hour

func (s *state) setBack(with string, err error, now time.Time) {
	failures := s.Setbacks[key(with)].Failures
	s.Setbacks[key(with)] = Setback{err.Error(), failures + 1, now.Add(min(firstPause<<min(failures, 10), longestPause))}
}

// inTurn calls do once no other process of this home is making a call or undoing a run.
func (d *Distiller) inTurn(ctx context.Context, do func(*state) error) error {
	if err := os.MkdirAll(d.Home, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(d.Home, lockFile))
	defer lock.Close()
	ours, err := lock.TryLock()
	if !ours && err == nil {
		if d.OnWait != nil {
			d.OnWait()
		}
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("wait for other runs of distill: %w", err)
	}
	return do(d.readState())
}
