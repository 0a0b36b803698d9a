package transcripts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinklog/thinklog/store/lazy"
)

// File is a transcript and its size on disk when it was found.
type File struct {
	Path string
	Size int64
	Pipe bool // it can be read only once
	// Session names the conversation, in a database that holds many.
	Session string
	// From is where to begin reading. The zero Position is the start.
	From Position
}

// DefaultPaths returns the folders in which s keeps its transcripts, leaving
// out those that do not exist. If none does it returns the main one, so that
// the error from Find says where it looked. An unknown source has none.
func DefaultPaths(s Source, userHome string, getenv func(string) string) []string {
	c, err := s.client()
	if err != nil {
		return nil
	}
	all := c.folders(userHome, getenv)
	existing := slices.DeleteFunc(slices.Clone(all), func(dir string) bool {
		_, err := os.Stat(dir)
		return errors.Is(err, fs.ErrNotExist)
	})
	if len(existing) == 0 {
		return all[:1]
	}
	return existing
}

// Locate returns the transcript of a conversation whose hook was given this path and session. OpenCode gives no path,
// Copilot only with some events, and Cursor not always. The result has no Path if there is no transcript to be found.
func Locate(s Source, path, session string) File {
	userHome, _ := os.UserHomeDir() // without it, nothing is found
	if (s == OpenCode || filepath.Ext(path) == ".db") && session != "" {
		database, _ := filepath.Abs(cmp.Or(path, openCodeFolders(userHome, os.Getenv)[0]))
		return File{Path: database, Session: session}
	}
	if path != "" {
		path, _ = filepath.Abs(path) // without a working folder, a relative path leads nowhere
		return File{Path: path}
	}
	name := map[Source]string{Copilot: "events.jsonl", Cursor: session + ".jsonl"}[s]
	if name == "" || !filepath.IsLocal(session) {
		return File{}
	}
	for _, dir := range DefaultPaths(s, userHome, os.Getenv) {
		path = filepath.Join(dir, session, name)
		if _, err := os.Stat(path); err == nil {
			return File{Path: path}
		}
	}
	return File{}
}

// Find lists the files among paths, whatever their names, and the .jsonl, .jsonl.zst,
// session-*.json and opencode*.db files at any depth in the folders among them. The order is that of
// paths and then by name, and a file that is reached twice is listed once.
// Links are followed, except links to folders inside a folder. A path that does
// not exist is an error that wraps fs.ErrNotExist.
func Find(paths []string) (files []File, err error) {
	seen := map[string]bool{}
	add := func(path string, info fs.FileInfo) {
		abs, _ := filepath.Abs(path)
		target, _ := filepath.EvalSymlinks(abs)
		key := cmp.Or(target, abs, path) // each is "" if it cannot be had
		if !seen[key] {
			seen[key] = true
			files = append(files, File{Path: path, Size: info.Size(), Pipe: !info.Mode().IsRegular()})
		}
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, fmt.Errorf("find transcripts: %w: name a transcript file or a folder that holds some", err)
		}
		if !info.IsDir() {
			add(root, info)
			continue
		}
		// With the separator, a root that is a link is followed.
		err = filepath.WalkDir(root+string(filepath.Separator), func(path string, d fs.DirEntry, err error) error {
			if err == nil && transcriptName().MatchString(d.Name()) {
				if info, err = os.Stat(path); err == nil && info.Mode().IsRegular() {
					add(path, info)
				}
			}
			if errors.Is(err, fs.ErrNotExist) { // clients delete old transcripts at any time
				return nil
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("find transcripts: %w", err)
		}
	}
	return files, nil
}

var transcriptName = lazy.Regexp(`\.jsonl(?:\.zst)?$|^session-.*\.json$|^opencode.*\.db$`)

var firstTime = lazy.Regexp(`"(?:timestamp|startTime)":\s*("[^"]*"|\d+)`)

// SortByStart puts files in the order in which their conversations began, so that one can go on with the work of another.
// A fork begins when its original does, so of those two the one that was written last comes last.
func SortByStart(files []File) {
	starts, ends := map[string]time.Time{}, map[string]time.Time{}
	for _, f := range files {
		if !f.Pipe && f.Session == "" {
			starts[f.Path], ends[f.Path] = timesOf(f.Path)
		}
	}
	slices.SortStableFunc(files, func(a, b File) int {
		return cmp.Or(starts[a.Path].Compare(starts[b.Path]), ends[a.Path].Compare(ends[b.Path]))
	})
}

// timesOf returns zero times for a file that has none near its start. Read reports what is wrong with it.
func timesOf(path string) (start, written time.Time) {
	const near = 256 << 10
	file, err := os.Open(path)
	if err != nil {
		return start, written
	}
	defer file.Close()
	r, err := unpacked(path, file)
	if err != nil {
		return start, written
	}
	defer r.Close()
	var t timestamp
	head, _ := io.ReadAll(io.LimitReader(r, near))
	m := firstTime().FindSubmatch(head)
	info, err := file.Stat()
	if m == nil || err != nil {
		return start, written
	}
	_ = t.UnmarshalJSON(m[1]) // it never fails
	return t.at, info.ModTime()
}

// FirstCall returns the first call or turn in f, which says where the conversation was held. It is zero if there is none.
func FirstCall(ctx context.Context, s Source, f File) (first Call) {
	_, _ = Read(ctx, s, f, Extras{Conclusions: true}, nil, func(c Call) error {
		first = c
		return io.EOF
	})
	return first
}
