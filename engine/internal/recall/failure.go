package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

// failure is an error that has just happened. Errors have much in common, so a near match is mostly another error.
type failure struct {
	message []string // the terms of the lines that say what went wrong
	around  []string // the terms of all that a turn would keep of it
}

// incidental matches what differs between two runs that fail alike. Numbers of three to five digits that stand alone stay, since they are mostly codes and ports.
var incidental = lazy.Regexp(`(?:^|[\s'"(])(?:~?/|\w:\\)\S*[/\\]` + // the folders of an absolute path
	`|[\w.-]+\.\w+[:(]\d+(?:[:,]\d+)?|\bline \d+` + // a place in a file
	`|\b\d+(?:[.:T_-]\d+){2,}\S*|\b\d+\.\d\S*|\b\d+m?s\b|\b\d{1,2}\b` + // times and counts
	`|\b0x\w+|\b[0-9a-f]*\d[0-9a-f]{5,}\b`) // addresses and ids

func messageOf(output string) string {
	return incidental().ReplaceAllString(entry.ErrorLines(output), " ")
}

// ReadError is like ReadPrompt, for the output of a command that failed.
func ReadError(output string) Prompt {
	output = plain.Uncoloured(output)
	p := ReadPrompt(messageOf(output))
	if p.SubjectWords < 2 { // as in "exit status 1" or "2 tests failed", which any fault can cause
		return Prompt{}
	}
	p.failure = &failure{search.Terms(p.text), search.Terms(entry.Why(output))}
	return p
}

// is reports whether an earlier failure was this one: each has all the words of the other's message.
func (f *failure) is(earlier entry.Failure) bool {
	return containsAll(search.Terms(earlier.Why), f.message) && containsAll(f.around, search.Terms(messageOf(earlier.Why)))
}

// isIn reports whether a command failed like this in a turn, or whether somebody quoted the error there.
func (f *failure) isIn(e *store.Entry) bool {
	return slices.ContainsFunc(entry.ReadTurn(e.Thought).Failures, f.is) || containsAll(search.Terms(spoken(e)), f.message)
}
