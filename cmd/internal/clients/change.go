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

// hooksChange without create only keeps the existing hooks up to date.
func hooksChange(env Env, t target, create bool) change {
	register := func(create bool) func([]byte) ([]byte, error) {
		return editor(parseJSON, func(d *jsonDocument) error { return registerHooks(d, t, env.GOOS, create) })
	}
	snippet, _ := register(true)(nil) // only the user's content can make it fail
	return change{
		label:   hooksLabel,
		path:    env.hooksFile(),
		add:     register(create),
		remove:  editor(parseJSON, func(d *jsonDocument) error { unregisterHooks(d, t.binary); return nil }),
		snippet: snippet,
	}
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
