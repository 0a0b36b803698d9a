// Package migrations holds the journal's schema as numbered SQL files.
// A released file is never edited: a change is a new file.
package migrations

import "embed"

// FS holds the migrations in goose's format. File N leaves the journal at schema version N.
//
//go:embed *.sql
var FS embed.FS
