package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// A chat writes a transcript of Claude Code, in which each turn has 100 KB of tool output.
type chat struct {
	*load
	path, session, dir string
	parent             *string
}

func (b *bench) newChat(h driver.Home, l *load) *chat {
	session := rand.Text()
	return &chat{load: l, path: filepath.Join(b.scratch, session+".jsonl"), session: session, dir: h.Work}
}

func (c *chat) addTurns(n int) error {
	f, err := os.OpenFile(c.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	var turn bytes.Buffer
	line := func(kind string, block driver.Args) {
		id := rand.Text()
		_ = json.NewEncoder(&turn).Encode(driver.Args{ // strings always encode
			"type": kind, "uuid": id, "parentUuid": c.parent, "sessionId": c.session, "timestamp": time.Now(), "cwd": c.dir,
			"message": driver.Args{"content": []driver.Args{block}},
		})
		c.parent = &id
	}
	for i := 0; i < n && err == nil; i++ {
		line("user", driver.Args{"type": "text", "text": c.query()})
		for range 10 {
			id, output := rand.Text(), c.paragraph()
			line("assistant", driver.Args{"type": "tool_use", "id": id, "name": "Bash", "input": driver.Args{"command": "make"}})
			line("user", driver.Args{"type": "tool_result", "tool_use_id": id, "content": strings.Repeat(output, 10_000/len(output)+1)})
		}
		line("assistant", driver.Args{"type": "text", "text": c.thought()})
		_, err = turn.WriteTo(f)
	}
	return errors.Join(err, f.Close())
}

// timeTurnEnd times the hook at the end of a transcript of 100 MB, and then for each further turn.
func (b *bench) timeTurnEnd(h driver.Home, l *load) error {
	const turns, runs = 1000, 100
	c := b.newChat(h, l)
	defer os.Remove(c.path)
	var took timings
	for run := range 1 + runs {
		added := 1
		if run == 0 {
			added = turns
		}
		if err := c.addTurns(added); err != nil {
			return err
		}
		one, err := timeEach(1, func() error {
			_, err := hook(h, driver.Args{"session_id": c.session, "cwd": c.dir, "transcript_path": c.path}, "turn-end", "--client", "claude-code")
			return err
		})
		if err != nil {
			return err
		}
		took = append(took, one...)
	}
	exported, err := h.Run("export", "--format", "jsonl", "--session", c.session)
	if err == nil && strings.Count(exported, "\n") != turns+runs {
		return fmt.Errorf("turn-end recorded %d turns of %d", strings.Count(exported, "\n"), turns+runs)
	}
	report("hook turn-end, the first on 100 MB", "%.0f ms", took[:1].at(50))
	report("hook turn-end, one more turn", "%s", took[1:])
	return err
}

// importTurns imports the turns of transcripts of 100 MB and of 1 GB.
func (b *bench) importTurns(l *load) error {
	for _, turns := range []int{1000, 10_000} {
		h := b.newHome()
		c := b.newChat(h, l)
		if err := c.addTurns(turns); err != nil {
			return err
		}
		took, err := measure(h.Command("import", "--from", "claude-code", "--conclusions", c.path))
		if err := errors.Join(err, os.Remove(c.path)); err != nil {
			return err
		}
		report(fmt.Sprintf("import of %d turns from %d MB", turns, turns/10), "%s", took)
	}
	return nil
}
