package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// stream measures the commands that read the whole journal.
func (b *bench) stream() error {
	for _, size := range b.sizes {
		h, err := b.loadJournal(size)
		if err != nil {
			return err
		}
		checkpoint, err := h.Run("checkpoint")
		if err != nil {
			return err
		}
		for _, command := range []string{"verify", "export --format jsonl", "export --format markdown", "export --format otlp-proto"} {
			c, err := measure(h.Command(strings.Fields(command)...))
			if err != nil {
				return err
			}
			report(fmt.Sprintf("%s, %s entries", command, strings.Fields(checkpoint)[1]), "%s", c)
		}
	}
	return nil
}

// transcript imports a Claude Code transcript of 1 GB: calls among tool results of up to 8 MB.
func (b *bench) transcript() error {
	l, err := b.newLoad(7)
	if err != nil {
		return err
	}
	f, err := os.Create(filepath.Join(b.scratch, "transcript.jsonl"))
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	w, calls := bufio.NewWriter(f), 0
	line := func(kind string, block driver.Args) int {
		encoded, _ := json.Marshal(driver.Args{ // strings always encode
			"type": kind, "sessionId": "long", "timestamp": "2026-01-02T03:04:05Z", "cwd": "/src/app", "message": driver.Args{"content": []driver.Args{block}},
		})
		n, _ := w.Write(append(encoded, '\n')) // Flush reports a failure
		return max(n, 1)
	}
	for size := 0; size < 1<<30; calls++ {
		id, output := fmt.Sprint("toolu_", calls), strings.Repeat(l.paragraph(), 50)
		if calls%1000 == 0 {
			output = strings.Repeat("a long file ", 8<<20/12)
		}
		size += line("assistant", driver.Args{"type": "tool_use", "id": id, "name": "mcp__tools__think", "input": driver.Args{"thought": l.thought()}})
		size += line("user", driver.Args{"type": "tool_result", "tool_use_id": id, "content": "ok"})
		size += line("user", driver.Args{"type": "tool_result", "tool_use_id": "other", "content": output})
	}
	if err := errors.Join(w.Flush(), f.Close()); err != nil {
		return err
	}
	var out driver.Log
	cmd := b.newHome().Command("import", "--from", "claude-code", f.Name())
	cmd.Stdout = &out
	c, err := measure(cmd)
	if err == nil && !strings.HasPrefix(out.String(), fmt.Sprintf("Imported %d entries", calls)) {
		return fmt.Errorf("the transcript has %d calls, but: %s", calls, out.String())
	}
	report(fmt.Sprintf("import of a 1 GB transcript with %d calls", calls), "%s", c)
	return errors.Join(err, os.Remove(f.Name()), b.importTurns(l))
}
