package viewer_test

import (
	"time"

	"github.com/thinklog/thinklog/engine"
)

const (
	redisDecision = `## Problem
The invoice list takes 2.4 s, most of it spent fetching exchange rates.
## Options
- Redis: shared between instances, but one more service to run.
- A table in Postgres: no new service, but a query for each row.
## Decision
Cache exchange rates in Redis for an hour.
## Verification
The p95 of GET /invoices falls below 300 ms on staging.`

	memoryDecision = `## Problem
Redis failed over twice this month, and took the invoice list with it.
## Decision
Drop Redis and cache exchange rates in process: all of them fit in 40 KB.
## Verification
Run the load test with Redis stopped.`
)

// seedBilling records, in billing-api, thought #1, which #2 supersedes, and the completed workflow w3.
// That has a question (#4), its answer (#5), a refusal (#7) and a loopback (#9).
func (s *site) seedBilling() {
	today := s.now
	c := engine.Caller{Author: "laptop", Client: "claude-code", Project: "billing-api", Session: "slow-invoices"}
	s.now = today.AddDate(0, 0, -20)
	first := s.think(c, engine.Thought{Text: redisDecision, Tags: []string{"cache"}})
	s.now = today.AddDate(0, 0, -3)
	s.think(c, engine.Thought{Text: memoryDecision, Tags: []string{"cache"}, Supersedes: []int64{first}})

	s.now, c.Session = today.Add(-3*time.Hour), "double-charges"
	s.run(c,
		engine.Step{Stage: "context_analysis", Request: "Stop retried webhooks from charging a customer twice",
			Thought: "`HandleWebhook` calls `Charge` and only then answers 200. The provider retries after 10 s, so a slow charge runs twice. Two things can be reused:\n\n" +
				"- `payments` already stores the provider's `event_id`, without an index.\n- Every handler runs inside `db.WithTx`."},
		engine.Step{Stage: "outcome_definition", Thought: "One event must lead to **one charge**, however often it arrives. The past is less clear.",
			Asks: true, Questions: []string{"Should the 14 existing double charges be refunded as part of this?"}},
		engine.Step{Stage: "outcome_definition", Answer: "No, support has refunded those.", Thought: "So only new events matter."},
		engine.Step{Stage: "outcome_definition", Thought: "Done means: an event sent 50 times at once gives one row in `payments`."},
		engine.Step{Stage: "implementation", Thought: "Add a mutex around `Charge`."},
		engine.Step{Stage: "solution_exploration", Thought: "1. Keep seen events in memory: no migration, but lost on restart.\n2. Queue events for one worker: ordered, but a new service to run."},
		engine.Step{Stage: "simplicity_evaluation", Override: "solution_exploration", Thought: "Memory fails with three instances, and a queue is too much. Look again."},
		engine.Step{Stage: "solution_exploration", Thought: "1. A unique index on `event_id`: the database decides, at the cost of a migration.\n2. An advisory lock: no migration, but every caller must take it."},
		engine.Step{Stage: "simplicity_evaluation", Thought: "| Approach | Lines | Can be forgotten |\n|---|--:|---|\n| Unique index | 6 | no |\n| Advisory lock | 25 | yes |\n\n## Decision\nReject repeated webhooks with a unique index on event_id."},
		engine.Step{Stage: "implementation", Final: true, Thought: "```sql\nCREATE UNIQUE INDEX payments_by_event ON payments (event_id);\n```\nVerified with a test that sends one event 50 times."},
	)
	s.now = today
}

// seedStorefront records, in storefront, a decision and a blocked workflow, whose handle it returns.
func (s *site) seedStorefront() string {
	today := s.now
	defer func() { s.now = today }()
	c := engine.Caller{Author: "ci", Client: "codex", Project: "storefront", Session: "nightly-upgrade"}
	s.now = today.Add(-26 * time.Hour)
	s.think(c, engine.Thought{Text: "## Decision\nCache product thumbnails at the edge for a week.", Tags: []string{"images"}})
	return s.run(c,
		engine.Step{Stage: "context_analysis", Request: "Upgrade the checkout to the new wallet SDK", Thought: "The checkout uses three calls of the old wallet SDK."},
		engine.Step{Stage: "reporting_issue", Final: true, Issue: "The wallet sandbox rejects our merchant id.", Thought: "Nothing can be tested without the sandbox."},
	)
}
