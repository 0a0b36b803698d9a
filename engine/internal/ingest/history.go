package ingest

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/store"
)

// edition is a file at one time, by the keys of its parts. A part that it lacks has the text "".
type edition struct {
	time  time.Time
	parts map[string]string
}

// fileHistory tells whether a file is older or newer than what the journal has of it. It runs git only once that is needed.
type fileHistory struct {
	// line is the file as it is on disk, and then the commits that led to HEAD, the latest first.
	line func() []edition
	// branches is what the file has been on any branch.
	branches func() []edition
	// unreadable reports whether the file is in a repository whose history git cannot give.
	unreadable func() bool
}

func (im *Importer) historyOf(ctx context.Context, s *source, isRecord bool) fileHistory {
	editionOf := func(t time.Time, text string) edition {
		e := edition{t, map[string]string{}}
		for _, part := range document.Parts(s.path, text, isRecord) {
			part = input.New(im.Redact).Redact(part)
			e.parts[partKey(part, isRecord)] = part
		}
		return e
	}
	open := sync.OnceValues(func() (*git.Repository, error) { return s.holder.Repository(ctx) })
	committed := func(read func(*git.Repository, string) ([]git.Version, error)) (editions []edition) {
		if s.holder.Commit == "" {
			return nil
		}
		repository, err := open()
		if err != nil {
			return nil
		}
		versions, _ := read(repository, code.Resolve(s.holder, s.path).Path) // without them, the file's own time must do
		for _, v := range versions {
			editions = append(editions, editionOf(v.Time, document.Text([]byte(v.Content))))
		}
		return editions
	}
	return fileHistory{
		line: sync.OnceValue(func() []edition {
			return append([]edition{editionOf(s.modified(), s.text)}, committed((*git.Repository).Versions)...)
		}),
		branches: sync.OnceValue(func() []edition { return committed((*git.Repository).VersionsOnAnyBranch) }),
		unreadable: func() bool {
			if s.holder.Commit == "" {
				return false
			}
			_, err := open()
			return err != nil
		},
	}
}

// partKey says which part of a file a text is a version of. A record has only one.
func partKey(text string, isRecord bool) string {
	if isRecord {
		return ""
	}
	return document.Heading(text)
}

// partOf returns the key and the text of the part that an entry is a version of. A note that the part was removed has no text.
func partOf(e *store.Entry) (key, text string) {
	key = partKey(e.Thought, entry.HasTag(e, document.RecordTag))
	if entry.HasTag(e, document.RemovedTag) {
		return key, ""
	}
	return key, e.Thought
}

// since returns when a part got the text that it has now.
func (h fileHistory) since(key string) time.Time {
	line := h.line()
	i := 0
	for i+1 < len(line) && line[i+1].parts[key] == line[0].parts[key] {
		i++
	}
	return line[i].time
}

// follows reports whether the file has had the version old, and was changed after that was written.
// The time matters because a part can have had the same text at an earlier time too.
func (h fileHistory) follows(old *store.Entry) bool {
	key, text := partOf(old)
	latest := h.since(key)
	for _, e := range h.line()[1:] {
		if e.parts[key] == h.line()[0].parts[key] {
			continue
		}
		latest = later(latest, e.time)
		if e.parts[key] == text {
			return key == "" || !latest.Before(old.Time().Truncate(time.Second))
		}
	}
	return false
}

// onAnyBranch reports whether some branch has had the version old.
func (h fileHistory) onAnyBranch(old *store.Entry) bool {
	key, text := partOf(old)
	return slices.ContainsFunc(h.branches(), func(e edition) bool {
		return e.parts[key] == text && (text != "" || !e.time.Before(old.Time().Truncate(time.Second)))
	})
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
