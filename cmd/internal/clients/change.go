package clients

import (
	"bytes"
	"os"
)

// A change is what setup does to one file, in both directions.
type change struct {
	label, path string
	// add and remove map the file's content to its new content.
	add, remove func([]byte) ([]byte, error)
	// snippet is a file that holds our part and nothing else.
	snippet []byte
	// ownFile is set if the file exists only for thinklog, so that a removal which leaves it empty deletes it.
	ownFile bool
	// aside keeps the snippet out of what --print writes to Out, which is then still the entry alone.
	aside bool
	// notice is told to the user when the file was changed by setup.
	notice string
}

func entryChange(c client, path string, t target) change {
	parse := func(data []byte) (document, error) { return parseDocument(path, data) }
	ch := change{
		label:  c.name,
		path:   path,
		add:    editor(parse, func(d document) error { return c.register(d, t) }),
		remove: editor(parse, c.unregister),
	}
	var skeleton []byte
	if c.openCode {
		if d, err := readDocument(path); err == nil && len(c.entryPath(d)) > 2 {
			skeleton = []byte("{\n  \"mcp\": {\n    \"servers\": {}\n  }\n}\n")
		}
	}
	ch.snippet, _ = ch.add(skeleton) // only the user's content can make it fail
	return ch
}

// and returns one change that does both to their common file, so that its backup is from before either.
func (c change) and(next change) change {
	chain := func(first, second func([]byte) ([]byte, error)) func([]byte) ([]byte, error) {
		return func(data []byte) ([]byte, error) {
			data, err := first(data)
			if err != nil {
				return nil, err
			}
			return second(data)
		}
	}
	c.label, c.add, c.remove = c.label+" with hooks", chain(c.add, next.add), chain(c.remove, next.remove)
	c.snippet, _ = next.add(c.snippet) // only the user's content can make it fail
	return c
}

// editor turns an edit of a document into one of a file. An edit that changes
// nothing gives back the same bytes, even those of an empty file.
func editor[D document](parse func([]byte) (D, error), edit func(D) error) func([]byte) ([]byte, error) {
	return func(data []byte) ([]byte, error) {
		d, err := parse(data)
		if err != nil {
			return nil, err
		}
		before, err := d.bytes()
		if err != nil {
			return nil, err
		}
		if err := edit(d); err != nil {
			return nil, err
		}
		after, err := d.bytes()
		if err == nil && bytes.Equal(before, after) {
			return data, nil
		}
		return after, err
	}
}

// undo is remove, made exact where the backup allows. The file alone cannot
// tell whether, say, an empty list of servers was there before setup.
func (c change) undo(data []byte) ([]byte, error) {
	removed, err := c.remove(data)
	if err != nil || bytes.Equal(removed, data) {
		return removed, err
	}
	if backup, err := os.ReadFile(c.path + backupSuffix); err == nil && c.isOriginal(backup, removed) {
		return backup, nil
	}
	return removed, nil
}

// isOriginal reports whether backup has nothing of ours and would be equal to
// removed after setup and removal, so that restoring it loses no later edit.
func (c change) isOriginal(backup, removed []byte) bool {
	if clean, err := c.remove(backup); err != nil || !bytes.Equal(clean, backup) {
		return false
	}
	added, err := c.add(backup)
	if err != nil {
		return false
	}
	again, err := c.remove(added)
	return err == nil && bytes.Equal(again, removed)
}
