package redact

import (
	"strings"

	"github.com/thinklog/thinklog/engine/internal/redact/trigger"
)

// vendor describes tokens that start with a fixed prefix.
type vendor struct {
	kind     string
	prefixes string // separated by spaces
	length   int    // the least number of characters after the prefix
	symbols  string // what may follow the prefix besides letters and digits
}

// vendors adds to the prefixes that package foruids knows.
var vendors = []vendor{
	{"Vault token", "hvs. hvb. hvr.", 20, "_-"},
	{"GitLab token", "glptt- gldt- glrt- glcbt- glsoat- gloas- glagent- glft- glimt- GR1348941", 16, "_-"},
	{"Google token", "1//0", 30, "_-"},
	{"Grafana token", "glsa_ glc_ eyJrIjoi", 24, "_+/="},
	{"Shopify token", "shpat_ shpss_ shpca_ shppa_", 24, ""},
	{"DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", 24, ""},
	{"Atlassian token", "ATATT ATCTT ATBB", 24, "_=-"},
	{"package token", "dckr_pat_ dckr_oat_ rubygems_ CLOJARS_ AKCp cmVmdGtu", 20, "_-"},
	{"private key", "AGE-SECRET-KEY-1", 40, ""},
	{token, "dapi sbp_ sb_secret_ ntn_ secret_ nfp_ pul- sqp_ squ_ sqa_ bkua_ napi_ EAAA EAAB EAAC EAAG", 30, "_"},
	{token, "sntrys_ sntryu_ ops_eyJ fm2_ fo1_ CCIPAT_ figd_ CFPAT- AVNS_", 16, "_+/=-"},
	{token, "dp.pt. dp.st. dp.sa. dp.ct. dt0c01. sk.eyJ sl.u. pscale_tkn_ pscale_pw_ pscale_oauth_", 24, "_.-"},
	{token, "tskey- sq0atp- sq0csp- pat-na1- pat-eu1- hcaik_ vcp_", 20, "_-"},
	{apiKey, "gsk_ r8_ re_ lin_api_ lsv2_ pcsk_ phx_ rnd_ sk_ fw_ jina_", 24, "_"},
	{apiKey, "xai- pplx- nvapi- tvly- csk- PMAK- NRAK- NRII- xkeysib- xsmtpsib-", 24, "_-"},
	{apiKey, "key-", 32, ""},
}

func (v vendor) addTo(set *trigger.Set[finder]) {
	for prefix := range strings.FieldsSeq(v.prefixes) {
		set.Add(func(s *scanner, start, from int) int {
			if s.text[start:from] != prefix || !startsWord(s.text, start) {
				return start
			}
			end := from
			for end < len(s.text) && (isAlphanumeric(s.text[end]) || strings.IndexByte(v.symbols, s.text[end]) >= 0) {
				end++
			}
			if rest := strings.TrimRight(s.text[from:end], "."); len(rest) >= v.length && !isWords(rest) && !isPlaceholder(rest) {
				s.add(start, from+len(rest), v.kind)
			}
			return end - 1
		}, strings.ToLower(prefix))
	}
}

// startsWord reports whether a word starts at offset at, perhaps after a line break that is spelled out as in JSON.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlphanumeric(text[at-1]) && text[at-1] != '_' && text[at-1] != '-' || strings.HasSuffix(text[:at], `\n`)
}
