// Package eval has the labelled journals, and scores the answers that recall gives to their questions.
// The benchmark prints those scores, and a test keeps them from falling.
package eval

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// Item is a document or a query of a data set.
type Item struct {
	ID      string `json:"_id"`
	Title   string `json:"title"`
	Text    string `json:"text"`
	Project string `json:"project"`
	Session string `json:"session"`
	Time    string `json:"time"`

	// Only a question about a journal has these. The lists hold the ids of thoughts.
	Kind    string   `json:"kind"`
	Answers []string `json:"answers"`
	Stale   []string `json:"stale"`
}

// Thought returns the text under which a document is stored.
func (d Item) Thought() string {
	if d.Title == "" {
		return d.Text
	}
	return "## " + d.Title + "\n\n" + d.Text
}

// ReadLines reads a file that has one JSON value on each line.
func ReadLines[T any](folder fs.FS, file string) ([]T, error) {
	f, err := folder.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	items, err := decodeLines[T](f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return items, nil
}

func decodeLines[T any](r io.Reader) ([]T, error) {
	var items []T
	for dec := json.NewDecoder(r); ; {
		var d T
		if err := dec.Decode(&d); errors.Is(err, io.EOF) {
			return items, nil
		} else if err != nil {
			return nil, err
		}
		items = append(items, d)
	}
}

// WriteLines writes documents as a file to import. In a new journal, the nth document becomes entry n.
func WriteLines(to io.Writer, docs iter.Seq[Item]) error {
	w := bufio.NewWriter(to)
	enc := json.NewEncoder(w)
	for d := range docs {
		if err := enc.Encode(driver.Args{"thought": d.Thought(), "project": d.Project, "session": d.Session, "time": d.Time}); err != nil {
			return err
		}
	}
	return w.Flush()
}
