package store

import "github.com/thinklog/thinklog/store/internal/conn"

// SupersedersElsewhere returns the numbers of the entries that have a supersedes link to e, and are of its project but of another session.
func (r *Reader) SupersedersElsewhere(e *Entry) ([]int64, error) {
	return conn.Collect(r.c, conn.Value[int64],
		"SELECT seq FROM links CROSS JOIN entries USING (seq) WHERE target = ? AND type = ? AND project = ? AND session != ?", e.UID, LinkSupersedes, e.Project, e.Session)
}
