// Package transcripts finds past thinking in the conversation logs of coding
// clients. It streams, so its memory does not depend on a file's size, and it
// forgives what it does not understand, because the formats change with every
// release of a client and the newest file is usually still being written.
package transcripts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Source names the client that wrote a transcript.
type Source string

// The clients whose transcripts can be read.
const (
	ClaudeCode Source = "claude-code"
	Codex      Source = "codex"
)

// Call is one use of a thinking tool, or one block of a model's reasoning.
type Call struct {
	// ID is the client's id for the call. Reasoning, and a call that has no
	// id, get one from their place in the conversation, so it is the same on
	// every reading and differs between two blocks with the same text.
	ID string
	// Tool is "think", "sequentialthinking", "occams_razor_thinking" or
	// "reasoning", whatever the MCP server was called.
	Tool string
	// Arguments is always a JSON object: {"thought": text} for reasoning, and
	// {} if the transcript holds something that is not an object.
	Arguments json.RawMessage
	// Time is in UTC. An undated call takes the last time read before it, and
	// the zero time if there was none.
	Time time.Time
	// Session is never empty: it falls back to the file's name. The others are
	// empty where the client did not record them.
	Session, Dir, Branch, Commit string
	// Failed reports that the call's result was an error.
	Failed bool
}

// Stats counts the lines of one file. Blank lines are not counted.
type Stats struct {
	// Skipped is the part of Lines that was undecodable, longer than 4 MiB or
	// half written. A line that cannot hold a call is only checked for its
	// outer braces.
	Lines, Skipped int
}

// A format knows one client's lines.
type format interface {
	// wants reports, without decoding, whether line could matter.
	wants(line []byte) bool
	// decode queues the calls and results of the line with the given number.
	decode(line []byte, number int) error
}

// maxWindow bounds the memory that a compressed file can claim. Ordinary
// compression levels need a quarter of it.
const maxWindow = 32 << 20

// Read passes each call in f to yield, once and in the order of the file,
// including calls whose result never came. With reasoning set it passes the
// readable reasoning too. An error from yield ends the reading and is returned
// as it is.
//
// If progress is not nil, it is given the total of f's bytes on disk consumed
// so far. A file that ends abruptly, compressed or not, is no error. One that
// is damaged is, after the calls before the damage have been yielded.
func Read(ctx context.Context, s Source, f File, reasoning bool, progress func(bytesOfFile int64), yield func(Call) error) (Stats, error) {
	q := newQueue(yield)
	start := place{session: stem(f.Path)}
	var form format
	switch s {
	case ClaudeCode:
		form = &claudeFormat{queue: q, reasoning: reasoning, place: start}
	case Codex:
		form = &codexFormat{queue: q, reasoning: reasoning, place: start}
	default:
		return Stats{}, fmt.Errorf("unknown transcript source %q: use %s or %s", s, ClaudeCode, Codex)
	}

	file, err := os.Open(f.Path)
	if err != nil {
		return Stats{}, fmt.Errorf("read transcript: %w", err)
	}
	defer file.Close()
	var r io.Reader = &meter{ctx: ctx, r: file, size: f.Size, progress: progress}
	if strings.HasSuffix(f.Path, ".zst") {
		z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return Stats{}, fmt.Errorf("read transcript %s: %w", f.Path, err)
		}
		defer z.Close()
		r = z
	}

	lines := newLineReader(r)
	for line := range lines.objects() {
		if err := ctx.Err(); err != nil {
			return lines.stats, err
		}
		if !form.wants(line) {
			continue
		}
		if form.decode(line, lines.stats.Lines) != nil {
			lines.stats.Skipped++
		}
		if err := q.releaseExcess(ctx); err != nil {
			return lines.stats, err
		}
	}
	if err := ctx.Err(); err != nil {
		return lines.stats, err
	}
	if err := q.releaseAll(ctx); err != nil {
		return lines.stats, err
	}
	return lines.stats, explain(f.Path, lines.err)
}

// explain adds the file, and a fix where there is one, to a failure to read.
func explain(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("read transcript %s: %w: unpack it with `zstd -d --long=31` and import the result", path, err)
	case errors.Is(err, zstd.ErrMagicMismatch):
		return fmt.Errorf("read transcript %s: %w: if it is not compressed, drop .zst from its name", path, err)
	default:
		return fmt.Errorf("read transcript %s: %w", path, err)
	}
}

// stem is the name that a transcript keeps when it is moved or compressed.
func stem(path string) string {
	name := filepath.Base(path)
	if s := strings.TrimSuffix(strings.TrimSuffix(name, ".zst"), ".jsonl"); s != "" {
		return s
	}
	return name
}

// A meter reports progress and notices cancellation below the line reader, so
// that both work in the middle of a very long line.
type meter struct {
	ctx        context.Context
	r          io.Reader
	read, size int64
	progress   func(int64)
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	m.read += int64(n)
	if m.size > 0 {
		// A live transcript grows after Find has measured it.
		m.read = min(m.read, m.size)
	}
	if n > 0 && m.progress != nil {
		m.progress(m.read)
	}
	return n, err
}
