package store

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/thinklog/thinklog/store/internal/postgres"
	"github.com/thinklog/thinklog/store/internal/sessions"
)

// HTTPSessions holds a server's MCP sessions, or its viewer sign-ins. Each is a secret that stands for a short text until it expires.
// They are not part of the journal. Hosts on PostgreSQL share them; otherwise they are in this value's memory.
// The text is encrypted with its secret, which is not stored.
type HTTPSessions struct {
	kind    string
	life    time.Duration
	most    int
	table   sessions.Table
	journal *Journal
}

// HTTPSessions returns the sessions of one kind, such as browser sign-ins. Each lasts for life, and most is how many one owner can hold.
func (j *Journal) HTTPSessions(kind string, life time.Duration, most int) *HTTPSessions {
	s := &HTTPSessions{kind: kind, life: life, most: most, table: sessions.InMemory(), journal: j}
	if db, ok := j.db.(*postgres.Database); ok {
		s.table = sessions.InPostgres(db)
	}
	return s
}

func (s *HTTPSessions) hash(purpose, of string) [32]byte {
	return sha256.Sum256([]byte(s.kind + "\x00" + purpose + "\x00" + of))
}

func (s *HTTPSessions) cipher(secret string) cipher.AEAD {
	key := s.hash("key", secret)
	block, _ := aes.NewCipher(key[:])                // the key has a valid size
	sealer, _ := cipher.NewGCMWithRandomNonce(block) // and the block is AES
	return sealer
}

func (s *HTTPSessions) with(ctx context.Context, do func() error) error {
	if _, shared := s.journal.db.(*postgres.Database); shared {
		return s.journal.with(ctx, s.journal.readers, do)
	}
	return do()
}

// Issue returns a new secret for text. If the owner has too many, the one that would expire first ends.
func (s *HTTPSessions) Issue(ctx context.Context, owner, text string) (secret string, err error) {
	secret = rand.Text()
	session := sessions.Session{Sealed: s.cipher(secret).Seal(nil, nil, []byte(text), nil), Expires: time.Now().Add(s.life)}
	return secret, s.with(ctx, func() error { return s.table.Add(ctx, s.hash("id", secret), s.hash("owner", owner), session, s.most) })
}

// Find returns the text that a secret stands for. With renew, its life starts again.
func (s *HTTPSessions) Find(ctx context.Context, secret string, renew bool) (text string, found bool, err error) {
	err = s.with(ctx, func() error {
		id := s.hash("id", secret)
		session, err := s.table.Get(ctx, id)
		opened, openErr := s.cipher(secret).Open(nil, nil, session.Sealed, nil)
		left := time.Until(session.Expires)
		text, found = string(opened), cmp.Or(err, openErr) == nil && left > 0
		if found && renew && left < s.life-s.life/100 { // most uses then write nothing
			return s.table.Renew(ctx, id, time.Now().Add(s.life))
		}
		return err
	})
	return text, found, err
}

// End makes a secret stand for nothing.
func (s *HTTPSessions) End(ctx context.Context, secret string) error {
	return s.with(ctx, func() error { return s.table.Remove(ctx, s.hash("id", secret)) })
}
