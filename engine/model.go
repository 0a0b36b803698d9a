package engine

import (
	"context"

	"github.com/thinklog/thinklog/search"
)

// InstallModel installs a sentence model in the home, in place of any other, so that recall goes by meaning as well as by
// words. Engines that are running take it up, and one of them embeds the journal in the background.
// It is the only method that downloads a model. After an error, the earlier model stays.
func (e *Engine) InstallModel(ctx context.Context, name string, hub search.Hub) error {
	if err := e.Ready(ctx); err != nil {
		return err
	}
	return e.index.InstallModel(ctx, name, hub)
}

// Embed returns once every entry has a vector. It uses every core. It tells
// progress, which may be nil, how many entries are done, of those that had none.
func (e *Engine) Embed(ctx context.Context, progress func(done, total int64)) error {
	return e.index.Embed(ctx, progress)
}

// ModelStatus checks the model and every vector. Its cost grows with the journal.
func (e *Engine) ModelStatus(ctx context.Context) (search.ModelStatus, error) {
	return e.index.ModelStatus(ctx)
}

// RemoveModel deletes the model and its vectors, if there are any. Recall goes on by words.
func (e *Engine) RemoveModel(ctx context.Context) error { return e.index.RemoveModel(ctx) }
