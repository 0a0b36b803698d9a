package checkout

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
)

// table is a survey as it is kept: sorted lines, each of a key and some values between tabs. It is searched without being decoded, so a hook pays only for reading it.
type table []byte

// A key is one of these letters, followed by what the comment says. The values come after the colon.
const (
	keyAbout    = "a" // nothing: the commit that was surveyed, the stamp of the clone, and why the survey failed, if it did
	keyHead     = "h" // the headID of some entries: their verdict
	keyPath     = "p" // a path: an event, and the new path or "" if it is gone
	keyOrigin   = "o" // a path: one from which code came to it
	keyLeft     = "l" // a path: nothing. A declaration has left it
	keyDeclared = "d" // a nameID: an event, and the paths from and to which its declaration moved
	keyName     = "n" // a foldedID: the event in which it left the code
	keyReverted = "r" // an entry's uid or a commit's hash: the event that reverted its work
)

// rows returns the values of each line that has a key.
func (t table) rows(key string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		prefix := []byte(key + "\t")
		low, high := 0, len(t) // both are at the start of a line
		for low < high {
			start := bytes.LastIndexByte(t[:(low+high)/2], '\n') + 1
			line, _, _ := bytes.Cut(t[start:], []byte("\n"))
			if bytes.Compare(line, prefix) < 0 {
				low = start + len(line) + 1
			} else {
				high = start
			}
		}
		for line := range bytes.Lines(t[min(low, len(t)):]) {
			values, found := bytes.CutPrefix(line, prefix)
			// The padding lets a reader index a damaged line too.
			if !found || !yield(append(strings.Split(strings.TrimSuffix(string(values), "\n"), "\t"), "", "", "", "", "")) {
				return
			}
		}
	}
}

// row returns the values of the first line that has a key, or nil.
func (t table) row(key string) []string {
	for values := range t.rows(key) {
		return values
	}
	return nil
}

// draft is a table that is being made.
type draft []string

// add passes over a line with a tab or a line break in it, which only an odd path can have.
func (d *draft) add(key string, values ...string) {
	fields := append([]string{key}, values...)
	if !slices.ContainsFunc(fields, func(field string) bool { return strings.ContainsAny(field, "\t\n") }) {
		*d = append(*d, key+"\t"+strings.Join(values, "\t"))
	}
}

func (d *draft) table() table {
	slices.Sort(*d)
	return table(strings.Join(slices.Compact(*d), "\n") + "\n")
}

// point is a moment in the history of HEAD.
type point struct {
	place int // of a commit, counted from the first; 0 if only the time is known
	time  time.Time
}

// event is a commit that changed something.
type event struct {
	point
	commit string // the start of its hash
}

func (e event) after(p point) bool {
	if p.place != 0 {
		return e.place > p.place
	}
	return e.time.After(p.time)
}

// String sorts events from the earliest on.
func (e event) String() string { return fmt.Sprintf("%08d %d %.7s", e.place, e.time.Unix(), e.commit) }

func parseEvent(text string) event {
	fields := append(strings.Fields(text), "", "", "")
	return event{point{int(number(fields[0])), time.Unix(number(fields[1]), 0)}, fields[2]}
}

// number returns 0 for a damaged one.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
