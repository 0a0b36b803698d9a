package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// maxWAL is the size past which a writer makes room for a checkpoint. Readers
// that always overlap would otherwise let the write-ahead log grow without end.
const maxWAL = 64 << 20

// beside returns the path of the -wal or -shm file of a database. If path is a symbolic link, SQLite keeps those beside its target.
func beside(path, suffix string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target + suffix
	}
	return path + suffix
}

// removeEmptyWAL deletes the log files that belonged to an earlier file at path. A process may still have that one open.
func removeEmptyWAL(path string) error {
	if hasWAL(path) {
		return errOverwritten
	}
	return errors.Join(os.RemoveAll(beside(path, "-wal")), os.RemoveAll(beside(path, "-shm")))
}

func walSize(path string) int64 {
	info, err := os.Stat(beside(path, "-wal"))
	if err != nil {
		return 0
	}
	return info.Size()
}

func hasWAL(path string) bool { return walSize(path) > 0 }

// limitWAL empties the write-ahead log if it has grown large and no reader is in the way.
func limitWAL(c *conn.Conn, path string) {
	if walSize(path) > maxWAL {
		_ = truncateWAL(context.Background(), c, time.Now().Add(50*time.Millisecond)) // a later commit tries again
	}
}

func emptyWAL(ctx context.Context, c *conn.Conn) error {
	// This does most of the copying without keeping writers out.
	if err := c.Exec("PRAGMA wal_checkpoint(PASSIVE)"); err != nil {
		return err
	}
	err := truncateWAL(ctx, c, time.Now().Add(patience))
	if errors.Is(err, errBusy) {
		return fmt.Errorf("a long read, such as a backup or a verify, is keeping the write-ahead log: %w", err)
	}
	return err
}

func truncateWAL(ctx context.Context, c *conn.Conn, deadline time.Time) error {
	// SQLite keeps writers out only while it waits itself, and that is what lets the readers finish.
	if err := c.Exec("PRAGMA busy_timeout = 50"); err != nil {
		return err
	}
	err := retry(ctx, deadline, func() error {
		// A reader in the way is reported in the row, not as an error.
		var busy, frames, moved int
		if err := c.Row("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil || busy == 0 {
			return err
		}
		time.Sleep(RetryInterval) // writers get their turn
		return errBusy
	})
	return errors.Join(err, leaveWaitingToRetry(c))
}

// SQLite applies a write-ahead log to whatever file it finds beside it. The next two
// functions notice a file that was copied over the one which the log belongs to.

// isMarkedWithoutWAL reports whether the file's header says that it has no write-ahead log, as that of a backup does.
// SQLite reads it for us, because closing a descriptor of our own would drop this process's locks on the file.
func isMarkedWithoutWAL(ctx context.Context, path string) (marked bool) {
	// A checkpoint can make this read fail. A file that is really damaged fails the other checks.
	_ = withConn(ctx, uri(path, mainFileOnly), func(c *conn.Conn) error {
		return c.Row("SELECT substr(data, 19, 2) = x'0101' FROM sqlite_dbpage WHERE pgno = 1").Scan(&marked)
	})
	return marked
}

// checkNoPageIsMissing fails if a page is neither in the file nor in its log, as when the
// file is an older copy. c must be in a transaction, which keeps the log from being reused.
func checkNoPageIsMissing(c *conn.Conn, path string) error {
	var pages, pageSize int64
	if err := errors.Join(c.Row("PRAGMA page_count").Scan(&pages), c.Row("PRAGMA page_size").Scan(&pageSize)); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil || info.Size() >= pages*pageSize {
		return err
	}
	wal, err := os.Open(beside(path, "-wal"))
	if err != nil {
		return err
	}
	defer wal.Close()
	missing := map[int64]bool{}
	for page := info.Size()/pageSize + 1; page <= pages; page++ {
		missing[page] = true
	}
	delete(missing, 1<<30/pageSize+1) // SQLite never writes the page that holds its lock bytes
	// The log has a header of 32 bytes, with a salt at 16. Each page then has one of 24, with its number at 0 and the salt at 8.
	// A page with another salt is left from an earlier use of the file, and SQLite does not read it.
	var header [32]byte
	var frame [24]byte
	if _, err := wal.ReadAt(header[:], 0); err != nil {
		return errOverwritten
	}
	for at := int64(len(header)); len(missing) > 0; at += int64(len(frame)) + pageSize {
		if _, err := wal.ReadAt(frame[:], at); err != nil || !bytes.Equal(frame[8:16], header[16:24]) {
			return errOverwritten
		}
		delete(missing, int64(binary.BigEndian.Uint32(frame[:])))
	}
	return nil
}
