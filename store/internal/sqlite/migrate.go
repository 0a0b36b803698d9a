package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/thinklog/thinklog/migrations"
	"github.com/thinklog/thinklog/store/disk"
	"github.com/thinklog/thinklog/store/internal/conn"
)

// Derive finishes the migration to a format after the first, in the same transaction as its SQL file.
type Derive func(c *conn.Conn, format int) error

// prepare creates or migrates the journal. The caller holds the home's lock.
func prepare(ctx context.Context, path string, derive Derive) error {
	state, err := inspect(ctx, path, readOnly) // another process may have done it meanwhile
	switch {
	case err != nil || state.ready():
		return err
	case state.format == 0:
		return create(ctx, path, derive)
	}
	if !state.wal {
		if err := adoptCopy(ctx, path); err != nil {
			return err
		}
	}
	if state.format >= Format {
		return nil
	}
	kept := fmt.Sprint(path, keptByMigration, state.format)
	if err := removeFiles(kept); err != nil { // an attempt that was killed leaves some
		return err
	}
	if err := copyDB(ctx, uri(path, readOnly), kept); err != nil {
		return fmt.Errorf("copy the journal before migrating it: %w", err)
	}
	return migrate(ctx, uri(path, readWrite), derive)
}

// create builds a journal under another name first, so that a crash leaves none or a whole one.
func create(ctx context.Context, path string, derive Derive) error {
	if _, err := os.Stat(path + restoreDraft); err == nil {
		return errRestoreCutShort
	}
	draft := path + ".new"
	if err := errors.Join(removeFiles(draft), removeEmptyWAL(path)); err != nil {
		return err
	}
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	if err := migrate(ctx, uri(draft, readWrite), derive); err != nil {
		return err
	}
	if err := enableWAL(ctx, draft); err != nil {
		return err
	}
	return disk.Rename(draft, path)
}

// migrate applies each missing migration in a transaction of its own.
func migrate(ctx context.Context, uri string, derive Derive) error {
	db, err := openDB(uri)
	if err != nil {
		return err
	}
	defer db.Close()
	files, err := fs.Glob(migrations.FS, "*.sql")
	if err != nil {
		return err
	}
	var derived []*goose.Migration
	for format := 2; format <= len(files); format++ {
		derived = append(derived, withDerive(files[format-1], format, derive))
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations.FS,
		goose.WithExcludeNames(files[1:]), goose.WithGoMigrations(derived...), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	return nil
}

// withDerive returns the migration that runs an SQL file and then derive.
func withDerive(file string, format int, derive Derive) *goose.Migration {
	return goose.NewGoMigration(int64(format), &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
		script, err := fs.ReadFile(migrations.FS, file)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(script)); err != nil {
			return err
		}
		// The transaction closes the statements that were prepared in it.
		return derive(&conn.Conn{Context: ctx, Driver: &driver{preparer: tx, statements: map[string]*sql.Stmt{}}}, format)
	}}, nil)
}

// adoptCopy turns a backup that someone has put in the journal's place into the journal.
func adoptCopy(ctx context.Context, path string) error {
	if err := removeEmptyWAL(path); err != nil {
		return err
	}
	err := enableWAL(ctx, path)
	if errors.Is(err, errBusy) { // it was copied over a journal that a server still has open
		return errOverwritten
	}
	return err
}

// enableWAL waits a little for other connections, since it needs the file to itself.
func enableWAL(ctx context.Context, path string) error {
	return withConn(ctx, uri(path, readWrite), func(c *conn.Conn) error {
		if err := leaveWaitingToRetry(c); err != nil {
			return err
		}
		return retry(ctx, time.Now().Add(patience/2), func() error {
			// The switch changes only the file's header. If it left a rollback journal behind, a read-only inspect could not open the file again.
			if err := c.Exec("PRAGMA journal_mode = MEMORY"); err != nil {
				return err
			}
			return c.Exec("PRAGMA journal_mode = WAL")
		})
	})
}
