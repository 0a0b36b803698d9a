// Package usage notes what thinklog has told whom, and what distilling has cost. It keeps only numbers: no prompt, query or answer.
//
// The notes are in a file for each project, outside the journal, since a hook can afford neither its lock nor its fsync.
// A note that cannot be written is dropped.
package usage

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store"
)

// Kind says what happened: a recall, a call for distilling, or an answer of the hook of that name.
type Kind string

// The kinds.
const (
	SessionStart  Kind = "session-start"
	SubagentStart Kind = "subagent-start"
	Prompt        Kind = "prompt"
	PreEdit       Kind = "pre-edit"
	ToolFailed    Kind = "tool-failed"
	Recall        Kind = "recall"
	Distill       Kind = "distill"
)

// Event is one line of a project's file.
type Event struct {
	Time           time.Time
	Kind           Kind
	Sent, Received int // characters, to a model and from it
	// Thoughts and Conversations count what was told. For distilling, they count the thoughts that were added and the entries that were read.
	Thoughts, Conversations int
	// Used is the thoughts that were found for a request, a file or a query. A brief has none, since what it shows would only be shown more.
	Used []Thought
}

// Thought names one by its number. Check is the start of its uid, since a restore can give the number to another.
type Thought struct {
	Seq   int64
	Check string
}

// ThoughtOf returns the Thought for an entry's number and uid.
func ThoughtOf(seq int64, uid string) Thought { return Thought{seq, uid[:4]} }

// Log is the folder that has the files.
type Log string

func (l Log) path(project store.ID) string { return filepath.Join(string(l), project.String()) }

// Add appends a line in one write, so that those of several processes do not mix.
func (l Log) Add(project store.ID, e Event) {
	line := fmt.Appendf(nil, "\n%d %s %d %d %d %d", e.Time.Unix(), e.Kind, e.Sent, e.Received, e.Thoughts, e.Conversations)
	for _, t := range e.Used {
		line = fmt.Appendf(line, " %d:%s", t.Seq, t.Check)
	}
	if project.IsZero() {
		return
	}
	_ = os.MkdirAll(string(l), 0o700) // if this fails, so does the next
	if f, err := os.OpenFile(l.path(project), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = f.Write(line)
		f.Close()
	}
}

// Events returns those in the last so many bytes of a project's file, the oldest first. It passes over a damaged line.
func (l Log) Events(project store.ID, last int64) (events []Event) {
	f, err := os.Open(l.path(project))
	if err != nil {
		return nil
	}
	defer f.Close()
	size, _ := f.Seek(0, io.SeekEnd) // after a failure, nothing is read
	content := make([]byte, min(size, last))
	n, _ := f.ReadAt(content, size-int64(len(content)))
	_, content, _ = bytes.Cut(content[:n], []byte("\n")) // each line follows a line break
	for line := range strings.Lines(string(content)) {
		if e, ok := parse(strings.Fields(line)); ok {
			events = append(events, e)
		}
	}
	return events
}

func parse(fields []string) (e Event, ok bool) {
	const fixed = 6
	if ok = len(fields) >= fixed; !ok {
		return e, false
	}
	number := func(text string) int64 {
		n, err := strconv.ParseInt(text, 10, 64)
		ok = ok && err == nil
		return n
	}
	e = Event{time.Unix(number(fields[0]), 0), Kind(fields[1]), int(number(fields[2])), int(number(fields[3])), int(number(fields[4])), int(number(fields[5])), nil}
	for _, field := range fields[fixed:] {
		seq, check, _ := strings.Cut(field, ":")
		e.Used = append(e.Used, Thought{number(seq), check})
	}
	return e, ok
}

// Count is how often a thought was used.
type Count struct {
	Thought
	Uses int
}

// MostUsed returns the thoughts that the events have used, the most used first, and of those the latest.
func MostUsed(events []Event) []Count {
	counts := map[Thought]Count{}
	for _, e := range events {
		for _, t := range e.Used {
			counts[t] = Count{t, counts[t].Uses + 1}
		}
	}
	return slices.SortedFunc(maps.Values(counts), func(a, b Count) int { return cmp.Or(b.Uses-a.Uses, cmp.Compare(b.Seq, a.Seq)) })
}

// MostUsedOfLate returns the numbers of the thoughts that a project's last few hundred events have used most, the most used first.
func (l Log) MostUsedOfLate(project store.ID) (seqs []int64) {
	const lateBytes, most = 16 << 10, 20 // a brief has room for no more
	counts := MostUsed(l.Events(project, lateBytes))
	for _, c := range counts[:min(len(counts), most)] {
		seqs = append(seqs, c.Seq)
	}
	return seqs
}

// Projects returns those that have a file.
func (l Log) Projects() (ids []store.ID) {
	files, _ := os.ReadDir(string(l)) // there may be none
	for _, f := range files {
		ids = append(ids, store.IDOf(f.Name()))
	}
	return ids
}
