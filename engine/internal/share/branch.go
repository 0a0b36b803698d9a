package share

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/store"
)

// OfOtherBranches returns those of the entries that do not belong to what the target's project has checked out.
// A workflow goes by its last step, and an imported document by what its file says now. It may run git.
func (r Rule) OfOtherBranches(ctx context.Context, j *store.Reader, seqs []int64) (others []store.Head, err error) {
	if r.Holder.Root == "" || len(seqs) == 0 {
		return nil, nil
	}
	own, err := project.Find(j, r.Holder)
	if err != nil {
		return nil, err
	}
	heads, err := j.Heads(store.Filter{Seqs: seqs, Projects: []store.ID{own.ID}, WithText: true})
	if err != nil {
		return nil, err
	}
	files := workingFiles{r.Holder.Folder(), map[string]string{}, map[parsedFile]fileParts{}}
	for i, h := range heads {
		if h.Branch+h.Commit == "" {
			e, err := j.Entry(h.Seq)
			if err != nil {
				return nil, err
			}
			if e.Document() != "" && !files.have(&e) {
				others = append(others, h)
			}
		}
		heads[i], err = headOfWorkflow(j, h)
		if err != nil {
			return nil, err
		}
	}
	heads = slices.DeleteFunc(heads, func(h store.Head) bool { return slices.Contains(r.Branches, h.Branch) })
	unmerged, err := code.NewWorkspace(ctx, j, []store.ID{own.ID}, r.Holder, "", time.Now()).Unmerged(heads)
	return append(others, unmerged...), err
}

// Checkout sums up what the answer of OfOtherBranches rests on, apart from the entries.
func (r Rule) Checkout() store.ID {
	_, err := exec.LookPath("git")
	return store.IDOf(fmt.Sprintf("%q %q %q %t", r.Holder.Branch, r.Holder.Commit, r.Branches, err == nil))
}

// headOfWorkflow gives a step what was checked out at its workflow's last step.
func headOfWorkflow(j *store.Reader, h store.Head) (store.Head, error) {
	if h.Workflow.IsZero() {
		return h, nil
	}
	last, err := j.Heads(store.Filter{Workflow: h.Workflow, WithText: true, Newest: true, Limit: 1})
	if len(last) > 0 {
		h.Time, h.Branch, h.Commit = last[0].Time, last[0].Branch, last[0].Commit
	}
	return h, err
}

// workingFiles reads, parses and redacts each document of a project's folder once.
type workingFiles struct {
	top   string
	texts map[string]string
	parts map[parsedFile]fileParts
}

type parsedFile struct {
	name     string
	isRecord bool
}

// fileParts has the text of each part both as it is written and redacted.
type fileParts struct{ headings, texts map[string]bool }

func (f workingFiles) partsOf(file parsedFile) fileParts {
	parts, known := f.parts[file]
	if known {
		return parts
	}
	parts = fileParts{map[string]bool{}, map[string]bool{}}
	for _, part := range document.Parts(filepath.Join(f.top, file.name), f.texts[file.name], file.isRecord) {
		redacted, _ := redact.Text(part)
		parts.headings[document.Heading(part)], parts.texts[part], parts.texts[redacted] = true, true, true
	}
	f.parts[file] = parts
	return parts
}

// have reports whether the folder's file agrees with an entry that was imported from it.
func (f workingFiles) have(e *store.Entry) bool {
	name := e.Document()
	if !filepath.IsLocal(name) {
		return false
	}
	text, known := f.texts[name]
	if !known {
		text, _ = document.Read(filepath.Join(f.top, name)) // a file that cannot be read says nothing
		f.texts[name] = text
	}
	if e.Outcome != "" { // it gives a record's status
		return text != ""
	}
	parts := f.partsOf(parsedFile{name, e.HasTag(document.RecordTag)})
	if e.HasTag(document.RemovedTag) {
		return !parts.headings[document.Heading(e.Thought)]
	}
	return parts.texts[e.Thought]
}
