package store

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"fmt"

	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// ID is the opaque identity of an entry (its uid), a project, a session or a workflow.
// The zero ID means none.
type ID [16]byte

// NewID returns a random ID.
func NewID() ID {
	var id ID
	rand.Read(id[:])
	return id
}

// IDOf returns the ID that s spells in hexadecimal, or else one derived from s.
// The empty string gives the zero ID.
func IDOf(s string) ID {
	var id ID
	if s == "" {
		return id
	}
	if b, err := hex.DecodeString(s); err == nil && len(b) == len(id) {
		return ID(b)
	}
	sum := sha256.Sum256([]byte(s))
	return ID(sum[:len(id)])
}

// IsZero reports whether id means none.
func (id ID) IsZero() bool { return id == ID{} }

// String returns id in hexadecimal, or "" for the zero ID.
func (id ID) String() string {
	if id.IsZero() {
		return ""
	}
	return hex.EncodeToString(id[:])
}

// Value stores the zero ID as NULL.
func (id ID) Value() (driver.Value, error) {
	if id.IsZero() {
		return nil, nil
	}
	return id[:], nil
}

// Scan reads what Value wrote.
func (id *ID) Scan(src any) error {
	b, _ := src.([]byte)
	switch {
	case src == nil:
		*id = ID{}
	case len(b) == len(id):
		*id = ID(b)
	default:
		return fmt.Errorf("%w: an id is not %d bytes long", sqlite.ErrDamaged, len(id))
	}
	return nil
}
