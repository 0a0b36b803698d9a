package document

import "testing"

func TestStatus(t *testing.T) {
	for head, want := range map[string]string{
		"## Status\nAccepted\n\nProposed by one team, reviewed by another.\nDiscussion: in the wiki": Accepted,
		"## Status\nProposed on 2020-01-02\nAccepted on 3 March 2020":                                Accepted,
		"## Status\nAccepted\n\nWill be superseded by [15](0015-x.md) if that is accepted":           Accepted,
		"* Status: accepted\n\nStory: MySQL is to be replaced by [Postgres](0002-pg.md)":             Accepted,
		"## Context\nText\n### Status\nRejected items are kept.":                                     Accepted,
		"## Status\nPartly superseded by [15](0015-x.md)":                                            Accepted,
		"## Status\n~~Accepted~~ Rejected":                                                           Rejected,
		"Status: Accepted, later deprecated":                                                         Deprecated,
		"Status: Accepted, now superseded by ADR-7":                                                  Superseded,
		"**Status:** Not yet accepted":                                                               Proposed,
		"Status: Teatime":                                                                            Proposed,
	} {
		r, ok := ParseRecord("/adr/0001-x.md", "# Title\n\n"+head+"\n\n## Decision\n\nYes.\n")
		if !ok || r.Status != want || r.OddStatus != (head == "Status: Teatime") || (r.ReplacedBy != nil) != (want == Superseded) {
			t.Errorf("%q: got %+v, want %s", head, r, want)
		}
	}
}
