package headless

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"unicode"
)

// A Failure says in one line why a client or command gave no answer, and what to do.
type Failure struct {
	message string
	// Output is the end of what it printed. That may repeat journal text, so it must not be logged or stored.
	Output string
}

func (f *Failure) Error() string { return f.message }

const (
	// shownOutput is how many bytes a Failure keeps: a few lines on a terminal.
	shownOutput = 400
	// searchedOutput is how many bytes are searched for a known cause. It leaves room for a stack trace after the message.
	searchedOutput = 4000
)

// errReported is the failure of a client that has put an error in its output and exited 0.
var errReported = errors.New("it reported an error")

// causes are known by what is printed. Quota comes first, since advice on it often mentions logging in.
// A status must follow a space or a bracket, so that a line number in a stack trace is not taken for one.
var causes = []struct {
	pattern string
	problem string
	fix     func(subject) string
}{
	{
		`(?i)[ (]429\b|quota|rate.?limit|usage limit|hit your .{0,20}limit|too many requests|credit balance|out of credits`,
		"is over its quota", func(subject) string { return "wait until that is renewed, or distill with another model" },
	},
	{
		`(?i)missing environment variable|must specify the \w+ environment variable`,
		"lacks the variable that holds its key", func(subject) string {
			return "set it, and if a server distils, also in thinklog's entry in the client's MCP settings"
		},
	},
	{
		`(?i)[ (]401\b|unauthorized|authenticat|auth method|not (logged|signed) in|/login|api.?key`,
		"is logged out", func(s subject) string { return s.login },
	},
}

// A subject is the client or command that a Failure is about.
type subject struct {
	name  string
	login string // what to do if it is logged out
}

func (s subject) fail(problem, fix, printed string) error {
	harmless := func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}
	return &Failure{fmt.Sprintf("it %s: %s", problem, fix), strings.Map(harmless, tail(printed, shownOutput))}
}

// explain turns an error of run into a Failure.
func (s subject) explain(err error, printed string) error {
	if errors.Is(err, errEndless) {
		return s.fail("printed too much and was stopped", "it must print one answer of at most 1 MiB, and exit", printed)
	}
	end := tail(printed, searchedOutput)
	for _, cause := range causes {
		if regexp.MustCompile(cause.pattern).MatchString(end) {
			return s.fail(cause.problem, cause.fix(s), printed)
		}
	}
	return s.fail(fmt.Sprintf("ended without an answer (%v)", err), "check that it works by itself", printed)
}

// accept returns the answer of a call that has succeeded, unless that is empty or too long.
func (s subject) accept(answer, stderr string) (string, error) {
	switch {
	case len(answer) > maxAnswer:
		return "", s.explain(errEndless, answer)
	case strings.TrimSpace(answer) == "":
		return "", s.fail("gave an empty answer", "check that it reads a prompt on stdin and prints the answer on stdout", stderr)
	}
	return answer, nil
}

// exitCode returns the code of a command that has exited with an error, and otherwise -1.
func exitCode(err error) int {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return -1
	}
	return exit.ExitCode()
}

// tail returns at most the last n bytes of text, without a broken character or space at the ends.
func tail(text string, n int) string {
	text = strings.TrimSpace(text)
	return strings.ToValidUTF8(text[max(0, len(text)-n):], "")
}
