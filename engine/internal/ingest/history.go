package ingest

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// edition is a file at one time, by the keys of its parts. A part that it lacks has the text "".
type edition struct {
	time  time.Time
	parts map[string]string
	// These give its parts their uids.
	digest    func() store.ID
	positions map[string]int
}

// fileHistory tells whether a file is older or newer than what the journal has of it. It runs git only once that is needed.
type fileHistory struct {
	// line is the file as it is on disk, and then the commits that led to HEAD, the latest first.
	line func() []edition
	// main is the commits of a main branch that HEAD is, or was built on, the latest first.
	main func() []edition
	// ahead is the commits of the main branches that HEAD lacks. If one is checked out, those of the others are in beside.
	ahead, beside func() []edition
	// branches is what the file has been on any branch.
	branches func() []edition
	checkout func() checkout
	// isLeftOut reports whether a sparse checkout keeps the file off the disk, or git cannot tell.
	isLeftOut func() bool
}

func (im *Importer) historyOf(ctx context.Context, s *source) (h fileHistory) {
	redacted := map[string]string{} // most parts are the same in many editions
	editionOf := func(t time.Time, text string) edition {
		e := edition{t, map[string]string{}, sync.OnceValue(func() store.ID { return digestOf(text) }), map[string]int{}}
		for i, part := range document.Parts(s.path, text, s.isRecord) {
			if _, known := redacted[part]; !known {
				redacted[part] = input.New(im.Redact).Redact(part)
			}
			part = redacted[part]
			key := partKey(part, s.isRecord)
			e.parts[key], e.positions[key] = part, i+1
		}
		return e
	}
	checkout := im.checkoutOf(ctx, s.holder)
	committed := func(revisions ...string) (editions []edition) {
		if checkout().repository == nil {
			return nil
		}
		versions, err := checkout().repository.Versions(code.Resolve(s.holder, s.path).Path, revisions...)
		if err != nil {
			im.warnOnce("git cannot give the history of %s, so only the file's own time tells how new it is: %v", s.name, err)
			s.gitFailed = true
		}
		for _, v := range versions {
			editions = append(editions, editionOf(v.Time, document.Text([]byte(v.Content))))
		}
		return editions
	}
	onlyIn := func(tips []string) []edition {
		return committed(append([]string{"--first-parent", "^HEAD"}, tips...)...)
	}
	head := sync.OnceValue(func() []edition { return inOrder(committed("--first-parent", "HEAD")) })
	return fileHistory{
		checkout: checkout,
		isLeftOut: func() bool {
			if checkout().repository == nil {
				return checkout().unreadable
			}
			leftOut, err := checkout().repository.LeavesOut(s.name)
			return leftOut || err != nil
		},
		line: sync.OnceValue(func() []edition { return inOrder(append([]edition{editionOf(s.modified(), s.text)}, head()...)) }),
		main: sync.OnceValue(func() []edition {
			switch checkout().base {
			case "":
				return nil
			case s.holder.Commit:
				return head()
			}
			return inOrder(committed("--first-parent", checkout().base))
		}),
		ahead:    sync.OnceValue(func() []edition { return onlyIn(checkout().trunks) }),
		beside:   sync.OnceValue(func() []edition { return onlyIn(checkout().otherTrunks) }),
		branches: sync.OnceValue(func() []edition { return committed("--branches", "--remotes") }),
	}
}

// checkout is what git says of a working copy.
type checkout struct {
	repository          *git.Repository // nil if there is no commit, or git cannot give any
	unreadable          bool
	trunks, otherTrunks []string
	base                string // the commit of a main branch that HEAD is, or was built on
}

// checkoutOf asks git once for all the files of a working copy.
func (im *Importer) checkoutOf(ctx context.Context, p project.Place) func() checkout {
	if im.checkouts == nil {
		im.checkouts = map[string]func() checkout{}
	}
	if im.checkouts[p.Top] == nil {
		im.checkouts[p.Top] = sync.OnceValue(func() checkout {
			if p.Commit == "" {
				return checkout{}
			}
			repository, err := p.Repository(ctx)
			if err != nil {
				return checkout{unreadable: true}
			}
			trunks, others := repository.Trunks()
			return checkout{repository: repository, trunks: trunks, otherTrunks: others, base: repository.Base(trunks)}
		})
	}
	return im.checkouts[p.Top]
}

// inOrder dates each edition of a line after the one before it, even if they were made in one second, or by a wrong clock.
func inOrder(line []edition) []edition {
	for i := len(line) - 2; i >= 0; i-- {
		line[i].time = later(line[i].time, line[i+1].time.Add(time.Microsecond))
	}
	return line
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
	key = partKey(e.Thought, e.HasTag(document.RecordTag))
	if !hasText(e) {
		return key, ""
	}
	return key, e.Thought
}

// since returns when a part got the text that it has in the first edition of a line.
func since(line []edition, key string) time.Time {
	i := 0
	for i+1 < len(line) && line[i+1].parts[key] == line[0].parts[key] {
		i++
	}
	return line[i].time
}

// place returns the MainTime and Unmerged of a part as it is on disk. A repository without a main branch gives neither.
func (h fileHistory) place(key string) (mainTime int64, unmerged bool) {
	main := h.main()
	if len(main) == 0 {
		return 0, h.checkout().base != ""
	}
	return since(main, key).UnixMicro(), main[0].parts[key] != h.line()[0].parts[key]
}

// isPlaced reports whether a version says how it stands to a main branch. None does that format 2 imported.
func isPlaced(e *store.Entry) bool { return e.MainTime != 0 || e.Unmerged }

// follows reports whether the file has had the version old, and was changed from it after a time.
// That matters because a part can get the same text again, in a commit that this working copy lacks.
func (h fileHistory) follows(old *store.Entry, after time.Time) bool {
	key, text := partOf(old)
	line := h.line()
	for i := 1; i < len(line); i++ {
		if line[i].parts[key] == text && line[i-1].parts[key] != text {
			return line[i-1].time.After(after)
		}
	}
	return false
}

// have reports whether some of the editions have the version old.
func have(editions []edition, old *store.Entry) bool {
	key, text := partOf(old)
	return slices.ContainsFunc(editions, func(e edition) bool {
		return e.parts[key] == text && (text != "" || !e.time.Before(old.Time().Truncate(time.Second)))
	})
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
