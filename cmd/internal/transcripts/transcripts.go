// Package transcripts finds past thinking in the conversation logs of coding
// clients. It streams, so its memory does not depend on a file's size, and it
// forgives what it does not understand, because the formats change with every
// release of a client and the newest file is usually still being written.
package transcripts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
	Gemini     Source = "gemini"
)

// Sources returns them all.
func Sources() []Source { return []Source{ClaudeCode, Codex, Gemini} }

// Client returns the name that the source gives itself when it calls a server.
func (s Source) Client() string {
	return cmp.Or(map[Source]string{Codex: "codex-mcp-client", Gemini: "gemini-cli-mcp-client"}[s], string(s))
}

// Extras selects what is read besides the calls of thinking tools.
type Extras struct {
	// Reasoning is the model's own, where it is readable.
	Reasoning bool
	// Conclusions is plans, compaction summaries, and the closing answers of turns that changed files.
	Conclusions bool
}

// The values of Call.Tool for those.
const (
	Reasoning = "reasoning"
	Plan      = "plan"
	Summary   = "summary"
	Answer    = "conclusion"
)

// Call is one use of a thinking tool, or one of the Extras.
type Call struct {
	// ID is the client's id for the call. Reasoning, and a call that has no
	// id, get one from their place in the conversation, so it is the same on
	// every reading and differs between two blocks with the same text.
	ID string
	// Tool is "think", "sequentialthinking" or "occams_razor_thinking",
	// whatever the MCP server was called, or the name of an extra.
	Tool string
	// Arguments is always a JSON object: those of think for an extra, and
	// {} if the transcript holds something that is not an object.
	Arguments json.RawMessage
	// Time is in UTC. An undated call takes the last time read before it, and
	// the zero time if there was none.
	Time time.Time
	// Session is never empty: it falls back to the file's name. The others are
	// empty where the client did not record them.
	Session, Dir, Branch, Commit, Remote string
	// Request is what the user had asked, for an Answer.
	Request string
	// Number is that of the entry which the call's result says was recorded, or 0.
	Number int64
	// Failed reports that the call's result was an error.
	Failed bool
}

// IsExtra reports whether c is one of the Extras, and no call of a thinking tool.
func (c *Call) IsExtra() bool {
	return slices.Contains([]string{Reasoning, Plan, Summary, Answer}, c.Tool)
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
	// endTurn is called when the file ends.
	endTurn()
}

// maxWindow bounds the memory that a compressed file can claim. Ordinary
// compression levels need a quarter of it.
const maxWindow = 32 << 20

// Read passes each call in f to yield, once and in the order of the file,
// including calls whose result never came. It passes the extras
// too. An error from yield ends the reading and is returned
// as it is.
//
// If progress is not nil, it is given the total of f's bytes on disk consumed
// so far. A file that ends abruptly, compressed or not, is no error. One that
// is damaged is, after the calls before the damage have been yielded.
func Read(ctx context.Context, s Source, f File, extras Extras, progress func(bytesOfFile int64), yield func(Call) error) (Stats, error) {
	q := newQueue(yield)
	start := conversation{queue: q, Extras: extras, place: place{session: stem(f.Path)}}
	var form format
	switch s {
	case ClaudeCode:
		form = &claudeFormat{start}
	case Codex:
		form = &codexFormat{conversation: start}
	case Gemini:
		start.place.dir = geminiProject(f.Path)
		form = &geminiFormat{start}
	default:
		return Stats{}, fmt.Errorf("unknown transcript source %q: use one of %s", s, Sources())
	}

	file, err := os.Open(f.Path)
	if err != nil {
		return Stats{}, fmt.Errorf("read transcript: %w", err)
	}
	defer file.Close()
	r, err := unpacked(f.Path, &meter{ctx: ctx, r: file, progress: progress})
	if err != nil {
		return Stats{}, explain(f.Path, err)
	}
	defer r.Close()

	lines := newLineReader(r)
	objects := lines.objects()
	if s == Gemini && isWholeChat(f.Path) {
		objects = lines.messages()
	}
	for line := range objects {
		if !form.wants(line) {
			continue
		}
		if form.decode(line, lines.stats.Lines) != nil {
			lines.stats.Skipped++
		}
		if err := q.release(ctx, maxHeldCalls); err != nil {
			return lines.stats, err
		}
	}
	form.endTurn()
	if err := q.release(ctx, 0); err != nil {
		return lines.stats, err
	}
	return lines.stats, explain(f.Path, lines.err)
}

// unpacked returns the text of the file at path, whose bytes r reads.
func unpacked(path string, r io.Reader) (io.ReadCloser, error) {
	if !strings.HasSuffix(path, ".zst") {
		return io.NopCloser(r), nil
	}
	z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return z.IOReadCloser(), nil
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
	s := strings.TrimSuffix(strings.TrimSuffix(name, ".zst"), ".jsonl")
	if s != "" {
		return s
	}
	return name
}

// A meter reports progress and notices cancellation below the line reader, so
// that both work in the middle of a very long line.
type meter struct {
	ctx      context.Context
	r        io.Reader
	read     int64
	progress func(int64)
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	m.read += int64(n)
	if n > 0 && m.progress != nil {
		m.progress(m.read)
	}
	return n, err
}
