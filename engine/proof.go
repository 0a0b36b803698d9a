package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/thinklog/thinklog/engine/internal/jsonl"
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
		return Verified{}, errors.New("that is a journal, not a bundle: to check it, restore it into an empty folder with `thinklog restore FILE --home FOLDER --database none`")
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
	v.Trace = "s:" + entries[0].SessionName
	if !entries[0].Workflow.IsZero() {
		v.Trace, v.Closed = record.Handle(entries[0].Seq), workflow.Replay(entries).Status == workflow.Completed
	}
	return v, nil
}
