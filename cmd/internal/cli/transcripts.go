package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
)

func (a *app) importTranscripts(ctx context.Context, e *engine.Engine, o importOptions, paths []string) error {
	source := transcripts.Source(o.from)
	files, err := findTranscripts(source, paths)
	if err != nil {
		return err
	}
	return a.importFiles(ctx, e, o, map[transcripts.Source][]transcripts.File{source: files})
}

// importOwnConversations is import --conclusions for every client, but only for the conversations of the current project.
func (a *app) importOwnConversations(ctx context.Context, e *engine.Engine) error {
	own := map[transcripts.Source][]transcripts.File{}
	for _, source := range transcripts.Sources() {
		files, _ := findTranscripts(source, nil) // few users have every client
		for _, f := range files {
			first := transcripts.FirstCall(ctx, source, f)
			if first.Dir == "" {
				continue
			}
			isOwn, err := e.IsInProject(ctx, caller(), engine.PastCall{Caller: engine.Caller{Project: first.Dir}, Branch: first.Branch, Remote: first.Remote})
			if err != nil {
				return err
			}
			if isOwn {
				own[source] = append(own[source], f)
			}
		}
	}
	return a.importFiles(ctx, e, importOptions{Extras: transcripts.Extras{Conclusions: true}, allHere: true}, own)
}

func (a *app) importFiles(ctx context.Context, e *engine.Engine, o importOptions, files map[transcripts.Source][]transcripts.File) error {
	var total imported
	var unread error
	for _, source := range slices.Sorted(maps.Keys(files)) {
		transcripts.SortByStart(files[source])
		im := newTranscriptImport(e, source)
		im.imported, im.dryRun, im.overrules = total, o.dryRun, o.allHere && !filepath.IsAbs(a.config.Project)
		mayLackFolder := source == transcripts.Gemini || source == transcripts.Cursor || source == transcripts.VSCode
		if mayLackFolder && !o.namesProject && !o.allHere {
			im.caller.Project = "unfiled" // not the current project, since all projects' conversations lie together
		}
		bad, err := a.readTranscripts(ctx, source, files[source], o.Extras, &im.imported, func(c transcripts.Call) error { return im.add(ctx, c, true) })
		if err == nil {
			err = im.finish(ctx)
		}
		if err != nil {
			return err
		}
		total, unread = im.imported, errors.Join(unread, bad)
	}
	if !o.dryRun {
		if err := e.Finish(ctx, time.Hour); err != nil {
			return err
		}
		defer a.noteBacklog(ctx, e)
	}
	if total.Added+total.Known+total.Withheld == 0 && !o.allHere {
		source := transcripts.Source(o.from)
		total.Others = a.countExtras(ctx, source, files[source], o.Extras)
	}
	return cmp.Or(a.printImported(total, o.dryRun), unread)
}

func findTranscripts(source transcripts.Source, paths []string) ([]transcripts.File, error) {
	if len(paths) == 0 {
		userHome, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("find the transcripts: %w; name their folder", err)
		}
		paths = transcripts.DefaultPaths(source, userHome, os.Getenv)
	}
	files, err := transcripts.Find(paths)
	if err != nil || source != transcripts.OpenCode {
		return files, err
	}
	var all []transcripts.File
	for _, database := range files {
		sessions, err := transcripts.OpenCodeSessions(database)
		if err != nil {
			return nil, err
		}
		all = append(all, sessions...)
	}
	return all, nil
}

// readTranscripts passes every call to use, and stops at its first error. One bad file does not hold up the others.
func (a *app) readTranscripts(ctx context.Context, source transcripts.Source, files []transcripts.File, extras transcripts.Extras,
	n *imported, use func(transcripts.Call) error,
) (unread, err error) {
	var total, done int64
	for _, f := range files {
		total += f.Size
	}
	bar := a.err.progress(total, "Reading transcripts", true)
	for _, f := range files {
		progress := func(n int64) { _ = bar.Set64(min(done+n, total)) } // a bar that cannot be drawn is no reason to stop
		stats, readErr := transcripts.Read(ctx, source, f, extras, progress, func(c transcripts.Call) error {
			err = use(c)
			return err
		})
		if err != nil {
			return nil, err
		}
		progress(f.Size) // a database reports none
		done, unread = done+f.Size, errors.Join(unread, readErr)
		n.Files, n.SkippedLines = n.Files+1, n.SkippedLines+stats.Skipped
		if stats.NoRequest {
			n.NotUnderstood++
		}
	}
	_ = bar.Finish()
	return unread, nil
}

// countExtras returns how much each flag that was not given would find.
func (a *app) countExtras(ctx context.Context, source transcripts.Source, files []transcripts.File, given transcripts.Extras) map[string]int {
	found := map[string]int{}
	for flag, isGiven := range map[string]bool{"--conclusions": given.Conclusions, "--reasoning": given.Reasoning} {
		if !isGiven {
			found[flag] = 0
		}
	}
	if len(found) == 0 || slices.ContainsFunc(files, func(f transcripts.File) bool { return f.Pipe }) {
		return nil
	}
	seen := map[string]bool{} // a resumed conversation repeats its history
	others := transcripts.Extras{Reasoning: !given.Reasoning, Conclusions: !given.Conclusions}
	// The first reading has reported any bad file.
	_, _ = a.readTranscripts(ctx, source, files, others, new(imported), func(c transcripts.Call) error {
		switch {
		case c.Failed || seen[c.ID] || !c.IsExtra():
		case c.Tool == transcripts.Reasoning:
			found["--reasoning"]++
		default:
			found["--conclusions"]++
		}
		seen[c.ID] = true
		return nil
	})
	return found
}
