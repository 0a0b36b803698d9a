package store

import (
	"crypto/sha256"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// Token grants access over HTTP. Only a hash of its secret is stored.
type Token struct {
	Name     string
	Projects []ID // nil for all
	ReadOnly bool
	Created  time.Time
}

const selectTokens = "SELECT name, projects, read_only, created FROM tokens"

func scanToken(row conn.Row) (t Token, err error) {
	var projects []byte
	err = row.Scan(&t.Name, &projects, &t.ReadOnly, micros{&t.Created})
	for ; len(projects) >= len(ID{}); projects = projects[len(ID{}):] {
		t.Projects = append(t.Projects, ID(projects))
	}
	return t, err
}

// Tokens returns all tokens by name.
func (r *Reader) Tokens() ([]Token, error) {
	return conn.Collect(r.c, scanToken, selectTokens+" ORDER BY name")
}

// Token returns the token with this secret. Its Name is "" if there is none.
func (r *Reader) Token(secret string) (Token, error) {
	hash := sha256.Sum256([]byte(secret))
	t, err := scanToken(r.c.Row(selectTokens+" WHERE hash = ?", hash[:]))
	return t, conn.Optional(err)
}

// AddToken stores t, whose name must be new. The secret must be too random to guess.
func (tx *Tx) AddToken(t Token, secret string) error {
	hash := sha256.Sum256([]byte(secret))
	return tx.c.Exec("INSERT INTO tokens VALUES (?,?,?,?,?)", t.Name, hash[:], joinIDs(t.Projects), t.ReadOnly, t.Created.UnixMicro())
}

func joinIDs(ids []ID) []byte {
	joined := []byte{}
	for _, id := range ids {
		joined = append(joined, id[:]...)
	}
	return joined
}

// RemoveToken revokes the token of this name for good, and reports whether there was one.
func (tx *Tx) RemoveToken(name string) (bool, error) {
	removed, err := conn.Collect(tx.c, conn.Value[string], "DELETE FROM tokens WHERE name = ? RETURNING name", name)
	return len(removed) > 0, err
}
