package distill

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/store"
)

// answer is what a model said, as far as it has the right shape.
type answer struct {
	thoughts, entries []item
	malformed         int // items
}

// item is a new thought, or what is said of one that exists.
type item struct {
	ID                        number
	Kind                      store.Role
	Text, Quote               string
	Cues, Files               []string
	From, Supersedes, Refutes []number
}

// number is that of an entry, written as 12, "12" or "#12".
type number int64

func (n *number) UnmarshalJSON(data []byte) error {
	parsed, err := strconv.ParseInt(strings.Trim(string(data), `"#`), 10, 64)
	*n = number(parsed)
	return err
}

// list is nil only if the answer lacks it. A null counts as an empty one.
type list []json.RawMessage

func (l *list) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	err := json.Unmarshal(data, &items)
	*l = append(list{}, items...)
	return err
}

// errNonsense never quotes the answer, which may hold text of the journal.
var errNonsense = errors.New("its answer is not the JSON object that was asked for: use a more capable model")

// maxStarts bounds the time that is spent on an answer full of braces.
const maxStarts = 500

// readAnswer takes the last of each list in output. Some commands print the prompt before it, and some models a draft.
// An empty object is an answer only as the last line, since it is common in other text.
func readAnswer(output string) (a answer, err error) {
	echo := strings.LastIndex(output, strings.TrimRight(closing[1:], "\n"))
	output = strings.TrimRight(output[max(echo, 0):], "` \t\r\n")
	if strings.TrimSpace(output[strings.LastIndexByte(output, '\n')+1:]) == "{}" {
		return a, nil
	}
	type lists struct{ Thoughts, Entries list }
	var found lists
	for tries := 0; tries < maxStarts && strings.Contains(output, "{"); tries++ {
		output = output[strings.IndexByte(output, '{'):]
		object, decoder := found, json.NewDecoder(strings.NewReader(output))
		if decoder.Decode(&object) != nil {
			output = output[1:]
			continue
		}
		found, output = object, output[decoder.InputOffset():]
	}
	if found.Thoughts == nil && found.Entries == nil {
		return a, errNonsense
	}
	a.thoughts = a.items(found.Thoughts, func(it item) bool { return it.Kind.Lasts() && strings.TrimSpace(it.Text) != "" })
	a.entries = a.items(found.Entries, func(it item) bool { return it.ID != 0 })
	if a.malformed > 0 && len(a.thoughts)+len(a.entries) == 0 {
		return a, errNonsense
	}
	return a, nil
}

// items returns those that decode, have a kind that exists, and are complete. It counts the others.
func (a *answer) items(all list, isComplete func(item) bool) (items []item) {
	for _, raw := range all {
		var it item
		err := json.Unmarshal(raw, &it)
		it.Kind = store.Role(strings.ToLower(strings.TrimSpace(string(it.Kind))))
		if err != nil || !slices.Contains(append(store.AllRoles(), ""), it.Kind) || !isComplete(it) {
			a.malformed++
			continue
		}
		items = append(items, it)
	}
	return items
}
