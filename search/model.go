package search

import (
	"context"

	"github.com/thinklog/thinklog/search/internal/hub"
)

// ModelSource says which sentence model to install, and how to reach it.
type ModelSource struct {
	// Name is "" for the default model, "multilingual", the path of a folder in the
	// layout of sentence-transformers, or OWNER/NAME on the Hugging Face hub.
	Name string
	// Endpoint is the hub's address, if it is not the public one. Token is for private models.
	Endpoint, Token string
	// Progress, if set, is told how many bytes of a file have arrived. total is -1 if it is not known.
	Progress func(file string, done, total int64)
}

// ModelStatus describes the installed model, and how much of the journal it has embedded.
type ModelStatus struct {
	Installed bool   `json:"installed"`
	Name      string `json:"name,omitempty"`     // on the hub, or the folder that it came from
	Revision  string `json:"revision,omitempty"` // on the hub
	Bytes     int64  `json:"bytes,omitempty"`
	Problem   string `json:"problem,omitempty"` // why it cannot be used; the fields below are then zero
	Entries   int64  `json:"entries"`           // that can be searched
	Embedded  int64  `json:"embedded"`          // those among them that have a vector
	Damaged   bool   `json:"damaged,omitempty"` // some vectors are, and have to be made again
}

// InstallModel installs a model in place of any other. Every process takes it up, and one of them embeds
// the journal in the background. No other method reaches the network. After an error, the earlier model stays.
func (ix *Index) InstallModel(ctx context.Context, s ModelSource) error {
	return ix.meaning.Install(ctx, s.Name, hub.Client{Endpoint: s.Endpoint, Token: s.Token, Progress: s.Progress})
}

// RemoveModel deletes the model and its vectors. Searches go on by words.
func (ix *Index) RemoveModel(ctx context.Context) error { return ix.meaning.Remove(ctx) }

// ModelStatus checks the model and every vector. Its cost grows with the journal.
func (ix *Index) ModelStatus(ctx context.Context) (ModelStatus, error) {
	s, err := ix.meaning.Status(ctx)
	return ModelStatus(s), err
}

// Embed returns once every entry has a vector. It uses every core. It tells
// progress, which may be nil, how many entries are done, of those that had none.
func (ix *Index) Embed(ctx context.Context, progress func(done, total int64)) error {
	if progress == nil {
		progress = func(_, _ int64) {}
	}
	return ix.meaning.Embed(ctx, progress)
}
