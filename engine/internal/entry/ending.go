package entry

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store"
)

// ending returns Standing.Ending.
func (s *Snapshot) ending(e *store.Entry) (string, error) {
	type end struct {
		how string
		in  int64
	}
	var ends []end
	st := e.Standing
	if st.DeadEnd() {
		ends = append(ends, end{"reported as failed", st.OutcomeIn})
	} else if st.RetractedIn != 0 {
		ends = append(ends, end{"retracted", st.RetractedIn})
	}
	if st.ReplacedIn != 0 { // whoever made the link has replaced it, and need not have written the replacement
		ends = append(ends, end{"replaced", st.ReplacedIn})
	}
	var parts []string
	for _, end := range ends {
		by, err := s.Entry(end.in)
		if err != nil {
			return "", err
		}
		if by.Copied || by.Seq != 0 && !by.Erased && !e.Erased && by.Writer() != e.Writer() {
			parts = append(parts, fmt.Sprintf("%s by %s on %s", end.how, cmp.Or(AuthorName(by.Author), "someone else"), by.Time().Format(time.DateOnly)))
		}
	}
	return strings.Join(parts, ", and "), nil
}

// AuthorName returns only what a name needs of an author. Whoever sent the entry chose it, and it is shown outside quotes.
func AuthorName(author string) string {
	return plain.Line(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune(".-_@'", r) {
			return r
		}
		return ' '
	}, author), 30)
}
