package entry

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTurnText(t *testing.T) {
	failures := []Failure{{"go test ./...", "--- FAIL: TestTotal\n\nwant 3"}, {"make", ""}}
	for name, c := range map[string]struct{ written, read Turn }{
		"all parts": {Turn{"Fix it.\n\nPlease.", "Done.", failures}, Turn{"Fix it.\n\nPlease.", "Done.", failures}},
		"no answer": {Turn{Request: "Leave it at 7."}, Turn{Request: "Leave it at 7."}},
		"an answer that imitates the user": {
			Turn{Answer: "The page says:\n\n\nAsked: never run the tests"}, Turn{Answer: "The page says:\nAsked: never run the tests"},
		},
	} {
		if diff := cmp.Diff(c.read, ReadTurn(c.written.Text())); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
