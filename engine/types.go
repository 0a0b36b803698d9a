package engine

import (
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/engine/internal/exchange"
	"github.com/thinklog/thinklog/engine/internal/export"
	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// Who calls, and what they ask for.
type (
	// Caller says who makes a call, and from where.
	Caller = scope.Caller
	// Access is what a token allows.
	Access = scope.Access
	// Filter confines what is read.
	Filter = scope.Filter
	// Thought is a piece of reasoning to record.
	Thought = write.Thought
	// Step is one call in the staged workflow.
	Step = workflow.Call
	// Query asks for past reasoning.
	Query = recall.Query
	// EraseQuery asks for text to be removed for good.
	EraseQuery = erase.Request
	// File is something to import.
	File = ingest.File
	// PastCall is a call from a client's transcript.
	PastCall = ingest.Call
	// Turn is one request in a conversation, and how it ended.
	Turn = entry.Turn
	// PastTurn is a Turn as a transcript has it.
	PastTurn = ingest.Turn
	// Withdrawn names a PastCall that the user has taken back.
	Withdrawn = ingest.Withdrawn
	// Kept names the turns that a transcript still has.
	Kept = ingest.Kept
	// CaptureOff knows what was said while capture was off.
	CaptureOff = project.Off
	// Failure is a command that failed.
	Failure = entry.Failure
	// Sync asks for entries to be exchanged with a folder or a server.
	Sync = exchange.Request
)

// The answers to those.
type (
	// Recorded is the answer to a Thought.
	Recorded = reply.Recorded
	// Guidance is the answer to a Step.
	Guidance = reply.Guidance
	// Hit is a thought that was recalled.
	Hit = recall.Hit
	// Follower is a later thought on the matter of a Hit.
	Follower = recall.Follower
	// Fragment is a piece of a Hit's excerpt.
	Fragment = search.Fragment
	// Erased is what an erasure removed, or would remove.
	Erased = erase.Result
	// Imported says what an import did, or would do.
	Imported = ingest.Counts
	// Exported is what an Export wrote.
	Exported = export.Result
	// Synced is what a Sync did, or would do.
	Synced = exchange.Result
	// SyncTarget is a target that is kept.
	SyncTarget = exchange.Target
)

// The forms in which the journal is read.
type (
	// Entry is one record, with the field names of the JSONL format.
	Entry = record.Entry
	// Trace is a workflow, a session or a thought's history, in order.
	Trace = record.Trace
	// Session summarizes the entries that one conversation wrote in one project.
	Session = trace.Session
	// Workflow is where a workflow stands.
	Workflow = trace.Workflow
	// Project is a codebase, with the counts of what the journal holds for it.
	Project = store.ProjectCount
	// Audit is a workflow with what an audit finds in it.
	Audit = trace.Audited
	// Finding is something that an audit points out.
	Finding = record.Finding
)
