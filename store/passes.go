package store

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/thinklog/thinklog/store/internal/passes"
	"github.com/thinklog/thinklog/store/internal/postgres"
)

// Passes issues secrets that each stand for a short text until they expire, such as a server's sign-ins.
// They are not part of the journal. Hosts on PostgreSQL share them; otherwise they are in this value's memory.
// The text is encrypted with its secret, which is not stored.
type Passes struct {
	kind    string
	life    time.Duration
	most    int
	table   passes.Table
	journal *Journal
}

// Passes returns a store for secrets of one kind, such as browser sign-ins. Each lasts for life, and most is how many one owner can hold.
func (j *Journal) Passes(kind string, life time.Duration, most int) *Passes {
	p := &Passes{kind: kind, life: life, most: most, table: passes.InMemory(), journal: j}
	if db, ok := j.db.(*postgres.Database); ok {
		p.table = passes.InPostgres(db)
	}
	return p
}

func (p *Passes) hash(purpose, of string) [32]byte {
	return sha256.Sum256([]byte(p.kind + "\x00" + purpose + "\x00" + of))
}

func (p *Passes) cipher(secret string) cipher.AEAD {
	key := p.hash("key", secret)
	block, _ := aes.NewCipher(key[:])                // the key has a valid size
	sealer, _ := cipher.NewGCMWithRandomNonce(block) // and the block is AES
	return sealer
}

func (p *Passes) with(ctx context.Context, do func() error) error {
	if _, shared := p.journal.db.(*postgres.Database); shared {
		return p.journal.with(ctx, p.journal.readers, do)
	}
	return do()
}

// Issue returns a new secret for text. If the owner has too many, the one that would expire first ends.
func (p *Passes) Issue(ctx context.Context, owner, text string) (secret string, err error) {
	secret = rand.Text()
	pass := passes.Pass{Sealed: p.cipher(secret).Seal(nil, nil, []byte(text), nil), Expires: time.Now().Add(p.life)}
	return secret, p.with(ctx, func() error { return p.table.Add(ctx, p.hash("id", secret), p.hash("owner", owner), pass, p.most) })
}

// Find returns the text that a secret stands for. With renew, its life starts again.
func (p *Passes) Find(ctx context.Context, secret string, renew bool) (text string, found bool, err error) {
	err = p.with(ctx, func() error {
		id := p.hash("id", secret)
		pass, err := p.table.Get(ctx, id)
		opened, openErr := p.cipher(secret).Open(nil, nil, pass.Sealed, nil)
		left := time.Until(pass.Expires)
		text, found = string(opened), cmp.Or(err, openErr) == nil && left > 0
		if found && renew && left < p.life-p.life/100 { // most uses then write nothing
			return p.table.Renew(ctx, id, time.Now().Add(p.life))
		}
		return err
	})
	return text, found, err
}

// End makes a secret stand for nothing.
func (p *Passes) End(ctx context.Context, secret string) error {
	return p.with(ctx, func() error { return p.table.Remove(ctx, p.hash("id", secret)) })
}
