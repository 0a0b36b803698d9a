package eval

import (
	"os"
	"time"
)

// Task is a request that only earlier conversations can settle. The last of them has the policy that holds.
type Task struct {
	ID            string `json:"_id"`
	Text, Policy  string
	Conversations []string
}

// Conversation is one that came before the tasks.
type Conversation struct {
	ID       string `json:"_id"`
	Time     time.Time
	Messages []struct{ Role, Text string }
}

// ReadTasks reads those in the benchmark's data folder.
func ReadTasks(folder string) ([]Task, error) {
	return ReadLines[Task](os.DirFS(folder), "tasks/requests.jsonl")
}

// ReadConversations reads those in the benchmark's data folder.
func ReadConversations(folder string) ([]Conversation, error) {
	return ReadLines[Conversation](os.DirFS(folder), "tasks/conversations.jsonl")
}

// LaterTasks returns more requests on the same conversations, which share fewer words with them and have no policy.
func LaterTasks() ([]Task, error) { return ReadLines[Task](data, "testdata/later-requests.jsonl") }
