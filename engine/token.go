package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// Token describes access over HTTP. Its secret cannot be read back.
type Token struct {
	Name     string    `json:"name"`               // recorded as the author of what it writes
	Projects []string  `json:"projects,omitempty"` // none for all
	ReadOnly bool      `json:"read_only"`
	Created  time.Time `json:"time"`
}

// AddToken returns the secret of a new token. Projects that do not exist yet are created.
func (e *Engine) AddToken(ctx context.Context, t Token) (secret string, err error) {
	in := input.New(e.redactor())
	in.Name("the token's name", &t.Name)
	if t.Name == "" {
		in.Fail("a token needs a name, such as ci")
	}
	for i := range t.Projects {
		in.Project(&t.Projects[i])
		if t.Projects[i] == "" {
			in.Fail("a token's project cannot be blank: name one, or give none for all projects")
		}
	}
	if in.Err() != nil {
		return "", in.Err()
	}
	secret = "thinklog_" + rand.Text()
	return secret, e.update(ctx, func(tx *store.Tx) error {
		tokens, err := tx.Tokens()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(tokens, func(old store.Token) bool { return old.Name == t.Name }) {
			return problem.Denied("there is a token named %q already: revoke it first, or choose another name", plain.Line(t.Name, input.MaxName))
		}
		stored := store.Token{Name: t.Name, ReadOnly: t.ReadOnly, Created: e.config.Now()}
		for _, value := range t.Projects {
			p, err := project.Ensure(tx, e.host().Locate(value))
			if err != nil {
				return err
			}
			if !slices.Contains(stored.Projects, p.ID) {
				stored.Projects = append(stored.Projects, p.ID)
			}
		}
		return tx.AddToken(stored, secret)
	})
}

// Tokens returns all tokens by name.
func (e *Engine) Tokens(ctx context.Context) ([]Token, error) {
	tokens := []Token{}
	err := e.journal.View(ctx, func(r *store.Reader) error {
		stored, err := r.Tokens()
		for _, s := range stored {
			t := Token{Name: s.Name, ReadOnly: s.ReadOnly, Created: s.Created}
			for _, id := range s.Projects {
				p, err := r.Project(id)
				if err != nil {
					return err
				}
				t.Projects = append(t.Projects, cmp.Or(p.Name, "(erased)"))
			}
			tokens = append(tokens, t)
		}
		return err
	})
	return tokens, err
}

// RevokeToken ends a token's access in every server from its next request on. It waits for a restore, which could otherwise undo it.
func (e *Engine) RevokeToken(ctx context.Context, name string) error {
	revoke := func(tx *store.Tx) error {
		removed, err := tx.RemoveToken(name)
		if err == nil && !removed {
			err = problem.NotFound("there is no token named %q: `thinklog token list` shows them", plain.Line(name, input.MaxName))
		}
		return err
	}
	return e.journal.WithEraseLock(ctx, func() error { return e.update(ctx, revoke) })
}

// Authenticate returns the Author and Access that a secret gives now, or ErrDenied.
func (e *Engine) Authenticate(ctx context.Context, secret string) (c Caller, err error) {
	err = e.journal.View(ctx, func(r *store.Reader) error {
		t, err := r.Token(secret)
		if err == nil && t.Name == "" {
			return problem.Denied("the token is not known, or was revoked")
		}
		c = Caller{Author: t.Name, Access: Access{Projects: t.Projects, ReadOnly: t.ReadOnly, OwnTurns: true}}
		return err
	})
	return c, err
}

// HTTPSessions returns the sign-ins or sessions of one kind, which all hosts of a database share.
// With SQLite they are in the returned value's memory, so call it once for each kind.
func (e *Engine) HTTPSessions(kind string, life time.Duration, most int) *store.HTTPSessions {
	return e.journal.HTTPSessions(kind, life, most)
}
