package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	lib "modernc.org/sqlite/lib"

	"github.com/thinklog/thinklog/store/internal/conn"
)

const (
	applicationID = 0x54484c47
	// Format is the number of the last file in package migrations.
	Format = 3
	// checkedOnOpen is the size up to which checking every page is cheap enough for every start.
	checkedOnOpen = 1 << 20
)

// fileState is what inspect found.
type fileState struct {
	format int // 0 if there is no journal yet
	wal    bool
}

func (s fileState) ready() bool { return s.format >= Format && s.wal }

// inspect looks at a journal without writing to it, so that one which is refused stays as it is.
func inspect(ctx context.Context, path, how string) (s fileState, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		if hasWAL(path) {
			return s, fmt.Errorf("%w: it is missing or empty, but journal.db-wal is still there", ErrDamaged)
		}
		return s, nil
	} else if err != nil {
		return s, fmt.Errorf("open the home folder: %w", err)
	}
	if hasWAL(path) && isMarkedWithoutWAL(ctx, path) {
		return s, errOverwritten
	}
	err = withConn(ctx, uri(path, how), func(c *conn.Conn) error {
		if err := c.Exec("BEGIN"); err != nil {
			return err
		}
		if id, err := conn.Value[int](c.Row("PRAGMA application_id")); err != nil {
			return err
		} else if id != applicationID {
			return errForeign
		}
		if err := checkNoPageIsMissing(c, path); err != nil {
			return err
		}
		if s.format, err = readFormat(c, false); err != nil {
			return err
		}
		if info.Size() <= checkedOnOpen {
			if err := checkPages(c, "quick_check"); err != nil {
				return err
			}
		}
		mode, err := conn.Value[string](c.Row("PRAGMA journal_mode"))
		s.wal = mode == "wal"
		return err
	})
	return s, classify(err)
}

// readFormat returns the journal's format. It fails for a later one that this release may not read, or write.
func readFormat(c *conn.Conn, write bool) (int, error) {
	migrated, err := conn.Value[int](c.Row("SELECT coalesce(max(version_id), 0) FROM goose_db_version"))
	if code(err) == lib.SQLITE_ERROR {
		return 0, fmt.Errorf("%w: its list of migrations cannot be read", ErrDamaged)
	} else if err != nil {
		return 0, err
	}
	marked, err := conn.Value[int](c.Row("PRAGMA user_version"))
	if err != nil {
		return 0, err
	}
	if format := max(migrated, marked); format > Format {
		var reader, writer int
		err := c.Row("SELECT oldest_reader, oldest_writer FROM formats WHERE format = ?", format).Scan(&reader, &writer)
		if err != nil || reader > Format || write && writer > Format {
			return 0, fmt.Errorf("%w (format %d; this release knows %d)", ErrNewer, format, Format)
		}
	}
	if migrated == 0 { // to the caller, that would mean that there is no journal to keep
		return 0, fmt.Errorf("%w: its list of migrations is empty", ErrDamaged)
	}
	return migrated, nil
}

// CheckIntegrity has SQLite check every page and index.
func CheckIntegrity(c *conn.Conn) error { return checkPages(c, "integrity_check") }

func checkPages(c *conn.Conn, pragma string) error {
	result, err := conn.Value[string](c.Row("PRAGMA " + pragma + "(1)"))
	if err == nil && result != "ok" {
		return fmt.Errorf("%w: %s", ErrDamaged, strings.Join(strings.Fields(result), " "))
	}
	return err
}
