package transcripts

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the journal's own driver

	"github.com/thinklog/thinklog/store/lazy"
)

// openCodeFormat reads one conversation of OpenCode's database. A record is a message with its parts.
// A subagent has a session of its own, whose messages are read among its parent's.
type openCodeFormat struct{ *conversation }

func newOpenCodeFormat(c *conversation, _ File) format { return &openCodeFormat{c} }

// openCodeFolders returns the database itself.
func openCodeFolders(userHome string, getenv func(string) string) []string {
	name := cmp.Or(getenv("OPENCODE_DB"), "opencode.db")
	if filepath.IsAbs(name) {
		return []string{name}
	}
	return []string{filepath.Join(cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(userHome, ".local", "share")), "opencode", name)}
}

// openReadOnly opens a database that OpenCode may be writing to.
func openReadOnly(path string) (*sql.DB, error) {
	if _, err := os.Stat(path); err != nil { // SQLite would not say why
		return nil, err
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(2000)"}
	return sql.Open("sqlite", uri.String())
}

// OpenCodeSessions returns the conversations in a database, oldest first. Each gets an equal share of its size.
func OpenCodeSessions(f File) ([]File, error) {
	const query = `SELECT coalesce(group_concat(id, ' ' ORDER BY time_created, id), '') FROM session WHERE parent_id IS NULL`
	list, err := askOpenCode(context.Background(), f.Path, query)
	if err != nil {
		return nil, fmt.Errorf("read %s as a database of OpenCode: %w: name its opencode.db", f.Path, err)
	}
	var files []File
	sessions := strings.Fields(list)
	for _, session := range sessions {
		files = append(files, File{Path: f.Path, Size: f.Size / int64(len(sessions)), Session: session})
	}
	return files, nil
}

// SessionChanges has, for each database, when OpenCode last changed each session, in milliseconds. It asks a database only once.
type SessionChanges map[string]map[string]int64

// Last returns when f's session was last changed. For one that is gone or cannot be read, that is long ago.
func (c SessionChanges) Last(ctx context.Context, f File) time.Time {
	if c[f.Path] == nil {
		times := map[string]int64{}
		list, _ := askOpenCode(ctx, f.Path, `SELECT json_group_object(id, time_updated) FROM session`)
		_ = json.Unmarshal([]byte(list), &times) // after an error there are none
		c[f.Path] = times
	}
	return time.UnixMilli(c[f.Path][f.Session])
}

// askOpenCode returns the one value that a query gives.
func askOpenCode(ctx context.Context, path, query string) (value string, err error) {
	db, err := openReadOnly(path)
	if err != nil {
		return "", err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, query).Scan(&value)
	return value, err
}

const (
	// openCodeMessages leaves out what changes in a user's message after it was sent, so that a reading can resume at one.
	// OpenCode keeps what the user has undone until the next request, so a last row names the message from which that starts.
	openCodeMessages = `
		WITH RECURSIVE family(id, directory, revert, is_subagent) AS (
			SELECT id, directory, revert, parent_id IS NOT NULL FROM session WHERE id = ?1
			UNION SELECT s.id, s.directory, NULL, TRUE FROM session s JOIN family ON s.parent_id = family.id
		)
		SELECT m.id, m.time_created, json_object(
			'created', m.time_created, 'completed', m.data -> '$.time.completed', 'role', m.data ->> 'role',
			'isSummary', json_type(m.data, '$.summary') IS 'true', 'dir', directory, 'ofSubagent', is_subagent)
		FROM family JOIN message m ON m.session_id = family.id
		WHERE m.time_created >= ?2 AND json_valid(m.data)
		UNION ALL
		SELECT '', 1 << 62, json_object('created', m.time_created, 'role', 'undo', 'dir', directory)
		FROM family JOIN message m ON m.id = revert ->> 'messageID'
		ORDER BY 2, 1`
	openCodeParts = `SELECT coalesce(group_concat(data, ',' ORDER BY id), '') FROM part WHERE message_id = ?`
)

// records takes a message's time as its offset.
func (f *openCodeFormat) records(ctx context.Context, file File, offset int64) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		err := readOpenCode(ctx, file, offset, func(r record) bool { return yield(r, nil) })
		if err != nil {
			yield(record{}, err)
		}
	}
}

func readOpenCode(ctx context.Context, f File, since int64, yield func(record) bool) error {
	db, err := openReadOnly(f.Path)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it only reads
	rows, err := tx.QueryContext(ctx, openCodeMessages, f.Session, since)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var r record
		var id, message, parts string
		if err := rows.Scan(&id, &r.offset, &message); err != nil {
			return err
		}
		if err := tx.QueryRow(openCodeParts, id).Scan(&parts); err != nil {
			return err
		}
		r.line = fmt.Appendf(nil, `{"message":%s,"parts":[%s]}`, message, parts)
		if !yield(r) {
			return nil
		}
	}
	return rows.Err()
}

type openCodeRecord struct {
	Message struct {
		Created, Completed    timestamp
		Role, Dir             string
		IsSummary, OfSubagent int
	}
	Parts []openCodePart
}

type openCodePart struct {
	Type, Text, Tool   string
	Synthetic, Ignored flag
	State              struct {
		Status, Output, Error string
		Input                 json.RawMessage
		Metadata              struct {
			Exit    int
			Output  string // of a command, without what hooks have added
			Answers [][]string
		}
	}
}

func (f *openCodeFormat) wants([]byte) bool { return true }

func (f *openCodeFormat) decode(line []byte, _ int) error {
	var r openCodeRecord
	if err := unmarshal(line, &r); err != nil {
		return err
	}
	m := &r.Message
	// A fork gives the messages new ids, and keeps their times.
	id := fmt.Sprintf("%d:%x", m.Created.at.UnixMilli(), digestOf(m.Dir))
	if m.Role == "undo" {
		f.withdraw(id)
		return nil
	}
	f.place.advance(m.Created)
	f.place.advance(m.Completed)
	var texts []string
	for _, p := range r.Parts {
		if p.Type == "text" && !p.Synthetic && !p.Ignored {
			texts = append(texts, p.Text)
		}
	}
	words := strings.Join(texts, "\n\n")
	switch {
	case m.OfSubagent != 0:
		f.asSubagent(func() { f.work(id, r.Parts) })
	case m.Role == "user" && words == "":
		f.prod(id)
	case m.Role == "user":
		f.place.Dir = m.Dir
		f.ask(id, unquoted(words))
	case m.IsSummary != 0:
		f.summary(id, words)
	default:
		f.say(id, words)
		f.work(id, r.Parts)
	}
	return nil
}

var quotedByRun = lazy.Regexp(`^"((?:[^"]|\\")*)"$`)

// unquoted takes off the quotes that `opencode run` puts around its argument.
func unquoted(request string) string {
	quoted := quotedByRun().FindStringSubmatch(request)
	if quoted == nil {
		return request
	}
	return strings.ReplaceAll(quoted[1], `\"`, `"`)
}

// work reports the reasoning and the finished tool calls of a message.
func (f *openCodeFormat) work(messageID string, parts []openCodePart) {
	for i, p := range parts {
		id, s := fmt.Sprint(messageID, ":", i), &p.State
		if p.Type == "reasoning" {
			f.reason(id, p.Text)
		}
		if p.Type != "tool" {
			continue
		}
		thinking, _ := thinkingTool("mcp_" + p.Tool)
		f.call(id, cmp.Or(thinking, p.Tool), s.Input)
		if s.Status != "completed" {
			_, words, _ := strings.Cut(s.Error, "with the following feedback: ")
			f.refuse(id, words)
			continue
		}
		var answers []string
		for _, chosen := range s.Metadata.Answers {
			answers = append(answers, strings.Join(chosen, ", "))
		}
		f.result(id, jsonText(cmp.Or(s.Metadata.Output, strings.Join(answers, "\n"), s.Output)), s.Metadata.Exit != 0)
	}
}
