package store

import (
	"context"
	"database/sql"
)

// deriveFormat2 works out what format 1 did not store: the digests of texts other than thoughts, and the stage that each workflow did last.
// An entry that does not decode is left for Verify to report, so that it does not lock the user out.
func deriveFormat2(ctx context.Context, tx *sql.Tx) error {
	// An import can give those texts to an entry outside any workflow.
	rows, err := tx.QueryContext(ctx, `SELECT envelope, salt, body, '', 0 FROM entries`+joinBodies+` WHERE workflow IS NOT NULL
		OR instr(body, '"request":') OR instr(body, '"questions":') OR instr(body, '"answer":') OR instr(body, '"issue":') ORDER BY seq`)
	if err != nil {
		return err
	}
	defer rows.Close()
	addDigest, err := tx.PrepareContext(ctx, "INSERT OR IGNORE INTO digests VALUES (?,?)")
	if err != nil {
		return err
	}
	defer addDigest.Close()
	workflows := map[ID]Workflow{}
	for rows.Next() {
		e, err := scanEntry(rows)
		if err != nil {
			continue
		}
		for _, digest := range e.digests() {
			if _, err := addDigest.Exec(digest, e.Seq); err != nil {
				return err
			}
		}
		if w := workflows[e.Workflow]; !e.Workflow.IsZero() {
			w.add(&e)
			workflows[e.Workflow] = w
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	for id, w := range workflows {
		if _, err := tx.ExecContext(ctx, "UPDATE workflows SET finished = ? WHERE id = ?", w.Finished, id); err != nil {
			return err
		}
	}
	return nil
}
