package exchange

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/thinklog/thinklog/store"
)

// state is what a journal knows of one target. It is a cache: without it, a sync reads the whole target again, and loses only Received.
// It holds entry numbers and no text.
type state struct {
	Mark      string // of this journal, which gives the numbers their meaning
	Selection selection
	// Chosen is the entries, up to the number Looked, that are selected to be sent.
	Looked int64
	Chosen set
	// OtherBranches is those of them that were not sent, because they did not belong to Checkout. Branches is where they were written.
	OtherBranches set
	Checkout      string
	Branches      []string
	// Received is the entries that came from other journals' files in a repository. They are never sent back:
	// such a file may be absent only because another branch is checked out.
	Received set
	// ErasedProjects is those whose names this journal has taken out of its files.
	ErasedProjects []store.ID
	// Holdings is what each file of a folder holds. A server has one, named "".
	Holdings map[string]*holding

	// OpenFile is the file that this journal wrote last, while OpenHead was checked out.
	OpenFile, OpenHead string
	Position           position // in a server's log

	saved []byte
}

// holding is the entries that a file or a server has with their text, and as blanks.
type holding struct {
	Stamp         string // of a file: changes when that does
	Texts, Blanks set
	Later         bool // it also has entries that only a later release can take
}

func (s *state) reset() {
	*s = state{Mark: s.Mark, Received: s.Received, Holdings: map[string]*holding{}, saved: s.saved}
}

// held returns all that the target has.
func (s *state) held() *holding {
	var texts, blanks []*roaring.Bitmap
	for _, h := range s.Holdings {
		texts, blanks = append(texts, &h.Texts.Bitmap), append(blanks, &h.Blanks.Bitmap)
	}
	return &holding{Texts: set{*roaring.FastOr(texts...)}, Blanks: set{*roaring.FastOr(blanks...)}}
}

var errRestored = errors.New("the journal was restored during this sync: run it again")

// loadState reads the state, and has each later transaction check that its numbers still mean the same entries.
func (r *run) loadState(ctx context.Context) error {
	r.state = new(state)
	saved, _ := os.ReadFile(filepath.Join(r.target.dir, stateFile)) // what cannot be read is worked out again
	usable := json.Unmarshal(saved, r.state) == nil && r.state.Holdings != nil
	err := r.Importer.View(ctx, func(j *store.Reader) error { return checkMark(j, r.state.Mark, errRestored) })
	if !usable || errors.Is(err, errRestored) {
		r.state, err = &state{Holdings: map[string]*holding{}}, nil
	}
	r.state.saved = saved

	var mark string
	guard := func(j *store.Reader, do func() error) (err error) {
		if err = checkMark(j, r.state.Mark, errRestored); err == nil {
			err = do()
		}
		if err == nil {
			mark, err = currentMark(j)
		}
		return err
	}
	advance := func(err error) error {
		if err == nil {
			r.state.Mark = mark
		}
		return err
	}
	r.guarded.View = func(ctx context.Context, read func(*store.Reader) error) error {
		return advance(r.Importer.View(ctx, func(j *store.Reader) error { return guard(j, func() error { return read(j) }) }))
	}
	r.guarded.Update = func(ctx context.Context, write func(*store.Tx) error) error {
		return advance(r.Importer.Update(ctx, func(tx *store.Tx) error { return guard(tx.Reader, func() error { return write(tx) }) }))
	}
	return err
}

func (r *run) saveState() error {
	encoded, err := json.Marshal(r.state)
	if err != nil || bytes.Equal(encoded, r.state.saved) {
		return err
	}
	return r.target.write(stateFile, encoded, false)
}
