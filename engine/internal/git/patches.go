package git

import (
	"bufio"
	"bytes"
	"errors"
	"strings"
)

// longestLine is in bytes. A longer one is generated, and not code that anyone reasons about.
const longestLine = 64 << 10

// stream calls use with each line that a command prints, and holds one at a time. It passes over those that are too long.
func (r *Repository) stream(stdin string, args []string, use func(line []byte)) error {
	cmd := r.command(r.ctx, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	lines, tooLong := bufio.NewReaderSize(out, longestLine), false
	for {
		line, err := lines.ReadSlice('\n')
		if err == nil && !tooLong {
			use(line[:len(line)-1])
		}
		tooLong = errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !tooLong {
			return explain(cmd, args[0], cmd.Wait())
		}
	}
}

// PatchReader is told what some commits have changed. It must not keep a line.
type PatchReader interface {
	// Commit comes before all that is said of one commit.
	Commit(hash string)
	// Moved tells of a file that was renamed or, if to is "", deleted.
	Moved(from, to string)
	// Line tells of a line that was added or removed. path is the file's name after the commit, unless that deleted it.
	Line(path string, line []byte, added bool)
}

// ReadPatches gives a PatchReader the changes of the commits with these hashes. A merge has none.
func (r *Repository) ReadPatches(hashes []string, to PatchReader) error {
	if len(hashes) == 0 {
		return nil
	}
	args := []string{"diff-tree", "--stdin", "-r", "--raw", "--find-renames", "-l4000", "--unified=0", "--no-prefix", "--no-textconv", "--no-ext-diff",
		"--output-indicator-new=>", "--output-indicator-old=<", "--format=%x00%H"}
	path := ""
	return r.stream(strings.Join(hashes, "\n")+"\n", args, func(line []byte) {
		if len(line) == 0 {
			return
		}
		switch line[0] {
		case 0:
			to.Commit(string(line[1:]))
		case '<', '>':
			to.Line(path, line[1:], line[0] == '>')
		case '-', '+':
			if name := strings.TrimSuffix(string(line[len("--- "):]), "\t"); name != "/dev/null" {
				path = unquote(name)
			}
		case ':':
			fields := strings.Split(string(line[bytes.LastIndexByte(line[:bytes.IndexByte(line, '\t')], ' ')+1:]), "\t")
			if fields[0] == "D" {
				to.Moved(unquote(fields[1]), "")
			} else if fields[0][0] == 'R' {
				to.Moved(unquote(fields[1]), unquote(fields[2]))
			}
		}
	})
}

// Files returns the paths of a commit's files.
func (r *Repository) Files(commit string) ([]string, error) {
	out, err := r.run("", "ls-tree", "-r", "-z", "--name-only", commit)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// EachLine calls use with the lines of those of a commit's text files that some pathspecs select. use must not keep a line.
func (r *Repository) EachLine(commit string, pathspecs []string, use func(line []byte)) error {
	args := append([]string{"grep", "-I", "-h", "--no-color", "--no-line-number", "--no-column", "--no-textconv", "--no-recurse-submodules", "-e", "", commit, "--"}, pathspecs...)
	err := r.stream("", args, use)
	if err != nil && strings.HasSuffix(err.Error(), "exit status 1") { // there are none
		return nil
	}
	return err
}
