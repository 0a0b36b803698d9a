package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// screen is an output stream that no control character reaches raw. It spells them
// out as JSON would, so JSON keeps its value. On a terminal it adds colour.
type screen struct {
	file     *os.File
	terminal bool
	colour   bool

	mu      sync.Mutex
	pending []byte // an unfinished line
	err     error
}

func newScreen(f *os.File) *screen {
	terminal := term.IsTerminal(int(f.Fd()))
	return &screen{file: f, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (s *screen) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, b...)
	i := bytes.LastIndexByte(b, '\n')
	if i >= 0 {
		s.emit(len(s.pending) - len(b) + i + 1)
	}
	return len(b), s.err
}

// flush writes an unfinished line, and returns the first error of any write.
func (s *screen) flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) > 0 {
		s.emit(len(s.pending))
	}
	return s.err
}

var colours = []struct{ prefix, code string }{{"##", "1"}, {"⚠", "33"}, {"ok ", "32"}, {"FAIL", "31"}, {"thinklog: ", "31"}}

func (s *screen) emit(n int) {
	var b strings.Builder
	for line := range strings.Lines(string(s.pending[:n])) {
		end := ""
		for _, c := range colours {
			if s.colour && strings.HasPrefix(line, c.prefix) {
				b.WriteString("\x1b[" + c.code + "m")
				end = "\x1b[0m"
			}
		}
		for _, r := range line {
			if unicode.IsControl(r) && r != '\n' && r != '\t' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
				fmt.Fprintf(&b, `\u%04x`, r)
			} else {
				b.WriteRune(r)
			}
		}
		b.WriteString(end)
	}
	s.pending = s.pending[:copy(s.pending, s.pending[n:])]
	if s.err == nil {
		_, s.err = s.file.WriteString(b.String())
	}
}

// printJSON is generic only so that callers keep their types.
func printJSON[T any](s *screen, v T) error {
	enc := json.NewEncoder(s)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// printList is printJSON for a list. It prints an empty one as [], where printJSON would print null.
func printList[T any](s *screen, list []T) error { return printJSON(s, append([]T{}, list...)) }

// table prints rows in columns, each cell on one line.
func (s *screen) table(rows [][]string) error {
	w := tabwriter.NewWriter(s, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = strings.Join(strings.Fields(row[i]), " ")
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	return w.Flush()
}

// minute formats a time for a table.
func minute(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format("2006-01-02 15:04")
}

// shorten keeps a table's last column within a terminal.
func shorten(text string) string {
	runes := []rune(text)
	if len(runes) > 60 {
		return string(runes[:59]) + "…"
	}
	return text
}

// count returns "1 entry" or "2 entries".
func count[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// progress returns a bar that shows only on a terminal.
func (s *screen) progress(total int64, title string, inBytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(s.file), progressbar.OptionSetVisibility(s.terminal),
		progressbar.OptionSetDescription(title), progressbar.OptionShowBytes(inBytes), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}
