package document

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/lazy"
)

var (
	struck = lazy.Regexp(`~~.*?~~`)
	// statusWord matches the first word of a line after any date or mark, and then the rest.
	statusWord = lazy.Regexp(`(?im)^[^\pL\n]*(?:status\W+)?(?:on |in |under )?(not (?:yet )?)?(\pL+)(.*)`)
	// onlyDate matches what may follow a later status in a history.
	onlyDate    = lazy.Regexp(`(?i)^\PL*(?:(?:on|in|since|as of) )?\PL*(?:\pL+\PL+\d{4}\PL*)?\PL*$`)
	statusWords = map[string]string{
		Accepted:   "accepted approved adopted decided implemented active final done amended partly partially amends supersedes",
		Proposed:   "proposed proposal draft pending open hold review discussion consideration progress wip tbd rfc postponed deferred",
		Rejected:   "rejected declined",
		Deprecated: "deprecated obsolete withdrawn abandoned retired reverted cancelled canceled",
		Superseded: "superseded superceded replaced",
	}
	laterStatus = lazy.Regexp(`(?i)[,;] *(?:(?:and|but|now|later|then) )+`)
)

// statusOf reads a status, or a history of them in which the last counts. A record that gives none is accepted.
func statusOf(text string) (status string, odd bool) {
	text = laterStatus().ReplaceAllString(struck().ReplaceAllString(partly().ReplaceAllString(text, "amended"), ""), "\n")
	lines := statusWord().FindAllStringSubmatch(text, -1)
	for _, m := range lines {
		for name, words := range statusWords {
			if !slices.Contains(strings.Fields(words), strings.ToLower(m[2])) || status != "" && !onlyDate().MatchString(m[3]) {
				continue
			}
			if status = name; m[1] != "" { // as in "not yet accepted"
				status = Proposed
			}
		}
	}
	switch {
	case status != "":
		return status, false
	case lines == nil:
		return Accepted, false
	}
	return Proposed, true
}

var (
	partly     = lazy.Regexp(`(?i)(?:(?:part(?:ial)?ly|in part)[ *_]+super[sc]ede[sd]|super[sc]ede[sd] (?:in part|part(?:ial)?ly|parts? of)).*`)
	replacedBy = lazy.Regexp(`(?im)(?:^[^\pL\n]*|^[^\pL\n]*(?:accepted|approved|deprecated|obsolete)[^\pL\n]+(?:(?:and|but|now|later|then) )*)(?:super[sc]eded|replaced)[-_ *]*by\W(.*)`)
	replaces   = lazy.Regexp(`(?im)(?:^|[.,;(] *|^[-*+|> ]+)[*_]*(?:super[sc]edes|replaces)\W(.*)`)
	link       = lazy.Regexp(`\[([^\]]*)\]\(<?([^)>#]*)[^)]*\)`)
	number     = lazy.Regexp(`(?i)(?:\bADR[-_ #]*|^[\s:"'\[#*]*)(\d{1,9})(?:$|[^\d/-]|-\D)`)
	// laterRelation starts what the rest of a line says of other records.
	laterRelation = lazy.Regexp(`(?i)[.,;] *(?:and )?(?:amend|see |relate|super[sc]ede|clarif|extend).*`)
)

// references returns the records that the lines with a relation name.
func references(file string, relation *regexp.Regexp, text string) (found []Reference) {
	for _, m := range relation.FindAllStringSubmatch(struck().ReplaceAllString(partly().ReplaceAllString(text, ""), ""), -1) {
		named := laterRelation().ReplaceAllString(m[1], "")
		for _, l := range link().FindAllStringSubmatch(named, -1) {
			target, _ := url.PathUnescape(l[2])
			if strings.Contains(target, "://") && !strings.HasSuffix(target, ".md") {
				continue
			}
			ref := Reference{Path: filepath.Join(filepath.Dir(file), target)}
			if n := numbered().FindStringSubmatch(path.Base(target)); n != nil {
				ref.Number, _ = strconv.Atoi(n[1])
			}
			found = append(found, ref)
		}
		for _, n := range number().FindAllStringSubmatch(link().ReplaceAllString(named, "link"), -1) {
			value, _ := strconv.Atoi(n[1]) // the pattern admits only numbers
			found = append(found, Reference{Number: value})
		}
	}
	return found
}
