// Package record holds the forms in which entries and traces leave the engine.
package record

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/thinklog/thinklog/store"
)

// Entry is an entry as the JSONL format writes it; docs/formats.md describes each field.
type Entry struct {
	ID        int64     `json:"id"`
	UID       string    `json:"uid"`
	Kind      string    `json:"kind"` // thought, step, refusal, summary, turn, commit, link or erasure
	Time      time.Time `json:"time"`
	Project   string    `json:"project"`
	ProjectID string    `json:"project_id,omitempty"`
	Remote    string    `json:"project_remote,omitempty"` // only in an export
	// Basis says, in a sync, what a project without a remote is: "folder", or "repository" or "clone" with its first commit.
	Basis string `json:"project_basis,omitempty"`
	// OfRepository says, in a sync's folder, that the project is that of the repository which holds the folder.
	OfRepository bool   `json:"of_repository,omitempty"`
	Session      string `json:"session"`
	SessionID    string `json:"session_id,omitempty"`
	Thought      string `json:"thought"`

	Tags       []string   `json:"tags,omitempty"`
	Files      []string   `json:"files,omitempty"`
	Decision   bool       `json:"decision,omitempty"`
	Supersedes []string   `json:"supersedes,omitempty"` // uids
	About      []string   `json:"about,omitempty"`      // uids
	Outcome    string     `json:"outcome,omitempty"`    // of what it is about
	From       []string   `json:"link_from,omitempty"`  // the uid of the thought that a link starts from
	Erases     []string   `json:"erases,omitempty"`     // uids
	Erased     bool       `json:"erased,omitempty"`
	ErasedAs   store.Role `json:"erased_as,omitempty"`  // the role that it had, which what replaces it keeps
	ErasedHere bool       `json:"-"`                    // and nowhere else, so it must not be sent
	Order      int64      `json:"order_time,omitempty"` // places it among the others, if its time does not

	Edited  bool      `json:"edited,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	Pins    []string  `json:"pins,omitempty"`  // uids
	Keeps   []string  `json:"keeps,omitempty"` // uids

	Cues           []string   `json:"cues,omitempty"`
	Distilled      bool       `json:"distilled,omitempty"`
	As             store.Role `json:"distilled_as,omitempty"`    // the role that a link gives to the thought that it starts from
	Sources        []string   `json:"distilled_from,omitempty"`  // uids
	WouldSupersede []string   `json:"would_supersede,omitempty"` // uids

	Workflow   string   `json:"workflow,omitempty"` // the handle, such as w12
	WorkflowID string   `json:"workflow_id,omitempty"`
	Stage      string   `json:"thinking_stage,omitempty"`
	Number     int      `json:"thought_number,omitempty"`
	Status     string   `json:"status,omitempty"`
	Due        string   `json:"due_stage,omitempty"` // after this entry
	Override   string   `json:"requested_stage_override,omitempty"`
	Final      bool     `json:"final,omitempty"` // next_thought_needed was false
	Asks       bool     `json:"needs_clarification,omitempty"`
	Answers    bool     `json:"answers_clarification,omitempty"`
	Request    string   `json:"user_request,omitempty"`
	Questions  []string `json:"clarification_questions,omitempty"`
	Answer     string   `json:"user_clarification,omitempty"`
	Issue      string   `json:"issue_description,omitempty"`
	Reason     string   `json:"refusal_reason,omitempty"`

	Author      string `json:"author,omitempty"`
	Client      string `json:"client,omitempty"`
	Branch      string `json:"branch,omitempty"`
	Commit      string `json:"commit,omitempty"`
	Traceparent string `json:"traceparent,omitempty"`

	Began time.Time `json:"turn_began,omitzero"` // of a turn, whose Time is when it ended

	MainTime int64 `json:"main_time,omitempty"` // of a version of a document
	Unmerged bool  `json:"unmerged,omitempty"`

	// Unknown holds the fields that a later release wrote, by name. Only JSONL has them.
	Unknown map[string]json.RawMessage `json:"-"`

	// These are worked out from the entry and its place in this journal, and a JSONL export leaves them out.
	FilesInText  []string `json:"files_in_text,omitempty"` // the paths that its texts name
	Imported     bool     `json:"imported,omitempty"`
	Copied       bool     `json:"copied,omitempty"` // from another journal
	Replaces     []int64  `json:"supersedes_ids,omitempty"`
	SupersededBy []int64  `json:"superseded_by,omitempty"`
	FromID       int64    `json:"link_from_id,omitempty"`
	AboutIDs     []int64  `json:"about_ids,omitempty"`
	ReportedIn   []int64  `json:"reported_in,omitempty"` // the thoughts that are about it, oldest first
	SourceIDs    []int64  `json:"distilled_from_ids,omitempty"`
	WouldReplace []int64  `json:"would_supersede_ids,omitempty"`
	PinIDs       []int64  `json:"pins_ids,omitempty"`
	KeepIDs      []int64  `json:"keeps_ids,omitempty"`
	Pinned       bool     `json:"pinned,omitempty"`
	Expired      bool     `json:"expired,omitempty"`
	Fit
	// NotedIn is the link in which distilling gave it NotedCues, a role or links.
	NotedIn   int64    `json:"distilled_in,omitempty"`
	NotedCues []string `json:"-"`
	// LatestOutcome is what came of it, as the thought LatestOutcomeIn says.
	LatestOutcome   string `json:"latest_outcome,omitempty"`
	LatestOutcomeIn int64  `json:"latest_outcome_in,omitempty"`
	// Role and Holds are those of store.Standing. Ended says that it is superseded, retracted, expired or a dead end.
	Role, Holds store.Role `json:"-"`
	Ended       bool       `json:"-"`
	// WasToReplace takes the place of Replaces once the entry is retracted.
	WasToReplace []int64 `json:"-"`
	// Ending says who ended it and when, if that was not its own writer.
	Ending string `json:"ending,omitempty"`
	// ReplacesIn gives the workflow id of each superseded entry, by uid. That is "" unless it is a step.
	ReplacesIn map[string]string `json:"-"`
	// UIDs gives the uid of each entry whose number is in the fields above.
	UIDs map[int64]string `json:"-"`
}

// Fit says how an entry fits the working copy in which it is read.
type Fit struct {
	// Away says that this lacks the entry's branch or, with MayBeMerged, is not known to have it. The entry then replaces nothing here.
	Away        bool `json:"not_in_checkout,omitempty"`
	MayBeMerged bool `json:"may_be_merged,omitempty"`
	// OnBranch is that branch. Without a working copy, it is any other than a main one.
	OnBranch          string      `json:"on_branch,omitempty"`
	ReplacedElsewhere []Elsewhere `json:"superseded_elsewhere,omitempty"`
	CodeChanged       []Change    `json:"code_changed,omitempty"`
}

// Elsewhere is an entry of a branch that the working copy lacks.
type Elsewhere struct {
	ID          int64  `json:"id"`
	Branch      string `json:"branch,omitempty"`
	MayBeMerged bool   `json:"may_be_merged,omitempty"`
}

// Change is something that a commit has done to the code which an entry is about.
type Change struct {
	What   string `json:"what"`
	Commit string `json:"commit"` // the start of its hash
}

// What a thought may say of the one that it is about.
const (
	Worked    = store.Worked
	Failed    = store.Failed
	Retracted = store.Retracted
)

// Outcomes lists them.
func Outcomes() []string { return []string{Worked, Failed, Retracted} }

// The kinds of trace.
const (
	OfWorkflow = "workflow"
	OfSession  = "session"
	OfThought  = "thought" // one entry, with all that it superseded or was superseded by, and the reports on those
)

// Trace is a workflow, a session or a thought's history, in order.
type Trace struct {
	ID      string    `json:"id"`   // w12, s:NAME or 12
	Kind    string    `json:"kind"` // OfWorkflow, OfSession or OfThought
	UID     string    `json:"uid"`  // of the workflow, the session or the thought: 32 hexadecimal digits
	Project string    `json:"project"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`

	// A workflow has these.
	Request  string    `json:"user_request,omitempty"`
	Status   string    `json:"status,omitempty"`    // of its last accepted step
	Due      string    `json:"due_stage,omitempty"` // "" once it is completed
	Findings []Finding `json:"findings,omitempty"`

	Entries []Entry `json:"entries"`
	// Continued marks a later part of a session that is too long to hold at once.
	Continued bool `json:"-"`
	// LeftOut marks, in an export, the entries that Entries refer to and that the export does not have.
	LeftOut map[int64]bool `json:"-"`
}

// Finding is something that an audit points out about entry ID.
type Finding struct {
	Code    string `json:"code"`
	ID      int64  `json:"id"`
	Message string `json:"message"`
}

// Short returns what names the entry with this uid in every journal, such as @1a2b3c4d.
func Short(uid string) string { return "@" + uid[:min(len(uid), 8)] }

// Handle returns the handle of the workflow whose first entry has this number, or "" for 0.
func Handle(first int64) string {
	if first == 0 {
		return ""
	}
	return "w" + strconv.FormatInt(first, 10)
}
