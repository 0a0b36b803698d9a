package trigger

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEach(t *testing.T) {
	var s Set[string]
	s.Add("first", "password", "://")
	s.Add("second", "pass", "aaa")
	// The bytes after "PassWord " differ from "://" only in the bit that the hash ignores.
	const text = "aaaaaa PassWord \x1a\x0f\x0f x://pass"
	var got []string
	s.Each(text, func(value string, start, end int) int {
		got = append(got, fmt.Sprint(value, " ", text[start:end], " ", start))
		return end - 1
	})
	want := []string{"first PassWord 7", "first :// 21", "second Pass 7", "second pass 24", "second aaa 0", "second aaa 3"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
