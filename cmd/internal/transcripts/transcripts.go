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
	"hash/crc32"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/thinklog/thinklog/engine"
)

// Extras selects what is read besides the calls of thinking tools.
type Extras struct {
	// Reasoning is the model's own, where it is readable.
	Reasoning bool
	// Conclusions is plans, compaction summaries, and turns.
	Conclusions bool
}

// The values of Call.Tool for those.
const (
	Reasoning = "reasoning"
	Plan      = "plan"
	Summary   = "summary"
	Turn      = "turn"
	// Withdrawal says that the user has taken back an earlier Call by a rewind, or has returned to it.
	Withdrawal = "withdrawal"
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
	// IsNamed says that Session is from the transcript.
	IsNamed bool
	// Turn is set for that value of Tool, and one of the other two for a Withdrawal.
	Turn      *engine.PastTurn
	Withdrawn *engine.Withdrawn
	Kept      *engine.Kept
	// Turns has the ID of the turn that the call is part of or, for a Summary, of those before it.
	Turns []string
	// Position is where a Turn began. All that came before has been yielded.
	Position Position
	// Open marks a Turn with which the transcript ends, if its closing answer may still come.
	Open bool
	// Number is that of the entry which the call's result says was recorded, or 0.
	Number int64
	// Failed reports that the call's result was an error.
	Failed bool
}

// IsExtra reports whether c is one of the Extras, and no call of a thinking tool.
func (c *Call) IsExtra() bool {
	return slices.Contains([]string{Reasoning, Plan, Summary, Turn}, c.Tool)
}

// Stats counts the lines of one file. Blank lines are not counted.
type Stats struct {
	// Skipped is the part of Lines that was undecodable, longer than 4 MiB or
	// half written. A line that cannot hold a call is only checked for its
	// outer braces.
	Lines, Skipped int
	// Unfinished says that the file ends in half a line.
	Unfinished bool
	// NoRequest says that turns were wanted, and that no line was understood as a message to the model.
	NoRequest bool
	// IsDistilling says that the conversation is a call of `thinklog distill`. Nothing of it is yielded or counted.
	IsDistilling bool
}

// Position is where a reading can resume: at the record that began a turn. It holds no text of the conversation.
type Position struct {
	Offset int64
	Lines  int    // before the record
	Check  uint32 // of the record, to notice a transcript that was rewritten
	Place  Place
	// Previous is the id of the turn before.
	Previous string
}

// maxWindow bounds the memory that a compressed file can claim. Ordinary
// compression levels need a quarter of it.
const maxWindow = 32 << 20

// Read passes each call in f to yield, once and in the order of the file,
// including calls whose result never came. It passes the extras
// too. An error from yield ends the reading and is returned
// as it is.
//
// It begins at f.From, and starts over if the transcript no longer fits that. If a rewind reaches back further, it reads the earlier part too, but does not yield it.
//
// If progress is not nil, it is given the total of f's bytes on disk consumed
// so far. A file that ends abruptly, compressed or not, is no error. One that
// is damaged is, after the calls before the damage have been yielded.
func Read(ctx context.Context, s Source, f File, extras Extras, progress func(bytesOfFile int64), yield func(Call) error) (Stats, error) {
	client, err := s.client()
	if err != nil {
		return Stats{}, err
	}
	c := newConversation(ctx, client, f, extras, yield)
	stats, err := c.read(ctx, client.format(c, f), f, progress)
	if !c.needsStart {
		return stats, err
	}
	var yielded int64 // by earlier readings
	if c.fits {
		yielded = f.From.Offset
	}
	f.From = Position{}
	c = newConversation(ctx, client, f, extras, func(call Call) error {
		if c.at.Offset < yielded {
			return nil
		}
		return yield(call)
	})
	return c.read(ctx, client.format(c, f), f, progress)
}

func newConversation(ctx context.Context, client client, f File, extras Extras, yield func(Call) error) *conversation {
	c := &conversation{queue: newQueue(yield), Extras: extras, place: Place{Session: cmp.Or(f.Session, Stem(f.Path))}}
	c.cuts, c.left = client.source.rewindsByCutting(), map[string]step{}
	c.editsOfSubagents = func() []edit { return c.delegatedEdits(ctx, client) }
	if f.From.Offset > 0 {
		c.place, c.turn.id, c.resumed = f.From.Place, f.From.Previous, true
	}
	return c
}

func (c *conversation) read(ctx context.Context, form format, f File, progress func(int64)) (stats Stats, err error) {
	stats.Lines = f.From.Lines
	records := fileRecords(&meter{ctx: ctx, progress: progress}, f, &stats)
	db, isDatabase := form.(database)
	if isDatabase {
		records = db.records(ctx, f, f.From.Offset)
	}
	c.fits = !c.resumed
	var damage error
	for r, err := range records {
		if err != nil {
			damage = explain(f.Path, err)
			break
		}
		c.at = Position{Offset: r.offset, Lines: max(stats.Lines-1, 0), Check: crc32.ChecksumIEEE(r.line)}
		c.fits = c.fits || c.at.Check == f.From.Check
		if !c.fits {
			break
		}
		if form.wants(r.line) && form.decode(r.line, stats.Lines) != nil {
			stats.Skipped++
			_ = form.decode(lastObject(r.line), stats.Lines) // after a crash, the next record follows half a line
		}
		if c.isDistilling {
			return Stats{IsDistilling: true}, nil
		}
		if c.needsStart {
			return stats, nil
		}
		held := maxHeldCalls
		if c.turnEnded {
			held, c.turnEnded = 0, false
		}
		if err := c.queue.release(ctx, held); err != nil {
			return stats, err
		}
	}
	c.needsStart = !c.fits && damage == nil
	if ctx.Err() != nil { // the turn that was being read is not whole
		return stats, ctx.Err()
	}
	if held, ok := form.(interface{ flush() }); ok {
		held.flush()
	}
	if c.isDistilling {
		return Stats{IsDistilling: true}, nil
	}
	isOpen := c.turn.answer == nil
	last := c.endTurn()
	if last != nil {
		last.Open = isOpen
	}
	if damage == nil && !stats.Unfinished {
		c.noteKept()
	}
	stats.NoRequest = c.Conclusions && stats.Lines > 0 && !c.heardUser && !c.subagent
	return stats, cmp.Or(c.queue.release(ctx, 0), damage)
}

// fileRecords yields the objects in a file from f.From on, reading through m. It counts the lines in stats.
func fileRecords(m *meter, f File, stats *Stats) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		file, err := os.Open(f.Path)
		if err != nil {
			yield(record{}, err)
			return
		}
		defer file.Close()
		m.r = file
		if f.From.Offset > 0 {
			m.r = io.NewSectionReader(file, f.From.Offset, math.MaxInt64-f.From.Offset)
		}
		text, err := unpacked(f.Path, m)
		if err != nil {
			yield(record{}, err)
			return
		}
		defer text.Close()
		lines := newLineReader(text)
		lines.stats, lines.offset = stats, f.From.Offset
		for r := range lines.records(f.Path) {
			if !yield(r, nil) {
				return
			}
		}
		if lines.err != nil {
			yield(record{}, lines.err)
		}
	}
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
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("read transcript %s: %w: unpack it with `zstd -d --long=31` and import the result", path, err)
	case errors.Is(err, zstd.ErrMagicMismatch):
		return fmt.Errorf("read transcript %s: %w: if it is not compressed, drop .zst from its name", path, err)
	default:
		return fmt.Errorf("read transcript %s: %w", path, err)
	}
}

// Stem is the name that a transcript keeps when it is moved or compressed.
func Stem(path string) string {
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
