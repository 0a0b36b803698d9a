package transcripts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func thinkLines(n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(thinkLine(strconv.Itoa(i)))
	}
	return b.String()
}

func compress(t *testing.T, s string) string {
	t.Helper()
	z, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer z.Close()
	return string(z.EncodeAll([]byte(s), nil))
}

func ignore(Call) error { return nil }

func TestOrderAndRepeatsBeyondTheQueue(t *testing.T) {
	const n = 3 * maxHeldCalls
	calls, stats := readAll(t, ClaudeCode, writeTranscript(t, "t.jsonl", thinkLines(n)+thinkLines(n)), false)
	if len(calls) != n || stats != (Stats{Lines: 2 * n}) {
		t.Fatalf("got %d calls and %+v from %d calls written twice", len(calls), stats, n)
	}
	for i, c := range calls {
		if c.ID != strconv.Itoa(i) {
			t.Fatalf("call %d has the id %s", i, c.ID)
		}
	}
}

func TestCompressed(t *testing.T) {
	const n = 5000
	whole := compress(t, thinkLines(n))
	if calls, stats := readAll(t, ClaudeCode, writeTranscript(t, "t.jsonl.zst", whole), false); len(calls) != n || stats.Skipped != 0 {
		t.Errorf("whole: %d calls, %+v", len(calls), stats)
	}
	calls, stats := readAll(t, ClaudeCode, writeTranscript(t, "t.jsonl.zst", whole[:len(whole)/2]), false)
	if len(calls) == 0 || len(calls) >= n || stats.Skipped != 1 {
		t.Errorf("cut in half: %d calls, %+v", len(calls), stats)
	}
	short := compress(t, thinkLines(3))
	for cut := range len(short) {
		if calls, _ := readAll(t, ClaudeCode, writeTranscript(t, "t.jsonl.zst", short[:cut]), false); len(calls) > 3 {
			t.Errorf("cut at %d: %d calls", cut, len(calls))
		}
	}

	yielded := 0
	damaged := writeTranscript(t, "t.jsonl.zst", short+"this is not a frame")
	_, err := Read(t.Context(), ClaudeCode, damaged, Extras{}, nil, func(Call) error { yielded++; return nil })
	if err == nil || !strings.Contains(err.Error(), damaged.Path) || yielded != 3 {
		t.Errorf("damaged: %d calls, error %v", yielded, err)
	}
}

func TestProgressCountsBytesOnDisk(t *testing.T) {
	text := thinkLines(5000)
	for _, f := range []File{writeTranscript(t, "t.jsonl", text), writeTranscript(t, "t.jsonl.zst", compress(t, text))} {
		var seen []int64
		if _, err := Read(t.Context(), ClaudeCode, f, Extras{}, func(n int64) { seen = append(seen, n) }, ignore); err != nil {
			t.Fatal(err)
		}
		if len(seen) < 2 || !slices.IsSorted(seen) || seen[len(seen)-1] != f.Size {
			t.Errorf("%s has %d bytes; progress was %v", f.Path, f.Size, seen)
		}
	}
}

func TestReadStops(t *testing.T) {
	f := writeTranscript(t, "t.jsonl", thinkLines(10))
	full := errors.New("journal is full")
	if _, err := Read(t.Context(), ClaudeCode, f, Extras{}, nil, func(Call) error { return full }); !errors.Is(err, full) {
		t.Errorf("failing yield: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	yielded := 0
	_, err := Read(ctx, ClaudeCode, f, Extras{}, nil, func(Call) error { yielded++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) || yielded != 1 {
		t.Errorf("after cancelling: %d calls, error %v", yielded, err)
	}
	if _, err := Read(t.Context(), "vim", f, Extras{}, nil, ignore); err == nil {
		t.Error("an unknown source was accepted")
	}
	if _, err := Read(t.Context(), Codex, File{Path: f.Path + "x"}, Extras{}, nil, ignore); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
}

// The file unpacks to about 200 MB: one line of 100 MB, then unanswered calls
// of 1 MB each. Holding either would break the limit.
func TestMemoryIsBounded(t *testing.T) {
	const calls, limit = 100, 60 << 20
	path := filepath.Join(t.TempDir(), "big.jsonl.zst")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	z, err := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		t.Fatal(err)
	}
	megabyte := strings.Repeat("x", 1<<20)
	fmt.Fprint(z, `{"output":"`)
	for range 100 {
		fmt.Fprint(z, megabyte)
	}
	fmt.Fprint(z, "\"}\n")
	for i := range calls {
		fmt.Fprint(z, assistant("u", toolUse(strconv.Itoa(i), "think", `{"thought":"`+megabyte+`"}`)))
	}
	for _, c := range []io.Closer{z, file} {
		if err := c.Close(); err != nil {
			t.Fatal(err)
		}
	}

	runtime.GC()
	var peak uint64
	var m runtime.MemStats
	sample := func(int64) {
		runtime.ReadMemStats(&m)
		peak = max(peak, m.HeapAlloc)
	}
	yielded := 0
	stats, err := Read(t.Context(), ClaudeCode, File{Path: path}, Extras{}, sample, func(Call) error { yielded++; return nil })
	if err != nil || yielded != calls || stats != (Stats{Lines: calls + 1, Skipped: 1}) {
		t.Errorf("%d calls, %+v, error %v", yielded, stats, err)
	}
	if peak > limit {
		t.Errorf("the heap reached %d MB", peak>>20)
	}
}
