package store

import "github.com/thinklog/thinklog/store/internal/conn"

// derive finishes the migration to a format with what SQL cannot work out.
func derive(c *conn.Conn, format int) error {
	if format == 2 {
		return deriveFormat2(c)
	}
	tx := &Tx{Reader: &Reader{c: c}}
	if err := tx.deriveExpiries(); err != nil {
		return err
	}
	if err := tx.relateAfter(0); err != nil {
		return err
	}
	if err := tx.unsettleAll(); err != nil {
		return err
	}
	return tx.Settle()
}

// deriveFormat2 works out what format 1 did not store: the rows of the new lookups, and the new columns of workflows.
// An entry that does not decode is left for Verify to report, so that it does not lock the user out.
// Format 1 was only in SQLite, which can write while it reads.
func deriveFormat2(c *conn.Conn) error {
	// This list must stay as it is when lookups grows.
	added := []lookup{{"digests", "digest", (*Body).otherDigests}, {"files", "path", (*Body).fileKeys}, {"heads", "head", (*Body).headKeys}}
	workflows := map[ID]Workflow{}
	err := c.Each("SELECT envelope, project, salt, body, NULL FROM entries"+joinBodies+" ORDER BY seq", nil, func(row conn.Row) error {
		e, err := scanText(row)
		if err != nil {
			return unlessDamaged(err)
		}
		for _, l := range added {
			for _, key := range l.keys(&e.Body) {
				if err := c.Exec("INSERT OR IGNORE INTO "+l.table+" VALUES (?,?)", key, e.Seq); err != nil {
					return err
				}
			}
		}
		if !e.Workflow.IsZero() {
			w := workflows[e.Workflow]
			w.add(&e, orderAfter(&e, w.lastOrder))
			workflows[e.Workflow] = w
		}
		return nil
	})
	if err != nil {
		return err
	}
	for id, w := range workflows {
		if err := c.Exec("UPDATE workflows SET finished = ?, last_order = ? WHERE id = ?", w.Finished, w.lastOrder, id); err != nil {
			return err
		}
	}
	return nil
}
