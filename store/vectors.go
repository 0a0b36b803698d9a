package store

import (
	"context"
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/postgres"
)

// Vector is what a model makes of an entry whose text has this Digest.
type Vector struct {
	Seq, Digest int64
	Data        []byte
}

// ShareVectors fills in the Data of vectors that are in the order of the log, so that all hosts on PostgreSQL embed a text only once.
// It first takes what other hosts have stored. If any is left, it calls embed, which must set the missing Data, and stores the result.
// One host at a time does so. In SQLite there is one host, so it only calls embed.
func (j *Journal) ShareVectors(ctx context.Context, model string, vectors []Vector, embed func() error) error {
	if _, shared := j.db.(*postgres.Database); !shared || len(vectors) == 0 {
		return embed()
	}
	if missing, err := j.fillVectors(ctx, model, vectors); len(missing) == 0 {
		return err
	}
	return j.db.Explain(j.db.Exclusively(ctx, "embed "+model, func() error {
		missing, err := j.fillVectors(ctx, model, vectors) // the host before may have made them
		if len(missing) == 0 {
			return err
		}
		if err := embed(); err != nil {
			return err
		}
		return j.Update(ctx, func(tx *Tx) (err error) {
			for i := 0; i < len(missing) && err == nil; i++ {
				err = tx.c.Exec(`INSERT INTO vectors SELECT seq, ?2, ?3, ?4 FROM entries WHERE seq = ?1 AND NOT erased
					ON CONFLICT (seq, model) DO UPDATE SET (digest, data) = (?3, ?4)`, missing[i].Seq, model, missing[i].Digest, missing[i].Data)
			}
			return err
		})
	}))
}

// fillVectors returns those that still have no Data.
func (j *Journal) fillVectors(ctx context.Context, model string, vectors []Vector) (missing []*Vector, err error) {
	err = j.View(ctx, func(r *Reader) error {
		return r.c.Each("SELECT seq, digest, data FROM vectors WHERE seq BETWEEN ? AND ? AND model = ?",
			[]any{vectors[0].Seq, vectors[len(vectors)-1].Seq, model}, func(row conn.Row) error {
				var stored Vector
				err := row.Scan(&stored.Seq, &stored.Digest, &stored.Data)
				if i := slices.IndexFunc(vectors, func(v Vector) bool { return v.Seq == stored.Seq && v.Digest == stored.Digest }); i >= 0 {
					vectors[i] = stored
				}
				return err
			})
	})
	for i := 0; i < len(vectors) && err == nil; i++ {
		if vectors[i].Data == nil {
			missing = append(missing, &vectors[i])
		}
	}
	return missing, err
}
