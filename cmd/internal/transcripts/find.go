package transcripts

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// File is a transcript and its size on disk when it was found.
type File struct {
	Path string
	Size int64
	Pipe bool // it can be read only once
}

// DefaultPaths returns the folders in which s keeps its transcripts, leaving
// out those that do not exist. If none does it returns the main one, so that
// the error from Find says where it looked. An unknown source has none.
func DefaultPaths(s Source, userHome string, getenv func(string) string) []string {
	var all []string
	switch s {
	case ClaudeCode:
		root := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(userHome, ".claude"))
		all = []string{filepath.Join(root, "projects")}
	case Codex:
		root := cmp.Or(getenv("CODEX_HOME"), filepath.Join(userHome, ".codex"))
		all = []string{filepath.Join(root, "sessions"), filepath.Join(root, "archived_sessions")}
	case Gemini:
		all = []string{filepath.Join(cmp.Or(getenv("GEMINI_CLI_HOME"), userHome), ".gemini", "tmp")}
	default:
		return nil
	}
	existing := slices.DeleteFunc(slices.Clone(all), func(dir string) bool {
		_, err := os.Stat(dir)
		return errors.Is(err, fs.ErrNotExist)
	})
	if len(existing) == 0 {
		return all[:1]
	}
	return existing
}

// Find lists the files among paths, whatever their names, and the .jsonl, .jsonl.zst and
// session-*.json files at any depth in the folders among them. The order is that of
// paths and then by name, and a file that is reached twice is listed once.
// Links are followed, except links to folders inside a folder. A path that does
// not exist is an error that wraps fs.ErrNotExist.
func Find(paths []string) ([]File, error) {
	f := finder{seen: map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("find transcripts: %w: name a transcript file or a folder that holds some", err)
		case !info.IsDir():
			f.add(path, info)
		default:
			if err := f.walk(path); err != nil {
				return nil, fmt.Errorf("find transcripts: %w", err)
			}
		}
	}
	return f.files, nil
}

var firstTime = regexp.MustCompile(`"(?:timestamp|startTime)":\s*("[^"]*"|\d+)`)

// SortByStart puts files in the order in which their conversations began, so that one can go on with the work of another.
func SortByStart(files []File) {
	starts := map[string]time.Time{}
	for _, f := range files {
		if !f.Pipe {
			starts[f.Path] = startOf(f.Path)
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return starts[a.Path].Compare(starts[b.Path]) })
}

// startOf returns the zero time for a file that has none near its start. Read reports what is wrong with it.
func startOf(path string) time.Time {
	const near = 256 << 10
	file, err := os.Open(path)
	if err != nil {
		return time.Time{}
	}
	defer file.Close()
	r, err := unpacked(path, file)
	if err != nil {
		return time.Time{}
	}
	defer r.Close()
	var t timestamp
	head, _ := io.ReadAll(io.LimitReader(r, near))
	m := firstTime.FindSubmatch(head)
	if m != nil {
		_ = t.UnmarshalJSON(m[1]) // it never fails
	}
	return t.at
}

type finder struct {
	files []File
	seen  map[string]bool
}

// walk passes over what has vanished: clients delete old transcripts at any time.
func (f *finder) walk(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		switch {
		case e.IsDir():
			if err := f.walk(path); err != nil {
				return err
			}
		case strings.HasSuffix(path, ".jsonl"), strings.HasSuffix(path, ".jsonl.zst"), isWholeChat(path) && strings.HasPrefix(e.Name(), "session-"):
			info, err := os.Stat(path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if err == nil && info.Mode().IsRegular() {
				f.add(path, info)
			}
		}
	}
	return nil
}

func (f *finder) add(path string, info fs.FileInfo) {
	key := path
	if abs, err := filepath.Abs(key); err == nil {
		key = abs
	}
	if target, err := filepath.EvalSymlinks(key); err == nil {
		key = target
	}
	if !f.seen[key] {
		f.seen[key] = true
		f.files = append(f.files, File{Path: path, Size: info.Size(), Pipe: !info.Mode().IsRegular()})
	}
}
