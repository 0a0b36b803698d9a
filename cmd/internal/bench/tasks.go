package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/cmd/internal/eval"
)

// transcriptOf returns a conversation as Claude Code keeps it.
func transcriptOf(c eval.Conversation, project string) []byte {
	var lines bytes.Buffer
	for i, m := range c.Messages {
		_ = json.NewEncoder(&lines).Encode(driver.Args{ // strings and times always encode
			"type": m.Role, "uuid": fmt.Sprint(project, c.ID, "-", i), "sessionId": c.ID, "timestamp": c.Time.Add(time.Duration(i) * time.Minute),
			"message": driver.Args{"role": m.Role, "content": []driver.Args{{"type": "text", "text": m.Text}}},
		})
	}
	return lines.Bytes()
}

// importConversations gives each project all the conversations of the tasks, and has them embedded if there is a model.
func (b *bench) importConversations(h driver.Home, projects ...string) error {
	conversations, err := eval.ReadConversations(b.data)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp(b.scratch, "transcripts-")
	if err != nil {
		return err
	}
	for _, project := range projects {
		for i, c := range conversations {
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".jsonl")), transcriptOf(c, project), 0o600); err != nil {
				return err
			}
		}
		if _, err := h.Run("import", "--from", "claude-code", "--conclusions", "--project", project, folder); err != nil {
			return err
		}
	}
	_, err = b.installModel(h)
	return err
}

const tasksProject = "app"

func hookOnRequest(h driver.Home, request string) (string, error) {
	return hook(h, driver.Args{"prompt": request}, "prompt", "--project", tasksProject)
}

// tasks measures whether the prompt hook delivers what an earlier conversation has settled, and prints what it said.
func (b *bench) tasks() error {
	h := b.newHome()
	if err := b.importConversations(h, tasksProject); err != nil {
		return err
	}
	return b.askTasks(h)
}

func (b *bench) askTasks(h driver.Home) error {
	tasks, err := eval.ReadTasks(b.data)
	if err != nil {
		return err
	}
	var delivered, complete, withoutCause eval.Share
	characters := 0
	for _, t := range tasks {
		said, err := hookOnRequest(h, t.Text)
		if err != nil {
			return err
		}
		fmt.Printf("\n--- %s: %s\nPolicy: %s\n%s", t.ID, t.Text, t.Policy, said)
		characters += len([]rune(said))
		sources, err := sessionsNamed(h, said)
		if err != nil {
			return err
		}
		delivered.Add(slices.Contains(sources, t.Conversations[len(t.Conversations)-1]))
		if b.judge != "" {
			isComplete, err := b.isComplete(said, t.Policy)
			if err != nil {
				return err
			}
			complete.Add(isComplete)
			b.miss(!isComplete, "not complete", eval.Item{ID: t.ID}, "")
		}
		if said, err = b.saidWithout(h, t); err != nil {
			return err
		}
		withoutCause.Add(said != "")
		b.miss(said != "", "spoke without cause", eval.Item{ID: t.ID}, said)
	}
	fmt.Println()
	report("delivered", "%s, in %d characters on average", delivered, characters/len(tasks))
	if b.judge != "" {
		report("complete", "%s", complete)
	}
	report("speaks without cause", "%s", withoutCause)
	return b.ordinaryRequests(h)
}

func (b *bench) ordinaryRequests(h driver.Home) error {
	requests, err := eval.Requests()
	var spoke eval.Share
	for _, request := range requests {
		said, err := hookOnRequest(h, request.Text)
		if err != nil {
			return err
		}
		spoke.Add(said != "")
		b.miss(said != "", "the hook spoke in vain", request, said)
	}
	report("speaks on an ordinary request", "%s", spoke)
	return err
}

// sessionsNamed returns the sessions of the records in what a hook said.
func sessionsNamed(h driver.Home, said string) (sessions []string, err error) {
	for _, record := range reminded.FindAllString(said, -1) {
		out, err := h.Run("recall", strings.TrimPrefix(record, "- "), "--project", tasksProject, "--json")
		if err != nil {
			return nil, err
		}
		var hits []eval.Item
		if err := json.Unmarshal([]byte(out), &hits); err != nil {
			return nil, err
		}
		for _, hit := range hits {
			sessions = append(sessions, hit.Session)
		}
	}
	return sessions, nil
}

// saidWithout returns what the hook says to a task in a copy of the journal that lacks the task's conversations.
func (b *bench) saidWithout(h driver.Home, t eval.Task) (string, error) {
	without := b.newHome()
	defer os.RemoveAll(without.Dir)
	if err := os.CopyFS(without.Dir, os.DirFS(h.Dir)); err != nil {
		return "", err
	}
	for _, session := range t.Conversations {
		if _, err := without.Run("erase", "--session", session, "--yes"); err != nil {
			return "", err
		}
	}
	return hookOnRequest(without, t.Text)
}

const judgePrompt = `Does the text state every part of the policy, in any words, and give no overruled part as what holds now? Answer only yes or no.

<policy>
%s
</policy>

<text>
%s
</text>
`

func (b *bench) isComplete(said, policy string) (bool, error) {
	cmd := exec.Command("sh", "-c", b.judge)
	cmd.Stdin, cmd.Stderr = strings.NewReader(fmt.Sprintf(judgePrompt, policy, said)), os.Stderr
	answer, err := cmd.Output()
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(string(answer))), "yes"), err
}
