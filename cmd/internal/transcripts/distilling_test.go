package transcripts

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/engine"
)

// conversationsThatAsk returns a conversation of each client that starts with this request, and has a thought and an answer.
func conversationsThatAsk(t *testing.T, request string) map[Source]File {
	quoted := strconv.Quote(request)
	sample := func(name, first string) string {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		must(t, err)
		return strings.ReplaceAll(string(content), first, quoted[1:len(quoted)-1])
	}
	const first, thought = "Should refunds go back to the card or become store credit?", `{"thought":"t"}`
	database := filepath.Join(t.TempDir(), "opencode.db")
	db, err := sql.Open("sqlite", database)
	must(t, err)
	defer db.Close()
	_, err = db.Exec("PRAGMA synchronous = OFF;" + sample("opencode.sql", first))
	must(t, err)
	sessions, err := OpenCodeSessions(File{Path: database})
	must(t, err)
	file := func(content string) File { return writeTranscript(t, "chat.jsonl", content) }
	return map[Source]File{
		ClaudeCode: file(claudeSays("user", quoted) + thinkLine("c") + claudeSays("assistant", `[{"type":"thinking","thinking":"hm"},{"type":"text","text":"done"}]`)),
		Codex:      file(codexSays("user", "<environment_context>x</environment_context>") + codexSays("user", request) + functionCall("c", "think", thought) + codexSays("assistant", "done")),
		Gemini:     file(geminiSays("q", "user", quoted) + geminiSays("a", "gemini", `"done"`, `,"toolCalls":[{"id":"c","name":"think","args":`+thought+`}]`)),
		Copilot:    file(sample("copilot.jsonl", first)),
		OpenCode:   sessions[0],
		Cursor: file(fmt.Sprintf(`{"role":"user","message":{"content":[{"type":"text","text":%q}]}}`+"\n", "<user_query>\n"+request+"\n</user_query>") +
			`{"role":"assistant","message":{"content":[` + toolUse("", "think", thought) + "]}}\n"),
	}
}

func TestCallForDistillingYieldsNothing(t *testing.T) {
	t.Parallel()
	for request, isDistilling := range map[string]bool{
		engine.DistillMark + " Read this":                               true,
		"Answer in JSON\n\n<stdin>\n" + engine.DistillMark + " Read it": true,
		"What does " + engine.DistillMark + " mean?":                    false,
		strings.Repeat("A long log\n", 100) + engine.DistillMark:        false,
	} {
		for source, f := range conversationsThatAsk(t, request) {
			for _, extras := range []Extras{{}, {Reasoning: true, Conclusions: true}} {
				calls := 0
				stats, err := Read(t.Context(), source, f, extras, nil, func(Call) error {
					calls++
					return nil
				})
				must(t, err)
				if (calls == 0) != isDistilling || stats.IsDistilling != isDistilling || stats.NoRequest {
					t.Errorf("%s, %.30q, %+v: %d calls, %+v", source, request, extras, calls, stats)
				}
			}
		}
	}
}

func TestUnansweredCallForDistillingYieldsNothing(t *testing.T) {
	t.Parallel()
	wantTurns(t, Gemini, writeTranscript(t, "chat.jsonl", geminiSays("q", "user", strconv.Quote(engine.DistillMark))))
}

func TestPromptForDistillingThatIsPastedLaterIsKept(t *testing.T) {
	t.Parallel()
	f := writeTranscript(t, "chat.jsonl", geminiExchange("a")+geminiExchange(engine.DistillMark)+geminiExchange("b"))
	wantTurns(t, Gemini, f, "a => done a", engine.DistillMark+" => done "+engine.DistillMark, "b => done b")
}
