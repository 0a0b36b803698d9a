package git

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/lazy"
)

// Message is what a commit says.
type Message struct {
	Hash, Author string
	Authored     time.Time
	// Text lacks the lines that tools add, so it is the same after a commit was signed off or cherry-picked.
	Text string
}

var (
	// addedByTools matches credits, review ids, the note of a cherry-pick, and a merge's list of conflicts.
	addedByTools = lazy.Regexp(`(?im)^(?:(?:(?:signed-off|co-authored|reviewed|acked|tested)-by|change-id|git-svn-id): .*` +
		`|\(cherry picked from commit \w+\)|(?:🤖 )?generated with \[.*|(?:# )?conflicts:(?:\n#?\t.*)+)$\n?`)
	// reference matches a line that only points elsewhere, such as "Closes #12", "Link: https://example.com" or any other credit.
	reference = lazy.Regexp(`(?i)^(?:[\w-]+:(?:,? (?:\S*[#/:!]\d+|\S+://\S+|(?-i:[A-Z]+)-\d+|\d{4,}|[0-9a-f]{7,}))+|(?:[\w-]+-by|cc): .*|fixes: [0-9a-f]{7,} .*` +
		`|(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?|see):?(?:,? [!-~]*\d[!-~]*)+|-+)$`)
	lineEnd = lazy.Regexp(`[ \t\r]+\n`)
)

// HasBody reports whether anything but references follows the subject, which ends at the first blank line.
func (m Message) HasBody() bool {
	_, body, _ := strings.Cut(m.Text, "\n\n")
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		if line != "" && !reference().MatchString(line) {
			return true
		}
	}
	return false
}

// Count returns how many commits some arguments of rev-list select.
func (r *Repository) Count(selection []string) (int, error) {
	out, err := r.run("", append(append([]string{"rev-list", "--count"}, selection...), "--")...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(out))
}

// Messages calls use with the message of each commit that some arguments of rev-list select, the oldest first.
// It holds one at a time, and stops at the first error.
func (r *Repository) Messages(selection []string, use func(Message) error) error {
	cmd := r.command(r.ctx, append(append([]string{"rev-list", "--reverse", "--format=%x00%H %at %an%n%B%x00"}, selection...), "--")...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	fields := bufio.NewReader(out)
	for err == nil {
		_, _ = fields.ReadString(0) // git's own heading; at the end, the next read fails too
		field, readErr := fields.ReadString(0)
		if readErr != nil {
			return explain(cmd, "rev-list", cmd.Wait())
		}
		err = use(parseMessage(strings.TrimSuffix(field, "\x00")))
	}
	out.Close()    // which ends git
	_ = cmd.Wait() // its complaint about that is not the cause
	return err
}

// Dropped returns which of these commits the repository still holds, although no ref leads to them or to a commit with their message.
// It says nothing of a commit that it lacks, which may be another clone's.
func (r *Repository) Dropped(hashes []string) (map[string]bool, error) {
	byText, since := map[string][]string{}, time.Now()
	err := r.Messages(slices.Concat([]string{"--ignore-missing"}, onlyFull(hashes), []string{"--not", "--all"}), func(m Message) error {
		byText[m.Text] = append(byText[m.Text], m.Hash)
		if m.Authored.Before(since) {
			since = m.Authored
		}
		return nil
	})
	if err != nil || len(byText) == 0 {
		return nil, err
	}
	err = r.Messages([]string{"--all", fmt.Sprint("--max-age=", max(since.AddDate(0, 0, -1).Unix(), 0))}, func(m Message) error { // clocks differ
		delete(byText, m.Text)
		return nil
	})
	dropped := map[string]bool{}
	for _, same := range byText {
		for _, hash := range same {
			dropped[hash] = true
		}
	}
	return dropped, err
}

// ChangedSince reports whether the branch has a commit that changes one of the files, and that is not in the history of another commit.
func (r *Repository) ChangedSince(hash string, files []string) (bool, error) {
	out, err := r.run("", slices.Concat([]string{"rev-list", "-1", "HEAD", "^" + hash, "--"}, literal(files))...)
	return strings.TrimSpace(out) != "", err
}

// BranchOf returns a function that names the branch of each commit which some arguments of rev-list select from the one that is checked out.
// Unless that is a main branch, a commit that another branch has too gets "".
func (r *Repository) BranchOf(selection []string) (func(hash string) string, error) {
	if r.branch == "" || slices.Contains(UsualTrunks, r.branch) {
		return func(string) string { return r.branch }, nil
	}
	others := []string{"--not", "--exclude=" + r.branch, "--branches", "--exclude=*/" + r.branch, "--remotes", "--"}
	out, err := r.run("", slices.Concat([]string{"rev-list"}, selection, others)...)
	own := map[string]string{}
	for hash := range strings.FieldsSeq(out) {
		own[hash] = r.branch
	}
	return func(hash string) string { return own[hash] }, err
}

func parseMessage(field string) Message {
	header, text, _ := strings.Cut(strings.ToValidUTF8(field, "\uFFFD"), "\n")
	hash, header, _ := strings.Cut(header, " ")
	seconds, author, _ := strings.Cut(header, " ")
	subject, body, _ := strings.Cut(lineEnd().ReplaceAllString(strings.TrimSpace(text), "\n"), "\n")
	return Message{hash, author, unixTime(seconds), strings.TrimSpace(subject + "\n" + addedByTools().ReplaceAllString(body, ""))}
}
