package subject

import "testing"

// These pairs are model-labelled.
var pairs = []struct {
	a, b string
	same bool
}{
	{"Cache invoices in Redis", "Drop Redis, cache invoices in process", true},
	{"Set retries to 5", "Set retries to 2, because five caused a storm", true},
	{"Store amounts as integer cents", "Store amounts as decimals", true},
	{"Use Postgres for the job queue", "Move the job queue to RabbitMQ", true},
	{"Keep session tokens in localStorage", "Session tokens go in httpOnly cookies instead of localStorage", true},
	{"Paginate orders with offsets", "Switch to cursors for paginating orders", true},
	{"Use REST for the public API", "Use GraphQL for the public API", true},
	{"Option B.\n## Problem\nThe invoice page is slow", "Take the first.\n## Problem\nThe invoice page is too slow", true},
	{"Use zap for logging", "Replace zap with slog", true},
	{"Store user uploads on local disk", "Store uploads in S3", true},
	{"Compute tax on the client", "Compute tax on the server", true},
	{"Retry webhooks 5 times with exponential backoff", "Retry webhooks only twice, then send them to the dead letter queue", true},
	{"用Redis缓存发票数据", "改为在进程内缓存发票数据", true},

	{"Cache invoices in Redis", "Cache sessions in Redis", false},
	{"Cache invoices in Redis, because it is there", "Cache invoices in Redis, since it is fast", false},
	{"Cache invoices in Redis", "Send invoices by email", false},
	{"Cache invoices in Redis", "Encrypt cached invoices with AES-GCM", false},
	{"Cache sessions in Redis", "Drop Redis, cache invoices in process", false},
	{"Add a timeout to the payment client", "Add a timeout to the report query", false},
	{"Add rate limiting to the login endpoint", "Add rate limiting to the search endpoint", false},
	{"Add an index on orders.customer_id", "Add an index on users.email", false},
	{"Add a nil check in parseConfig", "Add a nil check in sendEmail", false},
	{"Add a status column to the orders table", "Add a status column to the jobs table", false},
	{"Validate input in the signup handler", "Validate input in the upload handler", false},
	{"Write unit tests for the parser", "Write unit tests for the scheduler", false},
	{"Go with option A, the minimal fix", "Go with option B, the minimal fix", false},
	{"Fix the test with a fake clock\n## Problem\nExpiry is flaky", "Fix the test by sorting\n## Problem\nRows come unordered", false},
	{"Set retries to 5", "Set the timeout to 5", false},
	{"Set the webhook timeout to 5 seconds", "Set the database timeout to 5 seconds", false},
	{"Store amounts as integer cents", "Store timestamps as integers", false},
	{"Use Postgres for the job queue", "Use Postgres for analytics", false},
	{"Log in JSON, because the collector parses it", "Export in CSV, because the collector parses it", false},
	{"Cache invoices in Redis\n## Problem\nThe page is too slow", "Resize avatars on upload\n## Problem\nThe page is too slow", false},
}

func TestSame(t *testing.T) {
	for _, p := range pairs {
		a, b := Of("## Decision\n"+p.a), Of("## Decision\n"+p.b)
		if Same(a, b) != p.same || Same(b, a) != p.same {
			t.Errorf("want %v for\n%+v\n%+v", p.same, a, b)
		}
	}
}

func TestTitleSaysWhatARecordIsAbout(t *testing.T) {
	const old = "## Decision\nBuild our own export tool"
	for opening, same := range map[string]bool{
		"":                                true,
		"# The export tool\n":             true,
		"# Signing keys\n":                false,
		"# 7. Signing keys\nDate: 2024\n": false,
		"## Root cause\nIt has been unmaintained for years, and nobody knows it.\n": true,
	} {
		if Same(Of(old), Of(opening+"## Decision\nBuild our own export tool in Go")) != same {
			t.Errorf("want %v after %q", same, opening)
		}
	}
}
