package cli

import (
	"cmp"
	"context"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
)

// captureTurns records the turns of the event's transcript that are new. client is the value of --client.
func (a *app) captureTurns(ctx context.Context, e *engine.Engine, client string, event hooks.Event) error {
	if event.Transcript == "" {
		return nil
	}
	source := cmp.Or(transcripts.SourceOf(event.Transcript), transcripts.Source(client))
	im := &transcriptImport{engine: e, caller: engine.Caller{Author: caller().Author, Client: source.Client()}}
	_, err := transcripts.Read(ctx, source, transcripts.File{Path: event.Transcript}, transcripts.Extras{Conclusions: true}, nil, func(c transcripts.Call) error {
		if c.Turn == nil && c.Withdrawn == nil {
			return nil
		}
		return im.add(ctx, c, false)
	})
	return cmp.Or(err, im.finish(ctx))
}
