package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"github.com/thinklog/thinklog/migrations"
)

const (
	applicationID = 0x54484c47
	// latestSchema is the number of the last file in package migrations.
	latestSchema = 1
	// checkedOnOpen is the size up to which checking every page is cheap enough for every start.
	checkedOnOpen = 1 << 20
	// migrationCopy follows the journal's name in the copies made before migrating.
	migrationCopy = ".before-migration-"
)

// openDB opens the SQLite file at path. mode is "ro" or "rw"; neither creates it.
func openDB(path, mode string) (*sql.DB, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	query := url.Values{"mode": {mode}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()),
		"synchronous(FULL)", "fullfsync(ON)", "secure_delete(ON)", "temp_store(MEMORY)",
		fmt.Sprintf("journal_size_limit(%d)", maxWAL/4),
	}}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: query.Encode()}
	db, err := sql.Open("sqlite", dsn.String())
	if err == nil {
		db.SetMaxIdleConns(0) // the Journal keeps the connections that it wants
	}
	return db, err
}

// open sets j.db, once the file is a journal of the latest schema.
func (j *Journal) open(ctx context.Context) error {
	state, err := j.inspect(ctx)
	if err != nil {
		return err
	}
	if !state.ready() {
		if err := j.prepare(ctx); err != nil {
			return err
		}
	}
	if j.file, err = os.Stat(j.path); err != nil {
		return err
	}
	j.db, err = openDB(j.path, "rw")
	return err
}

type fileState struct {
	version int // 0 if there is no journal yet
	wal     bool
}

func (s fileState) ready() bool { return s.version == latestSchema && s.wal }

// inspect looks at the file through a read-only connection, so that one which we refuse stays as it is.
func (j *Journal) inspect(ctx context.Context) (s fileState, err error) {
	info, err := os.Stat(j.path)
	if errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0 {
		return s, nil
	} else if err != nil {
		return s, fmt.Errorf("open the home folder: %w", err)
	}
	db, err := openDB(j.path, "ro")
	if err != nil {
		return s, err
	}
	defer db.Close()
	r, err := newReader(ctx, db)
	if err != nil {
		return s, err
	}
	defer r.close()
	var id int
	if err := r.row("PRAGMA application_id").Scan(&id); err != nil {
		return s, err
	}
	if id != applicationID {
		return s, errForeign
	}
	if s.version, err = r.schemaVersion(); err != nil {
		return s, err
	}
	if info.Size() <= checkedOnOpen {
		if err := r.checkPages("quick_check"); err != nil {
			return s, err
		}
	}
	var mode string
	err = r.row("PRAGMA journal_mode").Scan(&mode)
	s.wal = mode == "wal"
	return s, err
}

// schemaVersion fails for a schema that this release does not know.
func (r *Reader) schemaVersion() (int, error) {
	var migrated, marked int
	if err := r.row("SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&migrated); err != nil {
		return 0, err
	}
	if err := r.row("PRAGMA user_version").Scan(&marked); err != nil {
		return 0, err
	}
	if version := max(migrated, marked); version > latestSchema {
		return 0, fmt.Errorf("%w (schema %d; this release knows %d)", errNewer, version, latestSchema)
	}
	if migrated == 0 { // to the caller, that would mean that there is no journal to keep
		return 0, fmt.Errorf("%w: its list of migrations is empty", errDamaged)
	}
	return migrated, nil
}

// checkPages runs one of SQLite's own checks.
func (r *Reader) checkPages(pragma string) error {
	var result string
	if err := r.row("PRAGMA " + pragma + "(1)").Scan(&result); err != nil {
		return err
	}
	if result != "ok" {
		return fmt.Errorf("%w: %s", errDamaged, strings.Join(strings.Fields(result), " "))
	}
	return nil
}

// prepare creates or migrates the file. SQLite's own locks do not cover a
// change of journal mode, so processes that start together take a file lock.
func (j *Journal) prepare(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(j.path), 0o700); err != nil {
		return fmt.Errorf("create the home folder: %w", err)
	}
	lock := flock.New(filepath.Join(filepath.Dir(j.path), "journal.lock"))
	defer lock.Close()
	err := retry(ctx, time.Now().Add(patience), func() error {
		if locked, err := lock.TryLock(); locked || err != nil {
			return err
		}
		return errBusy
	})
	if err != nil {
		return err
	}
	state, err := j.inspect(ctx)
	switch {
	case err != nil || state.ready():
		return err
	case state.version == 0:
		return j.create(ctx)
	case state.version < latestSchema:
		if err := copyDB(ctx, j.path, fmt.Sprint(j.path, migrationCopy, state.version)); err != nil {
			return fmt.Errorf("copy the journal before migrating it: %w", err)
		}
	}
	return migrate(ctx, j.path)
}

// create builds a journal under another name first, so that a crash leaves none or a whole one.
func (j *Journal) create(ctx context.Context) error {
	if info, err := os.Stat(j.path + "-wal"); err == nil && info.Size() > 0 {
		return fmt.Errorf("%w: it is missing or empty, but journal.db-wal is still there", errDamaged)
	}
	draft := j.path + ".new"
	for _, suffix := range []string{"", "-journal", "-wal", "-shm"} {
		if err := os.RemoveAll(draft + suffix); err != nil {
			return err
		}
	}
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	if err := migrate(ctx, draft); err != nil {
		return err
	}
	return publish(draft, j.path)
}

func migrate(ctx context.Context, path string) error {
	db, err := openDB(path, "rw")
	if err != nil {
		return err
	}
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations.FS)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	_, err = db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

// publish renames a finished file and makes the new name durable.
func publish(from, to string) error {
	if err := os.Rename(from, to); err != nil || runtime.GOOS == "windows" {
		return err
	}
	dir, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
