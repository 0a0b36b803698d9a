package store

import (
	"context"
	"database/sql"
)

// deriveFormat2 works out what format 1 did not store: the rows of the new lookups, and the new columns of workflows.
// An entry that does not decode is left for Verify to report, so that it does not lock the user out.
func deriveFormat2(ctx context.Context, tx *sql.Tx) error {
	rows, err := tx.QueryContext(ctx, selectTexts+" ORDER BY seq")
	if err != nil {
		return err
	}
	defer rows.Close()
	// This list must stay as it is when lookups grows.
	added := []lookup{{"digests", "digest", (*Body).otherDigests}, {"files", "path", (*Body).fileKeys}, {"heads", "head", (*Body).headKeys}}
	inserts := make([]*sql.Stmt, len(added))
	for i, l := range added {
		if inserts[i], err = tx.PrepareContext(ctx, "INSERT OR IGNORE INTO "+l.table+" VALUES (?,?)"); err != nil {
			return err
		}
		defer inserts[i].Close()
	}
	workflows := map[ID]Workflow{}
	for rows.Next() {
		e, err := scanEntry(rows)
		if err != nil {
			continue
		}
		for i, l := range added {
			for _, key := range l.keys(&e.Body) {
				if _, err := inserts[i].Exec(key, e.Seq); err != nil {
					return err
				}
			}
		}
		if w := workflows[e.Workflow]; !e.Workflow.IsZero() {
			w.add(&e, orderAfter(&e, w.lastOrder))
			workflows[e.Workflow] = w
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	for id, w := range workflows {
		if _, err := tx.ExecContext(ctx, "UPDATE workflows SET finished = ?, last_order = ? WHERE id = ?", w.Finished, w.lastOrder, id); err != nil {
			return err
		}
	}
	return nil
}
