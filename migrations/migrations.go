// Package migrations holds the journal's schema as numbered SQL files.
// A released file is never edited: a change is a new file.
package migrations

import "embed"

// FS holds the migrations in goose's format. File N leaves the journal at format N.
// Package store applies them, and fills in the derived values that SQL cannot work out.
//
//go:embed *.sql
var FS embed.FS
