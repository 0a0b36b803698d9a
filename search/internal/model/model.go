// Package model installs a sentence model as one file, and runs it from there.
package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/search/internal/encoder"
	"github.com/thinklog/thinklog/search/internal/mapped"
	"github.com/thinklog/thinklog/search/internal/tokenizer"
)

// maxPieces is the most pieces that a text is cut into. What does not fit is found by its words only.
const maxPieces = 128

// Model turns texts into unit vectors. It is safe for concurrent use.
type Model struct {
	// ID is the same for two models only if their vectors can be compared.
	ID string
	// Background holds the vectors of some ordinary texts. They show how close unrelated
	// texts are to a query, where a journal has too few entries to show that.
	Background [][]float32

	settings  settings
	tokenizer *tokenizer.Tokenizer
	encoder   *encoder.Encoder

	mu     sync.RWMutex // read-locked while the mapped file is read
	closed bool
}

// ErrClosed comes from a model that was replaced or removed meanwhile.
var ErrClosed = errors.New("the model is no longer in use")

func newModel(s settings, table, weights []byte) (m *Model, err error) {
	m = &Model{settings: s}
	if m.tokenizer, err = tokenizer.Open(table); err != nil {
		return nil, err
	}
	if m.encoder, err = encoder.Open(weights); err != nil {
		return nil, err
	}
	if m.tokenizer.Size() > m.encoder.Vocabulary() {
		return nil, fmt.Errorf("its tokenizer has %d tokens, but its weights only %d", m.tokenizer.Size(), m.encoder.Vocabulary())
	}
	if m.room() < 8 {
		return nil, errors.New("it reads too few tokens at a time")
	}
	return m, nil
}

func (m *Model) read(use func() error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.closed {
		return ErrClosed
	}
	return mapped.Guard(use)
}

// close waits for those who are reading the file.
func (m *Model) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
}

// room returns how many tokens a piece may have, besides the special ones.
func (m *Model) room() int {
	const pieceTokens = 250 // a longer piece costs more for each token, and blurs what it is about
	return min(pieceTokens, min(m.settings.MaxTokens, m.encoder.MaxTokens())-len(m.tokenizer.Wrap(nil)))
}

func (m *Model) tokens(text string, limit int) []int32 {
	if m.settings.Lowercase {
		text = strings.ToLower(text)
	}
	return m.tokenizer.Tokens(strings.TrimSpace(text), limit)
}

// Piece is as much of a text as the model reads at once, as token ids.
type Piece []int32

// Query returns the first piece of a question.
func (m *Model) Query(text string) (piece Piece, err error) {
	err = m.read(func() error {
		piece = m.tokenizer.Wrap(m.tokens(m.settings.QueryPrompt+text, m.room()))
		return nil
	})
	return piece, err
}

// Pieces cuts a document into one or more pieces of equal length.
func (m *Model) Pieces(text string) (pieces []Piece, err error) {
	err = m.read(func() error {
		prompt := m.tokens(m.settings.DocumentPrompt, m.room()/2)
		room := m.room() - len(prompt)
		ids := m.tokens(text, maxPieces*room)
		n := max((len(ids)+room-1)/room, 1)
		for i := range n {
			pieces = append(pieces, m.tokenizer.Wrap(slices.Concat(prompt, ids[i*len(ids)/n:(i+1)*len(ids)/n])))
		}
		return nil
	})
	return pieces, err
}

// Encode returns the vector of a piece. It runs on the calling goroutine.
func (m *Model) Encode(ctx context.Context, piece Piece) (vector []float32, err error) {
	err = m.read(func() (err error) {
		vector, err = m.encoder.Encode(ctx, piece)
		return err
	})
	return vector, err
}
