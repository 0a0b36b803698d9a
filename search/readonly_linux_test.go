package search

import (
	"bytes"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

// dropRoot runs the rest of the test as nobody, because modes do not bind root.
// It affects the whole process, so the test must not be parallel.
func dropRoot(t *testing.T) {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return
	}
	if err := syscall.Setresuid(nobody, nobody, 0); err != nil {
		t.Skipf("cannot become another user: %v", err)
	}
	t.Cleanup(func() { check(t, syscall.Setresuid(0, 0, 0)) })
	t.Setenv("TMPDIR", "/tmp") // root's own may be closed to others
	t.Setenv("GOTMPDIR", "")
}

func TestReadOnlyIndex(t *testing.T) {
	dropRoot(t)
	l := numbered(4096 + 1000)
	for name, tt := range map[string]struct {
		built   int
		corrupt bool
		path    string // in the home
		mode    os.FileMode
	}{
		"no index folder":       {path: ".", mode: 0o500},
		"some shards":           {built: 512, path: "index", mode: 0o500},
		"a closed index folder": {built: 512, path: "index"},
		"the folder of shards":  {built: 512, path: "index/v3", mode: 0o500},
		"a broken shard":        {built: 512, corrupt: true, path: "index/v3", mode: 0o500},
		"another user's lock":   {built: 512, path: "index/builder.lock"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			dir := filepath.Join(home, "index")
			builder := open(t, dir, l[:tt.built])
			check(t, builder.Complete(t.Context()))
			builder.Close()
			if tt.corrupt {
				check(t, os.Truncate(filepath.Join(shards(t, dir)[0], "table"), 1))
			}
			check(t, os.Chmod(filepath.Join(home, tt.path), tt.mode))
			t.Cleanup(func() { check(t, os.Chmod(filepath.Join(home, tt.path), 0o700)) })

			var log bytes.Buffer
			ix := openAt(dir, sourceOf(l), slog.New(slog.NewTextHandler(&log, nil)))
			ix.Appended(0, int64(len(l)))
			for _, patience := range []time.Duration{0, time.Hour} {
				r, err := ix.search(limited(t), patience, Query{Text: "note2 note600", Limit: 2})
				if err != nil || r.Missing != 0 || !slices.Equal(order(r.Hits), []int64{600, 2}) {
					t.Errorf("got %v with %d missing, %v", order(r.Hits), r.Missing, err)
				}
			}
			check(t, ix.Finish(t.Context(), time.Now().Add(time.Hour)))
			if err := ix.Complete(limited(t)); !errors.Is(err, fs.ErrPermission) {
				t.Errorf("Complete returned %v", err)
			}
			if ix.Close(); log.Len() > 0 {
				t.Errorf("it logged %s", &log)
			}
		})
	}
}
