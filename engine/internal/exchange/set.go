package exchange

import (
	"github.com/RoaringBitmap/roaring/v2"
)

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
