package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Checkpoint returns the log's origin, size and root hash, on three lines.
// Kept somewhere else, it can later prove that the history up to here is unchanged.
func (e *Engine) Checkpoint(ctx context.Context) (text string, err error) {
	err = e.journal.View(ctx, func(r *store.Reader) error {
		c, err := r.Checkpoint()
		text = c.String()
		return err
	})
	return text, err
}

// Verified is what a verification showed.
type Verified struct {
	Checkpoint string `json:"checkpoint"` // of the log that was checked, or that the bundle is proven in
	Entries    int64  `json:"entries"`
	// Anchored says that the result was checked against a checkpoint from elsewhere.
	// Without one, a log that was rewritten as a whole passes too.
	Anchored bool `json:"anchored"`
	// For a bundle: what it holds, and whether its last entry ends it. If not, later entries may have been left out.
	Trace  string `json:"trace,omitempty"`
	Closed bool   `json:"closed,omitempty"`
	// For a journal: the workflows that have no closing step.
	Unclosed int `json:"open_workflows,omitempty"`
}

// readCheckpoint returns nil for no data.
func readCheckpoint(data []byte) (*store.Checkpoint, error) {
	if data == nil {
		return nil, nil
	}
	c, err := store.ParseCheckpoint(string(jsonl.UTF8(data)))
	return &c, err
}

// Verify checks the whole journal and, if checkpoint is not nil, that it extends
// that one. An error names the first bad entry. It streams.
func (e *Engine) Verify(ctx context.Context, checkpoint []byte) (v Verified, err error) {
	old, err := readCheckpoint(checkpoint)
	if err != nil {
		return v, err
	}
	err = e.journal.View(ctx, func(r *store.Reader) error {
		now, err := r.Verify(old)
		if err != nil {
			return err
		}
		v = Verified{Checkpoint: now.String(), Entries: now.Size, Anchored: old != nil}
		v.Unclosed, err = r.OpenWorkflows()
		return err
	})
	return v, err
}

// VerifyBundle checks a bundle without any journal. If checkpoint is not nil, the bundle must be proven to it.
func VerifyBundle(bundle, checkpoint []byte) (Verified, error) {
	trusted, err := readCheckpoint(checkpoint)
	if err != nil {
		return Verified{}, err
	}
	if bytes.HasPrefix(bundle, []byte("SQLite format 3")) {
		return Verified{}, errors.New("that is a journal, not a bundle: copy it into an empty folder as journal.db, and verify that with --home")
	}
	own, entries, err := store.VerifyBundle(jsonl.UTF8(bundle))
	if err != nil {
		return Verified{}, err
	}
	if trusted != nil && *trusted != own {
		return Verified{}, fmt.Errorf("the bundle is proven to another checkpoint (of %d entries; this one has %d): "+
			"have it exported with --checkpoint and this file", own.Size, trusted.Size)
	}
	v := Verified{Checkpoint: own.String(), Entries: int64(len(entries)), Anchored: trusted != nil}
	if v.Trace = "s:" + entries[0].SessionName; !entries[0].Workflow.IsZero() {
		v.Trace, v.Closed = record.Handle(entries[0].Seq), replay(entries).Status == workflow.Completed
	}
	return v, nil
}

func (v *visit) writeBundle(t target, checkpoint []byte, w io.Writer) (n int, err error) {
	if t.kind == record.OfThought {
		trace := cmp.Or(record.Handle(t.first.WorkflowSeq), "s:"+plain.Line(t.first.SessionName, maxName))
		return 0, refuse(ErrInvalid, "a bundle holds a whole trace, and thought #%d is part of %s: export that", t.seq, trace)
	}
	to, err := readCheckpoint(checkpoint)
	if err != nil {
		return 0, err
	}
	if to == nil {
		now, err := v.r.Checkpoint()
		if err != nil {
			return 0, err
		}
		to = &now
	}
	t.entries.Before, t.entries.NoSteps = to.Size+1, t.kind == record.OfSession
	seqs, err := v.r.Seqs(t.entries)
	if err != nil {
		return 0, err
	}
	if len(seqs) == 0 {
		return 0, refuse(ErrInvalid, "there is nothing to bundle: a session's steps belong to their workflows' bundles, and a checkpoint covers only what came before it")
	}
	data, err := v.r.Bundle(seqs, *to)
	if err == nil {
		_, err = w.Write(data)
	}
	return len(seqs), err
}

// Backup writes a consistent copy of the journal to path while writes go on.
func (e *Engine) Backup(ctx context.Context, path string) error {
	// A timer that names the wrong home must not back up an empty journal for months.
	if !e.journal.Exists() {
		return refuse(ErrNotFound, "there is no journal in %s: name its folder with --home", e.config.Home)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return refuse(ErrNotFound, "there is no folder %s: create it first", filepath.Dir(path))
	}
	if err := e.Ready(ctx); err != nil {
		return err
	}
	resolve := func(dir string) string {
		dir, _ = filepath.Abs(dir)
		resolved, _ := filepath.EvalSymlinks(dir)
		return cmp.Or(resolved, dir)
	}
	if within, err := filepath.Rel(resolve(e.config.Home), resolve(filepath.Dir(path))); err == nil && filepath.IsLocal(within) {
		return refuse(ErrInvalid, "%s is inside the home, where it would be lost with the journal and would keep erased text: choose another folder", path)
	}
	return e.journal.Backup(ctx, path)
}
