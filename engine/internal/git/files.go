package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Edit is a commit's change to one file.
type Edit struct {
	Commit string // "" for a change that is not committed
	Time   time.Time
	// Authored is, after Edits, when it was first committed. A rebase keeps that.
	Authored time.Time
	// Paths is what the file was called after the change and, unless it was new, before it.
	Paths []string
	// Lines is, after Blame, the first and last number that each run of the lines had in that commit.
	Lines [][2]int
}

// Blame returns the edits that wrote the lines from to to of a file as it is on disk, or for 0, all its lines.
func (r *Repository) Blame(path string, from, to int) (edits []Edit, err error) {
	args := []string{"blame", "--incremental", "--no-textconv"}
	if from != 0 {
		args = append(args, fmt.Sprintf("-L%d,%d", from, to))
	}
	out, err := r.run("", append(args, "--", path)...)
	if err != nil && strings.Contains(err.Error(), "object name list") { // the user's blame.ignoreRevsFile is not in this repository
		out, err = r.run("", append(args, "--no-ignore-revs-file", "--", path)...)
	}
	at := -1 // in edits, or between two runs of lines
	for line := range strings.Lines(out) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch {
		case at < 0:
			if strings.Trim(key, "0") == "" {
				key = ""
			}
			at = slices.IndexFunc(edits, func(e Edit) bool { return e.Commit == key })
			if at < 0 {
				at, edits = len(edits), append(edits, Edit{Commit: key})
			}
			var then, now, count int
			if _, err := fmt.Sscan(value, &then, &now, &count); err == nil {
				edits[at].Lines = append(edits[at].Lines, [2]int{then, then + count - 1})
			}
		case key == "committer-time":
			edits[at].Time = unixTime(value)
		case key == "previous":
			_, before, _ := strings.Cut(value, " ")
			edits[at].Paths = []string{unquote(before)}
		case key == "filename":
			edits[at].Paths, at = slices.Insert(edits[at].Paths, 0, unquote(value)), -1
		}
	}
	return edits, err
}

func unquote(path string) string {
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}

// Edits returns a file's edits from a time on, the latest first, across renames.
func (r *Repository) Edits(path string, since time.Time) (edits []Edit, err error) {
	out, err := r.run("", "log", "--follow", "--name-status", "--root", "--format=%H %ct %at", "--no-textconv", "--no-ext-diff",
		fmt.Sprint("--max-age=", max(since.Unix(), 0)), "HEAD", "--", literal([]string{path})[0])
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) > 1 && edits != nil {
			for _, name := range slices.Backward(fields[1:]) {
				edits[len(edits)-1].Paths = append(edits[len(edits)-1].Paths, unquote(name))
			}
		} else if header := strings.Split(fields[0], " "); len(header) == 3 {
			edits = append(edits, Edit{Commit: header[0], Time: unixTime(header[1]), Authored: unixTime(header[2])})
		}
	}
	return edits, err
}

// Named returns the tracked files whose last element is name.
func (r *Repository) Named(name string) ([]string, error) {
	escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
	out, err := r.run("", "ls-files", "-z", "--", ":(glob)**/"+escaped)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// diffs calls use with each line that git prints of what the commits changed. It prints nothing for a merge.
func (r *Repository) diffs(hashes []string, args []string, use func(hash, line string)) error {
	if len(hashes) == 0 {
		return nil
	}
	args = append([]string{"diff-tree", "--stdin", "--root", "-r", "--no-textconv", "--no-ext-diff", "--format=%x00%H"}, args...)
	out, err := r.run(strings.Join(hashes, "\n")+"\n", args...)
	current := ""
	for line := range strings.SplitSeq(out, "\n") {
		if hash, isHeader := strings.CutPrefix(line, "\x00"); isHeader {
			current = hash
		} else if line != "" {
			use(current, line)
		}
	}
	return err
}

// Paths returns the paths that each commit changed.
func (r *Repository) Paths(hashes []string) (map[string][]string, error) {
	paths := map[string][]string{}
	return paths, r.diffs(hashes, []string{"--name-only"}, func(hash, line string) { paths[hash] = append(paths[hash], unquote(line)) })
}

// Change is a line that was added to a file or removed from it.
type Change struct {
	file, line string
	Added      bool
}

// Line returns its text.
func (c Change) Line() string { return c.line }

// Changes returns the changes of each commit within these paths, or all for none. It leaves out lines of punctuation alone.
func (r *Repository) Changes(hashes, paths []string) (map[string]map[Change]bool, error) {
	changes, file := map[string]map[Change]bool{}, ""
	args := append([]string{"--unified=0", "--output-indicator-new=>", "--output-indicator-old=<", "--"}, literal(paths)...)
	return changes, r.diffs(hashes, args, func(hash, line string) {
		if strings.HasPrefix(line, "diff --git ") {
			file = line
		} else if (line[0] == '>' || line[0] == '<') && strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			if changes[hash] == nil {
				changes[hash] = map[Change]bool{}
			}
			changes[hash][Change{file, line, line[0] == '>'}] = true
		}
	})
}

// LeavesOut reports whether a sparse checkout keeps a file off the disk, although the index has it.
func (r *Repository) LeavesOut(path string) (bool, error) {
	out, err := r.run("", "ls-files", "-t", "--", literal([]string{path})[0])
	return strings.HasPrefix(out, "S "), err
}
