package document

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// doubted is the result for a record that does not stand because it was not understood.
const doubted = "doubted"

func TestStatus(t *testing.T) {
	t.Parallel()
	for want, heads := range map[string][]string{
		Accepted: {
			"", "Author: Ann\nTeam: Platform", "## Deciders\nAnn, Bob", "## Date\n3 March 2020", "Open source is what we use.",
			"## Status\nAccepted\n\nProposed by one team, reviewed by another.\nDiscussion: in the wiki",
			"## Status\nProposed on 2020-01-02\nAccepted on 3 March 2020",
			"## Status\nAccepted\n\nWill be superseded by [15](0015-x.md) if that is accepted",
			"* Status: accepted\n\nStory: MySQL is to be replaced by [Postgres](0002-pg.md)",
			"## Context\nText\n### Status\nRejected items are kept.",
			"## Status\nPartly superseded by [15](0015-x.md)",
			"## Status\nAccepted\n\nSupersedes [3. Deprecated APIs](0003-x.md)", "## Status\nSupersedes [3](0003-x.md)",
			"Status: :white_check_mark: [Accepted](x.md)", "Status: Proposed → Accepted", "Status: draft -> proposed -> accepted", "Status: ~~Proposed~~ Accepted",
			"## Status\n- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded by [ADR-2](0002-b.md)", "Status: [ ] Proposed [x] Accepted [ ] Rejected",
			"**Status:** Accepted (implementation pending)", "Status: Accepted, not yet implemented", "Status: ✅ Accepted", "Status: partially implemented", "Status: Accepted unanimously", "Status: Accepted 2020-01-02 (replaces ADR-1)",
			"**Date:** 2024-01-02 · **Status:** accepted · **Owner:** Ann", "Status: Accepted\nImplementation status: pending",
			"## Status\nAccepted\n\nSuperseded by: none", "Status: Accepted\n## Current state\nDeprecated calls are everywhere.",
			"## Status quo\nWe use MySQL.", "## Current state\nOpen files are never closed.", "## Statut\nAcceptée", "状态：已接受", "## Статус\nПринято",
			"| Status | Date |\n|---|---|\n| Accepted | 2020-01-02 |", "---\nstatus: implementable\nstage: beta\n---", "---\nlayout: page\ndraft: false\n---",
			"## Status\nThis decision was accepted in March 2020.", "# RFC: Use Redis", "# Retries (rejected requests)",
		},
		Proposed: {"**Status:** Not yet accepted", "Status: In review", "Status: On hold", "---\nstatus: provisional\n---", "---\ndraft: true\n---", "Status: Proposed (will be accepted after a trial)"},
		Rejected: {
			"## Status\n~~Accepted~~ Rejected", "## Status\n- [ ] Accepted\n- [x] Rejected", "- [ ] Accepted\n- [x] Rejected", "## Current status\nRejected", "State: Rejected",
			"## Statut\nRejeté", "## Statut\nRejete\u0301", "Status：Rejected", "## Estado\nRechazada", "## ステータス\n却下", "## Rozhodnutí\nRejected", "Outcome: rejected",
			"| Author | Status |\n|---|---|\n| Ann | Rejected |", "Status | Rejected\n--- | ---\nAuthor | Ann", "<table><tr><th>Status</th><td>Rejected</td></tr></table>",
			"**Status**\n\nRejected", "Status:\n- Rejected", "## Status\n### Rejected", "## Status: Rejected", "## 1. Status\n`REJECTED`", "Status - Rejected",
			"## Context\nText.\n### Status\nRejected", "Status of decision: rejected", "Ｓｔａｔｕｓ：Ｒｅｊｅｃｔｅｄ", "Status: [Rejected](x.md)", "This proposal was rejected.",
			"## Metadata\n- Status: rejected", "## Context\nText.\n## Status\nRejected", "> **Rejected** on 2020-01-02", "Rejected: 2020-01-02", ":Status: Rejected",
			"![Status](https://img.shields.io/badge/status-rejected-red)", "# [Rejected] Use Redis", "# Use Redis (rejected)", "# REJECTED: Use Redis",
			"---\nstate: rejected\n---", "---\nstatus:\n  - rejected\n---", "+++\nstatus = \"rejected\"\n+++", "Date: 2020-01-02, Status: Rejected", "Date: 2020-01-02 | Status: Rejected",
		},
		Deprecated: {
			"Status: Accepted, later deprecated", "Status: Accepted (later reverted)", "Status: Accepted → Withdrawn", "Status: accepted but rolled back in 2021",
			"## Status\nAccepted\n\nThis decision was reversed in May 2021.", "## Status\n| Date | Status |\n|-|-|\n| 2020-01-02 | Accepted |\n| 2021-01-02 | Deprecated |",
			"> This ADR is deprecated.", "Status: Accepted (replaces the memcached setup), later reverted", "Status: Accepted. Supersedes ADR-1. Deprecated in 2024.",
		},
		Superseded: {"Status: Accepted, now superseded by ADR-7", "---\nstatus: replaced\n---", "## Status\nThis KEP has been replaced by another."},
		doubted: {
			"<!-- status: rejected -->", "```\nStatus: Rejected\n```", "Note: the board rejected this.", "Status: Accepted until it expired",
			"Status: Agreed not to proceed", "Status: Complete rewrite needed", "Status: Accepted - DO NOT USE", "Status: Accepted (archived)",
			"Status: Accepted, not valid anymore", "Status: Implemented and removed", "Approved: no", "---\naccepted: false\n---",
			"Status: Teatime", "State: Teatime", "Status: ❌", "## Status", "## Status\n- [ ] Accepted\n- [ ] Rejected", "Status: ~~Accepted~~", "Status: Not accepted", "Status: Accepted?",
			"Status: Final draft", "Status: Proposed | Accepted", "Status: Rejected → Accepted", "## Status\n2021-01-02 Deprecated\n2020-01-02 Accepted",
			"## Status\nAccepted\n\nIn the end we abandoned it.", "Status: Accepted (no longer applies)", "Status: Proposed, accepted by Ann only",
			"---\nstatus: accepted\n---\n## Status\nRejected", "> This ADR is deprecated.\n\nStatus: Accepted", "## Tila\nHylätty", "## Staða\nHafnað", "## Statut\nNon accepté", "## ステータス\n承認待ち",
		},
	} {
		for _, head := range heads {
			text := head + "\n\n## Decision\n\nYes.\n"
			if !strings.HasPrefix(head, "---") && !strings.HasPrefix(head, "+++") && !strings.HasPrefix(head, "# ") {
				text = "# Title\n\n" + text
			}
			r, ok := ParseRecord("/adr/0001-x.md", text)
			got := r.Status
			if r.Doubt != "" && got == Proposed {
				got = doubted
			}
			if !ok || got != want || (r.ReplacedBy != nil) != strings.Contains(head, "ADR-7") {
				t.Errorf("%q: got %s %s, replaced by %v, want %s", head, got, r.Doubt, r.ReplacedBy, want)
			}
		}
	}
}

func TestAFieldInAnotherLanguageMayBeAStatus(t *testing.T) {
	t.Parallel()
	r, _ := ParseRecord("/adr/0001-x.md", "# Titill\n\nStaða: Hafnað\n\n## Ákvörðun\n\nVið notum Redis.\n")
	if r.Status != Proposed || !strings.Contains(r.Doubt, "Hafnað") {
		t.Errorf("got %+v", r)
	}
}

func TestDates(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		head, other, want string
		doubt             bool
	}{
		{"Date: 03/04/2016", "Date: 03/24/2016", "2016-03-04", false},
		{"Date: 03/04/2016", "Date: 24/03/2016", "2016-04-03", false},
		{"Date: 03/04/2016", "Date: 2016-03-24", "2016-04-03", true},
		{"Date: 03.04.2016", "Date: 03/24/2016", "2016-04-03", false},
		{"Date: 04/04/2016", "", "2016-04-04", false},
		{"Date: 3rd of March 2016 (updated 2020-01-02)", "", "2016-03-03", false},
		{"- Start Date: Sept. 4, 2016", "", "2016-09-04", false},
		{"日付：2016年3月4日", "", "2016-03-04", false},
		{"---\ncreation-date: 2016-03-04T10:00:00Z\n---", "", "2016-03-04", false},
		{"| Status | Date |\n|-|-|\n| Accepted | 2016-03-04 |", "", "2016-03-04", false},
		{"Date: 4 avril 2016", "", "0001-01-01", true},
		{"Date: 03/04/16", "", "0001-01-01", true},
	} {
		var records []*Record
		for i, head := range []string{c.head, c.other} {
			r, _ := ParseRecord(fmt.Sprintf("/adr/%d-x.md", i+1), head+"\n\n## Decision\n\nYes.\n")
			records = append(records, &r)
		}
		SettleDates(records)
		got := records[0].Date
		if got.Time.Format(time.DateOnly) != c.want || (got.Doubt != "") != c.doubt {
			t.Errorf("%q beside %q: got %v %s, want %s", c.head, c.other, got.Time, got.Doubt, c.want)
		}
	}
}
