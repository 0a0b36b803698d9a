package exchange

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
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
	// Received is the entries that came from other journals' files in a repository. Those are missing on some branches, which must not get them.
	Received set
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
}

// set is a set of entry numbers.
type set struct{ roaring.Bitmap }

func (s *set) add(seqs ...int64) {
	for _, seq := range seqs {
		s.Add(uint32(seq))
	}
}

func (s *set) has(seq int64) bool { return s.Contains(uint32(seq)) }

func (s *set) numbers() []int64 {
	seqs := make([]int64, 0, s.GetCardinality())
	for i := s.Iterator(); i.HasNext(); {
		seqs = append(seqs, int64(i.Next()))
	}
	return seqs
}

func (s *set) MarshalText() ([]byte, error) {
	if s.IsEmpty() {
		return nil, nil
	}
	s.RunOptimize()
	text, err := s.ToBase64()
	return []byte(text), err
}

func (s *set) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	if _, err := s.FromBase64(string(text)); err != nil {
		return err
	}
	return s.Validate()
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

// markAt returns what tells a log that has this entry from any other log, and from itself after a restore to before that.
func markAt(j *store.Reader, seq int64) (string, error) {
	found, err := j.Envelopes(store.Filter{Seqs: []int64{seq}})
	if len(found) == 0 {
		return "", err
	}
	sum := sha256.Sum256(fmt.Append(nil, found[0].UID, found[0].Appended.UnixMicro()))
	return fmt.Sprintf("%d-%x", seq, sum[:8]), nil
}

func currentMark(j *store.Reader) (string, error) {
	size, err := j.Size()
	if err != nil {
		return "", err
	}
	return markAt(j, size)
}

// checkMark returns mismatch unless the log goes on from the one that gave the mark.
func checkMark(j *store.Reader, mark string, mismatch error) error {
	var seq int64
	_, _ = fmt.Sscanf(mark, "%d-", &seq) // "" is the mark of an empty log, and any other text is of none
	now, err := markAt(j, seq)
	if err == nil && now != mark {
		return mismatch
	}
	return err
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
	r.importer.View = func(ctx context.Context, read func(*store.Reader) error) error {
		return advance(r.Importer.View(ctx, func(j *store.Reader) error { return guard(j, func() error { return read(j) }) }))
	}
	r.importer.Update = func(ctx context.Context, write func(*store.Tx) error) error {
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
