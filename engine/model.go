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

// Model returns the home's sentence model with its vectors, whether or not one is installed.
func (e *Engine) Model() *search.Meaning { return e.index.Meaning }
