package postgres

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// A backup is an SQLite file, whichever database it is from. So a journal moves in or out row by row, and no hash changes.

// CopyTo writes a consistent copy of the journal while writes go on. The copy appears whole or not at all.
func (d *Database) CopyTo(ctx context.Context, path string) error {
	return d.Read(ctx, func(c *conn.Conn) error { return d.copyOut(ctx, c, path) })
}

func (d *Database) copyOut(ctx context.Context, from *conn.Conn, path string) error {
	if err := checkFormat(from, knowsAll); err != nil {
		return err
	}
	return sqlite.Build(ctx, path, d.derive, func(file *conn.Conn) error { return copyTables(from, file, file) })
}

// Replace makes the journal what the draft holds, in one transaction. It returns the path kept, or "" if there was no journal to keep there.
func (d *Database) Replace(ctx context.Context, draft, kept string) (string, error) {
	err := d.Write(ctx, time.Now(), func(c *conn.Conn) error {
		c.Context = ctx // without Write's deadline for the lock
		if err := checkFormat(c, knowsAll); err != nil {
			return err
		}
		var used bool
		err := script(c, takeLong+"; SET LOCAL thinklog.restoring = 'on'; DELETE FROM vectors")
		if err == nil {
			err = c.Row("SELECT EXISTS (SELECT FROM entries) OR EXISTS (SELECT FROM tokens)").Scan(&used)
		}
		if !used {
			kept = ""
		} else if err == nil {
			err = d.copyOut(ctx, c, kept)
		}
		if err != nil {
			return err
		}
		return sqlite.ReadCopy(ctx, draft, func(file *conn.Conn) error { return copyTables(file, c, file) })
	})
	if err == nil {
		_ = d.Write(ctx, time.Now(), func(c *conn.Conn) error { return c.ExecNow(analyze) }) // the restore stands without it
	}
	return kept, err
}

// analyze tells the planner what the tables hold now. Until autovacuum does that, a recall may read a whole project for each hit.
const analyze = `DO $$ DECLARE name text; BEGIN
	FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'thinklog' LOOP EXECUTE format('ANALYZE (SKIP_LOCKED) %I', name); END LOOP;
END $$`

// copyTables replaces the rows of every table of the journal. file is from or to, whichever is SQLite. It says what the tables are.
func copyTables(from, to, file *conn.Conn) error {
	tables, err := conn.Collect(file, conn.Value[string], `SELECT name FROM sqlite_schema WHERE type = 'table'
		AND name NOT IN ('goose_db_version', 'formats', 'tables_to_rewrite') AND name NOT LIKE 'sqlite%'`)
	for i := 0; i < len(tables) && err == nil; i++ {
		var columns []column
		columns, err = conn.Collect(file, func(row conn.Row) (c column, err error) {
			err = row.Scan(&c.name, &c.kind, &c.required)
			return c, err
		}, `SELECT name, type, "notnull" FROM pragma_table_info(?) ORDER BY cid`, tables[i])
		if err == nil {
			err = copyTable(from, to, `"`+strings.ReplaceAll(tables[i], `"`, `""`)+`"`, columns)
		}
	}
	return err
}

func copyTable(from, to *conn.Conn, table string, columns []column) error {
	if err := to.Exec("DELETE FROM " + table); err != nil {
		return err
	}
	insert := "INSERT INTO " + table + " VALUES (?" + strings.Repeat(",?", len(columns)-1) + ")"
	// An erasure in SQLite relies on bodies having been stored in order.
	return from.Each("SELECT * FROM "+table+" ORDER BY 1", nil, func(row conn.Row) error {
		values := make([]any, len(columns))
		for i, c := range columns {
			values[i] = c.holder()
		}
		if err := row.Scan(values...); err != nil {
			return err
		}
		for i, c := range columns {
			if blob, ok := values[i].(*[]byte); ok && len(*blob) == 0 {
				values[i] = nil
				if c.required {
					values[i] = []byte{}
				}
			}
		}
		return to.Exec(insert, values...)
	})
}

// column is one of an SQLite table.
type column struct {
	name, kind string
	required   bool
}

// holder returns a pointer to a value of a type that both databases can read and write as this column.
func (c column) holder() any {
	switch {
	case slices.Contains([]string{"decision", "erased", "read_only", "detached", "added", "undone", "same_subject", "again"}, c.name):
		return new(bool)
	case c.kind == "INTEGER":
		return new(int64)
	case c.kind == "TEXT":
		return new(string)
	}
	return new([]byte)
}
