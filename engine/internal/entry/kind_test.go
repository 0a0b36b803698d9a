package entry

import (
	"testing"

	"github.com/thinklog/thinklog/engine/internal/record"
)

func TestEveryLinkThatAKindMayHaveIsExported(t *testing.T) {
	for _, kind := range kinds {
		for _, link := range kind.Links {
			if LinkField(new(record.Entry), link) == nil {
				t.Errorf("a %s may have a link of type %s, which has no JSONL field", kind.Name, link)
			}
		}
	}
}
