package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/thinklog/thinklog/cmd/internal/clients"
	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/disk"
)

// An offer is something that would add to a new journal's memory.
type offer struct {
	// question is "" if setup only names the commands.
	question string
	agreed   bool
	take     func(context.Context, *engine.Engine) error
	// later has the commands that do the same, for an offer that was not taken.
	later []advice
}

// advice is something that is there to be had, and the arguments with which thinklog gets it.
type advice struct{ what, arguments string }

// offerMemory ends a setup. It asks every question first, so that the user need not stay for the work.
// The clients are set up, whatever comes of it.
func (a *app) offerMemory(ctx context.Context, o setupOptions) {
	dir, _ := os.Getwd() // without one, there is no project
	top := engine.ProjectFolder(dir)
	offers := slices.Concat(a.importOffers(o, top), a.syncOffers(ctx, top), a.modelOffers(ctx, o), a.distillOffers(o))
	for i, offer := range offers {
		if o.mayAsk && offer.question != "" {
			offers[i].agreed = a.confirm(offer.question, "") == nil
		}
	}
	var rows [][]string
	for _, offer := range offers {
		if offer.agreed {
			err := a.take(ctx, offer)
			if err == nil {
				continue
			}
			fmt.Fprintf(a.err, "⚠ %s\n", withoutPasswords(err.Error()))
		}
		for _, later := range offer.later {
			if o.namesHome {
				later.arguments += " --home " + clients.QuoteShell(o.Home, runtime.GOOS)
			}
			rows = append(rows, []string{"", later.what, "thinklog " + later.arguments})
		}
	}
	if rows != nil {
		fmt.Fprintln(a.err, "To add to the memory, run any of these:")
		_ = a.err.table(rows) // it is only advice
	}
	if top == "" && o.Hooks {
		fmt.Fprintln(a.err, "This folder is no project. Run setup again in a project's folder to import that project's past.")
	}
}

// take leaves all that an offer added searchable, and embedded if there is a model. It opens an engine of its own, since an import finishes one.
func (a *app) take(ctx context.Context, o offer) error {
	e, err := a.open()
	if err != nil {
		return err
	}
	defer e.Close()
	if err := o.take(ctx, e); err != nil {
		return err
	}
	return a.embedIfBehind(ctx, e)
}

func (a *app) embedIfBehind(ctx context.Context, e *engine.Engine) error {
	s, err := e.Model().Status(ctx)
	if err != nil || s.Embedded == s.Entries {
		return err
	}
	return a.embedJournal(ctx, e)
}

// importOffers says what this machine and the project in top have that could fill the journal. It reads only the names of files.
func (a *app) importOffers(o setupOptions, top string) []offer {
	conversations := offer{take: a.importOwnConversations}
	for _, source := range transcripts.Sources() {
		files, _ := findTranscripts(source, nil)
		if len(files) > 0 {
			what := count(len(files), "transcript", "transcripts") + " of " + string(source)
			conversations.later = append(conversations.later, advice{what, "import --from " + string(source) + " --conclusions"})
		}
	}
	if top == "" {
		return []offer{conversations}
	}
	if o.Hooks && !o.NoCapture && conversations.later != nil {
		conversations.question = "Import the past conversations of this project, as the hooks would have captured them?"
	}

	commits := offer{take: func(ctx context.Context, e *engine.Engine) error {
		return a.importCommits(ctx, e, importOptions{namesProject: os.Getenv("THINKLOG_PROJECT") != ""}, nil)
	}}
	if disk.Exists(filepath.Join(top, ".git")) {
		commits.later = []advice{{"this branch's commits", "import --from " + fromGit}}
		if o.Hooks {
			commits.question = "Import the commit messages of this branch?"
		}
	}

	var documents offer
	records, _ := markdownFiles(usualDocuments(fromRecords, top))
	if len(records) > 0 {
		what := count(len(records), "file", "files") + " of decision records"
		documents.later = append(documents.later, advice{what, "import --from " + fromRecords})
	}
	rules, _ := markdownFiles(usualDocuments(fromMarkdown, top))
	if len(rules) > 0 {
		what := count(len(rules), "rules file", "rules files") + ", such as " + filepath.Base(rules[0])
		documents.later = append(documents.later, advice{what, "import --from " + fromMarkdown})
	}
	return []offer{conversations, commits, documents}
}

// syncOffers names the team's journal that the project in top has, if this one has none of it. Only then does it open the journal.
func (a *app) syncOffers(ctx context.Context, top string) []offer {
	if top == "" || !disk.Exists(filepath.Join(top, engine.SharedFolder)) {
		return nil
	}
	e, err := a.open()
	if err != nil {
		return nil
	}
	defer e.Close()
	folder, _ := e.UnsyncedFolder(ctx, caller()) // a journal that cannot be read is for doctor to report
	if folder == "" {
		return nil
	}
	return []offer{{later: []advice{{"your team's journal, which then gets your decisions too", takeIn(folder)}}}}
}

// takeIn returns the arguments that sync with a folder from now on.
func takeIn(folder string) string {
	dir, _ := os.Getwd() // without one, the path stays absolute
	if relative, err := filepath.Rel(dir, folder); err == nil {
		folder = relative
	}
	return "sync " + clients.QuoteShell(folder, runtime.GOOS) + " --keep"
}

// modelOffers offers the default model if there is none.
func (a *app) modelOffers(ctx context.Context, o setupOptions) []offer {
	if e, err := a.open(); err == nil {
		defer e.Close()
		s, _ := e.Model().Status(ctx) // a journal that cannot be read is for doctor to report
		if s.Problem != "" {
			fmt.Fprintf(a.err, "⚠ Recall goes by words only, because %s. `%s` mends that.\n", s.Problem, installCommand(s))
		}
		if s.Installed {
			return nil
		}
	}
	model := offer{agreed: o.model, later: []advice{{"recall by meaning, 62 MB", "model install"}}}
	if !o.namesModel {
		model.question = "Download a 62 MB model, so that recall also finds thoughts in other words? It runs on this machine."
	}
	model.take = func(ctx context.Context, e *engine.Engine) error {
		if err := a.installModel(ctx, e, "", true); err != nil {
			return fmt.Errorf("recall by meaning is not ready: %w\nEverything works by words", err)
		}
		return nil
	}
	return []offer{model}
}
