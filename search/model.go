package search

import (
	"context"
)

// InstallModel installs a model in place of any other. Every process takes it up, and one of them embeds
// the journal in the background. No other method reaches the network. After an error, the earlier model stays.
//
// name is "" for the default model, "multilingual", the path of a folder in the layout of
// sentence-transformers, or OWNER/NAME on the hub.
func (ix *Index) InstallModel(ctx context.Context, name string, hub Hub) error {
	return ix.meaning.Install(ctx, name, hub)
}

// RemoveModel deletes the model and its vectors. Searches go on by words.
func (ix *Index) RemoveModel(ctx context.Context) error { return ix.meaning.Remove(ctx) }

// ModelStatus checks the model and every vector. Its cost grows with the journal.
func (ix *Index) ModelStatus(ctx context.Context) (ModelStatus, error) {
	return ix.meaning.Status(ctx)
}

// Embed returns once every entry has a vector. It uses every core. It tells
// progress, which may be nil, how many entries are done, of those that had none.
func (ix *Index) Embed(ctx context.Context, progress func(done, total int64)) error {
	if progress == nil {
		progress = func(_, _ int64) {}
	}
	return ix.meaning.Embed(ctx, progress)
}
