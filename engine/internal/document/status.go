package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store/lazy"
)

// statusOf returns the status that a record's properties give, or "" if they give none.
// A record that is not understood is Proposed, and doubt says why.
func statusOf(all properties) (status, doubt string) {
	stated := all.values(statusLabel())
	isLabelled := stated != nil
	for _, p := range all {
		text := unlabelledStatus(p)
		if text == "" {
			continue
		}
		read, _ := readStatus(text)
		// Beside a labelled status, only a notice counts that the decision has ended.
		if !isLabelled || !p.isSection && age[read] > age[Accepted] {
			stated = append(stated, text)
		}
	}
	for _, text := range stated {
		read, isClear := readStatus(text)
		switch {
		case !isClear:
			return Proposed, fmt.Sprintf("its status %q can be read in more than one way", excerpt(text))
		case read != "" && status != "" && age[read] != age[status]:
			return Proposed, fmt.Sprintf("it is marked both %s and %s", status, read)
		case status == "":
			status = read
		}
	}
	if status != "" {
		return status, ""
	}
	if stated != nil {
		return Proposed, fmt.Sprintf("its status %q is not known", excerpt(slices.MaxFunc(stated, func(a, b string) int { return len(a) - len(b) })))
	}
	return "", ""
}

// doubtThatNone says why a record in which statusOf finds no status may have one all the same. It returns "" if the record clearly has none.
// inBody is the properties that are not in the front matter.
func doubtThatNone(body string, inBody properties) string {
	word := wordOfEnd(introduction().FindString(titleLine().ReplaceAllString(body, "")))
	if word != "" {
		return fmt.Sprintf("it has no status, but says %q before its first section", word)
	}
	isEnglish := strings.Contains(body, " the ") || thought.Parse(body).IsDecision()
	for _, p := range inBody {
		if isEnglish && p.isSection && len(p.value) > proseSize {
			break
		}
		// A word or two under a label that is not known may be a status in another language.
		if p.label != "" && isShort(p.value) && (p.isSection || !isEnglish) && !otherLabel().MatchString(p.label) {
			return fmt.Sprintf("%q may be a status that is not known", excerpt(p.label+": "+p.value))
		}
	}
	return ""
}

var (
	titleLine    = lazy.Regexp(`\A\s*(?:# .*|.*\n=+)`)
	introduction = lazy.Regexp(`(?s)\A.*?(?:\n#|\n---|\z)`)
)

// proseSize is the number of bytes beyond which a value is prose.
const proseSize = 200

func excerpt(text string) string { return plain.Line(text, 80) }

func isShort(text string) bool {
	words := len(strings.Fields(labelOf(text)))
	return words > 0 && words <= 2 && plain.Len(labelOf(text)) <= 24 && !strings.ContainsAny(text, ".。@/") && !firstDate(text).isGiven()
}

// titleTag matches a word that is set off at either end of a title, as in "# [Rejected] Use Redis".
var titleTag = lazy.Regexp(`^#.*?[\[(]([^\])]+)[\])]|^#\PL*(?:ADR\PL*)?(\pL+):|^#.* [-—–] (\pL+)$`)

var acceptedLabel = lazy.Regexp(`^(?:accepted|approved|adopted)$`)

// kindOfDocument matches the words that name a status, but in a title say only what kind of document follows.
var kindOfDocument = lazy.Regexp(`(?i)rfc|proposal`)

// unlabelledStatus returns the text of a property that gives a status although it is not labelled as one, or "".
func unlabelledStatus(p property) string {
	text := p.value
	if len(text) > proseSize {
		text, _ = plain.Split(text, proseSize) // a status is at the start
	}
	tag := titleTag().FindStringSubmatch(text)
	switch {
	case statusLabel().MatchString(p.label):
		return ""
	case vagueLabel().MatchString(p.label) && (!p.isSection || isShort(text)):
		return text
	case otherLabel().MatchString(strings.TrimPrefix(p.label, "decision")):
		return ""
	case tag != nil && !p.isSection:
		text = kindOfDocument().ReplaceAllString(strings.Join(tag[1:], ""), "")
	case (text == "false" || text == "no") && acceptedLabel().MatchString(p.label):
		return p.label + ": " + text
	case text == "true" || !p.isSection && firstDate(text).isGiven():
		text = p.label + " " + strings.TrimSuffix(text, "true") // as in "draft: true" and "Rejected: 2024-05-01"
	}
	steps := stepsOf(text)
	if len(steps) > 0 && steps[0].isFirst && (steps[0].isBare || p.label == "" && steps[0].isPlain) {
		return text
	}
	return ""
}

var (
	struck   = lazy.Regexp(`(?i)~~.*?~~|<(?:s|del|strike)>.*?</(?:s|del|strike)>`)
	unticked = lazy.Regexp(`(?:\[ ?\]|☐|⬜)[^(\[☐⬜☑☒✅\n]*(?:\[[^\]\n]{2,}\].*)?`)
	// noSuccessor matches a field of a template that was left empty.
	noSuccessor = lazy.Regexp(`(?im)(?:super[sc]eded|replaced)[-_ ]by[*_ ]*[:|]\PL*?(?:none|n/a|nothing|null|なし|无)?[^\pL\pN\n]*$`)
)

// withoutCancelled returns a text without what is struck out, the choices that are not ticked, and "Superseded by: none".
func withoutCancelled(text string) string {
	return noSuccessor().ReplaceAllString(unticked().ReplaceAllString(struck().ReplaceAllString(text, ""), ""), "")
}

// A step is a clause that starts with a status, as each of the two in "Accepted, later deprecated" does.
type step struct {
	status  string
	rest    []string // the words after the status
	isFirst bool     // no other clause comes before it
	isBare  bool     // at most a date follows the status
	isPlain bool     // it is bare, or goes on to say who, when or why
}

var (
	clauseEnd = lazy.Regexp(`[\n,;()|/—–→⇒➜➔>，；（）]|[.。](?:\s|$)| - | (?:and|but|then|to) `)
	// filler matches the words that may come before a status in its clause.
	filler = lazy.Regexp(`^(?:(?:x|status|update|note|warning|this proposal|this|the|it|adr|rfc|kep|decision|record|is|was|has|have|been|now|later|then|since|subsequently|` +
		`currently|and|but|on|under|partly|partially)(?: |$))*(?:in (review|progress|discussion|draft))?`)
	monthOrOn   = lazy.Regexp(`^(?:on|in|since|as|of|st|nd|rd|th|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*)$`)
	preposition = lazy.Regexp(`^(?:by|on|in|at|as|for|since|after|because|due|with|unanimously|par|durch|por)$`)
)

func stepsOf(text string) (steps []step) {
	isFirst := true
	for _, clause := range clauseEnd().Split(text, -1) {
		words := strings.Fields(filler().ReplaceAllString(labelOf(clause), "$1"))
		status, rest := leadingStatus(words)
		for status == "" && len(rest) > 0 && monthOrOn().MatchString(rest[0]) { // the date may come first
			status, rest = leadingStatus(rest[1:])
		}
		if status != "" {
			isBare := !slices.ContainsFunc(rest, func(word string) bool { return !monthOrOn().MatchString(word) })
			steps = append(steps, step{status, rest, isFirst, isBare, isBare || preposition().MatchString(rest[0])})
		}
		isFirst = isFirst && len(rest) == 0 && status == ""
	}
	return steps
}

// age orders the statuses as a record goes through them.
var age = map[string]int{Proposed: 1, Accepted: 2, Rejected: 3, Deprecated: 3, Superseded: 3}

var (
	// recordLink matches a link to another record, whose title may have any words.
	recordLink = lazy.Regexp(`\[[^\]]*[\d ][^\]]*\]\([^)]*\)`)
	// ofOthers matches a clause about other records, or about what may happen.
	ofOthers = lazy.Regexp(`(?i)\b(?:supersedes|supercedes|replaces|amends|will|may be|might|would|if)\b[^;,.)\n]*`)
	// denial matches a first line with a word that takes an acceptance back, and is no status by itself.
	denial = lazy.Regexp(`(?i)\A\s*.*\b(?:not (?:[^y]|$)|(?:don.t|never|against|until|archived|removed|unused|invalid)\b)`)
	// markup matches the target of a link, and the name of an emoji.
	markup   = lazy.Regexp(`\]\([^)]*\)|:[a-z_]+:`)
	onlyLink = lazy.Regexp(`(?i)^\PL*(?:super[sc]edes|amends)\b`)
	// unsettled matches a question, a denial, or a template's list of choices.
	unsettled = lazy.Regexp(`(?i)^[^\n]*\?|^\PL*\pL+\PL*: *(?:no|false)\b|(?:proposed|accepted|draft)[*_\]\x60 ]*(?:[|/]| or )[*_\[\x60 ]*(?:proposed|accepted|rejected|deprecated|superseded)`)
)

// readStatus reads a status, or a history of them in which the last counts. It returns "" if the text has none that is known.
// A text is not clear if it goes back to an earlier status, or if it says accepted and also has a word for the end of a decision.
func readStatus(text string) (status string, isClear bool) {
	text = partly().ReplaceAllString(withoutCancelled(htmlTag().ReplaceAllString(text, "")), "amended")
	own := markup().ReplaceAllString(ofOthers().ReplaceAllString(recordLink().ReplaceAllString(text, " link "), " link "), " ")
	isClear = !unsettled().MatchString(own)
	for _, s := range stepsOf(own) {
		next, _ := leadingStatus(s.rest)
		switch {
		case status == "" && (s.isFirst || s.isPlain):
			status = s.status
			isClear = isClear && (status != Accepted || s.isPlain || next == Accepted) // "final draft" and "complete rewrite needed" accept nothing
		case s.isPlain && age[s.status] >= age[status] && (s.isBare || s.status != Accepted || s.rest[0] != "by"):
			status = s.status
		case s.isBare || s.isPlain && s.status == Accepted && status == Proposed:
			isClear = false
		}
	}
	if status == "" && onlyLink().MatchString(text) { // adr-tools puts its links under the status, and some write nothing else
		status = Accepted
	}
	return status, isClear && (status != Accepted || wordOfEnd(own) == "" && !denial().MatchString(own))
}

// wordOfEnd returns the first word in a text that can say that a decision was rejected or has ended, or "".
func wordOfEnd(text string) string {
	words := strings.Fields(labelOf(text))
	for i, word := range words {
		status, _ := leadingStatus(words[i:])
		if age[status] > age[Accepted] {
			return word
		}
	}
	return ""
}
