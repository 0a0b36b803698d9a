package store

import (
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// Run is one run of distilling, which can be undone as a whole.
type Run struct {
	Runner string    // the user
	Began  time.Time // zero for one that cannot be undone
}

func (run Run) runner() int64 { return checksum(run.Runner) }

// undistilled is the condition of Filter.Undistilled. A commit counts as read while a teammate's thought that is not retracted names it as a source.
const undistilled = `coalesce((SELECT x.undone AND ? FROM distilled x WHERE x.seq = e.seq),
	NOT EXISTS (SELECT 1 FROM links l LEFT JOIN standing s ON s.seq = l.seq WHERE l.target = e.uid AND l.type = 'source' AND coalesce(s.retracted_in, 0) = 0))`

const noByproducts = `NOT EXISTS (SELECT 1 FROM distilled x LEFT JOIN standing s ON s.seq = x.seq
	WHERE x.seq = e.seq AND x.added AND (e.kind = 'link' OR s.retracted_in != 0))`

// TakenBack returns what distilling has added here, as far as that is retracted.
func (r *Reader) TakenBack() ([]int64, error) {
	return conn.Collect(r.c, conn.Value[int64], "SELECT x.seq FROM distilled x CROSS JOIN standing s ON s.seq = x.seq WHERE x.added AND s.retracted_in != 0")
}

// MarkDistilled records that a run has read some entries, and added others.
func (tx *Tx) MarkDistilled(run Run, read, added []int64) error {
	for i, seq := range append(read[:len(read):len(read)], added...) {
		err := tx.c.Exec("INSERT INTO distilled VALUES (?1, ?2, ?3, ?4, FALSE) ON CONFLICT (seq) DO UPDATE SET (runner, run, added, undone) = (?2, ?3, ?4, FALSE)",
			seq, run.runner(), run.Began.UnixMicro(), i >= len(read))
		if err != nil {
			return err
		}
	}
	return nil
}

// IsDistilled reports whether a run that is not undone has read or added the entry with this number.
func (r *Reader) IsDistilled(seq int64) (bool, error) {
	return conn.Value[bool](r.c.Row("SELECT EXISTS (SELECT 1 FROM distilled WHERE seq = ? AND NOT undone)", seq))
}

// HasErasedThought reports whether a thought that was drawn from a turn or a commit has been erased.
func (r *Reader) HasErasedThought(source *Entry) (bool, error) {
	return conn.Value[bool](r.c.Row("SELECT EXISTS (SELECT 1 FROM links l CROSS JOIN entries e ON e.seq = l.seq WHERE l.target = ? AND l.type = 'source' AND e.erased)", source.UID))
}

// LastRun returns a user's latest run that can be undone, and the entries that it added. Began is zero if there is none.
func (r *Reader) LastRun(runner string) (run Run, added []int64, err error) {
	run.Runner = runner
	err = r.c.Row("SELECT run FROM distilled WHERE runner = ? AND run > 0 ORDER BY run DESC LIMIT 1", run.runner()).Scan(micros{&run.Began})
	if err != nil {
		return run, nil, conn.Optional(err)
	}
	added, err = conn.Collect(r.c, conn.Value[int64], "SELECT seq FROM distilled WHERE runner = ? AND run = ? AND added ORDER BY seq", run.runner(), run.Began.UnixMicro())
	return run, added, err
}

// MarkUndone makes what a run has read pending again.
func (tx *Tx) MarkUndone(run Run) error {
	return tx.c.Exec("UPDATE distilled SET run = 0, undone = NOT added WHERE runner = ? AND run = ?", run.runner(), run.Began.UnixMicro())
}

// UnmarkDistilled forgets that a run has read the entry with this number.
func (tx *Tx) UnmarkDistilled(seq int64) error {
	return tx.c.Exec("DELETE FROM distilled WHERE seq = ?", seq)
}
