package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"
)

func TestRetriesResume(t *testing.T) {
	const rest = "bytes=1000-"
	for name, c := range map[string]struct {
		faults []http.HandlerFunc
		ranges []string
	}{
		"dropped":       {[]http.HandlerFunc{dropped}, []string{"", rest}},
		"stalled":       {[]http.HandlerFunc{stalled, silent}, []string{"", rest, rest}},
		"busy":          {[]http.HandlerFunc{dropped, answer(503)}, []string{"", rest, rest}},
		"range ignored": {[]http.HandlerFunc{dropped, whole}, []string{"", rest}},
		"range refused": {[]http.HandlerFunc{dropped, answer(416)}, []string{"", rest, ""}},
		"wrong range":   {[]http.HandlerFunc{dropped, answer(206, "Content-Range", "bytes 5-5699/5700")}, []string{"", rest, ""}},
		"short range":   {[]http.HandlerFunc{dropped, answer(206, "Content-Range", "bytes 1000-5699/5700")}, []string{"", rest, rest}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newFakeHub(t, c.faults...)
			d := h.start(t, t.TempDir())
			if name == "stalled" {
				d.stall = 400 * time.Millisecond
			}
			var last [2]int64
			d.client.Progress = func(_ string, done, total int64) { last = [2]int64{done, total} }
			wantFile(t, d, weights, oldCommit)
			h.wantRanges(t, c.ranges...)
			want := [2]int64{5700, 5700}
			if name == "range ignored" {
				want[1] = -1
			}
			if last != want {
				t.Errorf("the last progress is %d, want %d", last, want)
			}
		})
	}
}

func TestLaterRunResumes(t *testing.T) {
	h, dir := newFakeHub(t, stalled), t.TempDir()
	d := h.start(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	d.client.Progress = func(_ string, done, _ int64) {
		if done == 1000 {
			cancel()
		}
	}
	if _, err := d.Fetch(ctx, weights); !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v", err)
	}
	if entries, _ := os.ReadDir(d.Folder()); len(entries) > 0 {
		t.Error("the folder holds an incomplete file")
	}
	path := wantFile(t, h.start(t, dir), weights, oldCommit)
	h.wantRanges(t, "", "bytes=1000-")

	// A complete file is not fetched again.
	wantFile(t, h.start(t, dir), weights, oldCommit)
	h.wantRanges(t, "", "bytes=1000-")

	// Nor is one whose run stopped after the last byte.
	if err := os.Rename(path, filepath.Join(d.partsFolder(), weights)); err != nil {
		t.Fatal(err)
	}
	wantFile(t, h.start(t, dir), weights, oldCommit)
	h.wantRanges(t, "", "bytes=1000-", "bytes=5700-")

	// A damaged one is.
	if err := os.Truncate(path, 5); err != nil {
		t.Fatal(err)
	}
	wantFile(t, h.start(t, dir), weights, oldCommit)
	h.wantRanges(t, "", "bytes=1000-", "bytes=5700-", "")
}

func TestPartOfAnotherCommitIsNotResumed(t *testing.T) {
	h, dir := newFakeHub(t, slices.Repeat([]http.HandlerFunc{dropped}, maxAttempts)...), t.TempDir()
	_, err := h.start(t, dir).Fetch(t.Context(), weights)
	wantError(t, err, "check the network")
	h.locked(func() { h.main, h.ranges = newCommit, nil })
	wantFile(t, h.start(t, dir), weights, newCommit)
	h.wantRanges(t, "")
}

func TestWrongContentIsDeleted(t *testing.T) {
	h := newFakeHub(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "other") })
	d := h.start(t, t.TempDir())
	_, err := d.Fetch(t.Context(), weights)
	wantError(t, err, "was deleted")
	wantFile(t, d, weights, oldCommit)
	h.wantRanges(t, "", "")
}

func TestFileThatStorageLacksIsNotAbsent(t *testing.T) {
	_, err := newFakeHub(t, answer(404)).start(t, t.TempDir()).Fetch(t.Context(), weights)
	wantError(t, err, "404")
	if errors.Is(err, fs.ErrNotExist) {
		t.Error("the file is reported as absent")
	}
}

func TestSizeIsBounded(t *testing.T) {
	for _, handler := range []http.HandlerFunc{dropped, whole} {
		d := newFakeHub(t, handler).start(t, t.TempDir())
		d.maxBytes = 2000
		_, err := d.Fetch(t.Context(), weights)
		wantError(t, err, "larger than")
	}
}

func TestFullDisk(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the test needs /dev/full")
	}
	d := newFakeHub(t).start(t, t.TempDir())
	wantFile(t, d, config, oldCommit)
	if err := os.Symlink("/dev/full", filepath.Join(d.partsFolder(), weights)); err != nil {
		t.Fatal(err)
	}
	_, err := d.Fetch(t.Context(), weights)
	wantError(t, err, "no space left on device: check that the disk is not full")
}
