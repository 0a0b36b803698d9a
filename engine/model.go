package engine

import (
	"context"

	"github.com/thinklog/thinklog/search"
)

// InstallModel installs a sentence model in the home, in place of any other, so that recall goes by meaning as well as by words.
func (e *Engine) InstallModel(ctx context.Context, name string, hub search.Hub) error {
	if err := e.Ready(ctx); err != nil {
		return err
	}
	return e.Model().Install(ctx, name, hub)
}

// Embed returns once every entry has a vector, and is related by it. progress is told how many entries have got theirs, of how many.
func (e *Engine) Embed(ctx context.Context, progress func(done, total int64)) error {
	if err := e.Model().Embed(ctx, progress); err != nil {
		return err
	}
	return e.complete(ctx)
}

// Model returns the home's sentence model with its vectors, whether or not one is installed.
func (e *Engine) Model() *search.Meaning { return e.index.Meaning }
