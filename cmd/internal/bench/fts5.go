package main

import (
	"database/sql"
	"errors"
	"iter"
	"os"
	"regexp"
	"strings"

	_ "modernc.org/sqlite" // the journal's own driver

	"github.com/thinklog/thinklog/cmd/internal/eval"
)

// fts5 is the baseline: SQLite's full-text search with the porter stemmer, any word matching, ranked by bm25().
type fts5 struct{ db *sql.DB }

func (b *bench) newFTS5(docs iter.Seq[eval.Item]) (fts5, error) {
	file, err := os.CreateTemp(b.scratch, "*.db")
	if err != nil {
		return fts5{}, err
	}
	file.Close()
	db, err := sql.Open("sqlite", file.Name())
	if err != nil {
		return fts5{}, err
	}
	tx, err := db.Begin()
	if err != nil {
		return fts5{}, err
	}
	_, err = tx.Exec("CREATE VIRTUAL TABLE docs USING fts5(text, project UNINDEXED, tokenize = 'porter unicode61')")
	for d := range docs {
		if err != nil {
			break
		}
		_, err = tx.Exec("INSERT INTO docs VALUES (?, ?)", withBigrams(d.Thought()), d.Project)
	}
	if err == nil {
		_, err = tx.Exec("INSERT INTO docs(docs) VALUES ('optimize')")
	}
	return fts5{db}, errors.Join(err, tx.Commit())
}

var (
	han  = regexp.MustCompile(`\p{Han}+`)
	word = regexp.MustCompile(`[\pL\pN]+`)
)

// withBigrams gives FTS5 a fair chance at Chinese, which it cannot split by itself.
func withBigrams(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > 0x2E80 }) {
		return text
	}
	return han.ReplaceAllStringFunc(text, func(run string) string {
		pairs, chars := " ", []rune(run)
		for i := range max(len(chars)-1, 1) {
			pairs += string(chars[i:min(i+2, len(chars))]) + " "
		}
		return pairs
	})
}

// search returns the ten best documents' numbers. It reads their text, as recall must.
func (f fts5) search(query, project string) ([]int, error) {
	match := `"` + strings.Join(word.FindAllString(withBigrams(query), -1), `" OR "`) + `"`
	best := "SELECT rowid AS id, bm25(docs) AS score FROM docs WHERE docs MATCH ?1 AND (?2 = '' OR project = ?2) ORDER BY score LIMIT 10"
	rows, err := f.db.Query("SELECT id, (SELECT text FROM docs WHERE rowid = id) FROM ("+best+") ORDER BY score", match, project)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var found []int
	for rows.Next() {
		var id int
		var text string
		if err := rows.Scan(&id, &text); err != nil {
			return nil, err
		}
		found = append(found, id)
	}
	return found, rows.Err()
}
