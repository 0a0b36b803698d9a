package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/disk"
)

// A bookmark says how far a transcript has been captured. It holds no text of the conversation.
// The journal knows each turn by its uid, so a bookmark that is lost or outdated only costs time.
type bookmark struct {
	Source transcripts.Source
	File   transcripts.File
	// Project is that of the conversation's hooks. It counts where the transcript names no folder, and always if it was Named.
	Project string
	Named   bool
	// Session is that of the conversation's hooks. It counts where the transcript names none.
	Session string
	// Installed says that the client's settings had the hook turn-end. Otherwise that was run in some other way.
	Installed bool

	Journal engine.Mark // after the turn at File.From was recorded
	Stamp   string      // of the transcript, when it was last read to its end
	Read    time.Time   // when that reading began
	Waiting bool        // its last turn was left for later, because it has no answer yet

	// Ended is when turn-end last ran, and Problem is what kept it from recording, or "".
	Ended   time.Time
	Problem string
	// Latest names the last turn that a turn-end found, and EndSize is how large the transcript was then.
	Latest  string
	EndSize int64
}

// bookmarks is the folder of the home that holds them.
type bookmarks string

func (a *app) bookmarks() bookmarks { return bookmarks(filepath.Join(a.config.Home, "bookmarks")) }

func (dir bookmarks) path(f transcripts.File) string {
	sum := sha256.Sum256([]byte(f.Path + "\n" + f.Session))
	return filepath.Join(string(dir), fmt.Sprintf("%x.bookmark", sum[:12]))
}

// readBookmark returns the zero bookmark for a file that is missing or damaged.
func readBookmark(path string) (b bookmark) {
	content, _ := os.ReadFile(path)
	if json.Unmarshal(content, &b) != nil {
		return bookmark{}
	}
	return b
}

// unsaved is a file that says that the last save failed. It is empty, so that a full disk has room for it.
func (dir bookmarks) unsaved() string { return filepath.Join(string(dir), "unsaved") }

func (dir bookmarks) save(b *bookmark) error {
	content, err := json.Marshal(b)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return err
	}
	if err := disk.WriteCache(dir.path(b.File), content); err != nil {
		_ = os.WriteFile(dir.unsaved(), nil, 0o600)
		return err
	}
	return os.RemoveAll(dir.unsaved())
}

// keptBookmarks bounds what each hook looks at. It is more conversations than one person has open.
const keptBookmarks = 64

// recent returns the bookmarks, the last one saved first. It deletes those beyond keptBookmarks.
func (dir bookmarks) recent() (all []bookmark) {
	entries, _ := os.ReadDir(string(dir))
	var files []os.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && filepath.Ext(info.Name()) == ".bookmark" {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range files {
		path := filepath.Join(string(dir), info.Name())
		b := readBookmark(path)
		if b.Source == "" || len(all) >= keptBookmarks {
			_ = os.Remove(path)
			continue
		}
		all = append(all, b)
	}
	return all
}

// forget deletes the bookmarks after an erasure, since they name folders, branches and sessions. It spares those that have a turn still to record.
func (dir bookmarks) forget() {
	for _, b := range dir.recent() {
		stamp, _, _ := stampOf(b.File.Path)
		if stamp == "" || stamp == b.Stamp && !b.Waiting {
			_ = os.Remove(dir.path(b.File))
		}
	}
}

// stampOf returns what changes whenever a transcript does, with its size and the time of its last change. A database also has a log.
func stampOf(path string) (stamp string, size int64, changed time.Time) {
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			stamp += fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano(), " ")
			size, changed = size+info.Size(), info.ModTime()
		}
	}
	return stamp, size, changed
}
