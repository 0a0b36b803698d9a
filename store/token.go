package store

import (
	"crypto/sha256"
	"time"
)

// Token grants access over HTTP. Only a hash of its secret is stored.
type Token struct {
	Name     string
	Projects []ID // nil for all
	ReadOnly bool
	Created  time.Time
}

const selectTokens = "SELECT name, projects, read_only, created FROM tokens"

func scanToken(row scanner) (t Token, err error) {
	var projects []byte
	err = row.Scan(&t.Name, &projects, &t.ReadOnly, micros{&t.Created})
	t.Projects = splitIDs(projects)
	return t, err
}

// Tokens returns all tokens by name.
func (r *Reader) Tokens() ([]Token, error) {
	return collect(r, scanToken, selectTokens+" ORDER BY name")
}

// Token returns the token with this secret. Its Name is "" if there is none.
func (r *Reader) Token(secret string) (Token, error) {
	hash := sha256.Sum256([]byte(secret))
	t, err := scanToken(r.row(selectTokens+" WHERE hash = ?", hash[:]))
	return t, optional(err)
}

// AddToken stores t, whose name must be new. The secret must be too random to guess.
func (tx *Tx) AddToken(t Token, secret string) error {
	projects := []byte{}
	for _, id := range t.Projects {
		projects = append(projects, id[:]...)
	}
	hash := sha256.Sum256([]byte(secret))
	return tx.exec("INSERT INTO tokens VALUES (?,?,?,?,?)", t.Name, hash[:], projects, t.ReadOnly, t.Created.UnixMicro())
}

// RemoveToken deletes the token of this name and reports whether there was one.
func (tx *Tx) RemoveToken(name string) (bool, error) {
	removed, err := collect(tx.Reader, scanValue[string], "DELETE FROM tokens WHERE name = ? RETURNING name", name)
	return len(removed) > 0, err
}
