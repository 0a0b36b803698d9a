package entry

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// ending returns Standing.Ending for an entry that does not stand.
func (s *Snapshot) ending(e *store.Entry, st Standing) (string, error) {
	var parts []string
	add := func(how string, seq int64) error {
		by, err := s.Entry(seq)
		if err == nil && (by.Copied || !by.Erased && !e.Erased && by.Author != e.Author) {
			parts = append(parts, fmt.Sprintf("%s by %s on %s", how, cmp.Or(AuthorName(by.Author), "someone else"), by.Time().Format(time.DateOnly)))
		}
		return err
	}
	var err error
	switch st.Outcome {
	case record.Failed:
		err = add("reported as failed", st.OutcomeIn)
	case record.Retracted:
		err = add("retracted", st.OutcomeIn)
	}
	if err != nil || len(st.SupersededBy) == 0 {
		return strings.Join(parts, ""), err
	}
	// Whoever made the link has replaced it, and need not have written the replacement.
	replacedIn := st.SupersededBy[len(st.SupersededBy)-1]
	links, err := s.linksTo(e)
	for _, link := range links {
		if link.Type == store.LinkSupersedes && link.Target == e.Seq {
			replacedIn = link.Seq
		}
	}
	if err == nil {
		err = add("replaced", replacedIn)
	}
	return strings.Join(parts, ", and "), err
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
