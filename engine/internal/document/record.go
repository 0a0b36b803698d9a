package document

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store/lazy"
)

// The statuses of a Record.
const (
	Accepted   = "accepted"
	Proposed   = "proposed"
	Rejected   = "rejected"
	Deprecated = "deprecated"
	Superseded = "superseded"
)

// Record is a decision record.
type Record struct {
	Path   string // absolute
	Number int    // in its name, or 0
	// Text has the status in it, and no front matter.
	Text   string
	Status string
	// Doubt says why its status was not understood, in which case Status is Proposed. It is "" otherwise.
	Doubt  string
	Origin Origin
	Date   Date
	// ReplacedBy and Replaces are the other records that it names as such.
	ReplacedBy, Replaces []Reference
}

var (
	numbered     = lazy.Regexp(`(?i)^(?:(?:[a-z]+[-_])?(?:adr|dr)[-_ ]?)?(\d+)`)
	recordFolder = lazy.Regexp(`(?i)adr|decision`)
	templateName = lazy.Regexp(`(?i)(?:^|[-_. ])templates?(?:$|[-_. ])`)
	onlyTemplate = lazy.Regexp(`(?i)^\d+[-_ ]+(?:m?adr[-_ ])?template\.`)
	linksLabel   = lazy.Regexp(`^links$`)
	indexName    = lazy.Regexp(`(?i)^_?(?:readme|index|toc|summary)\.`)
)

// nameOf returns what a record is called: its file's name or, if it has a folder of its own, that folder's.
func nameOf(file string) string {
	name := filepath.Base(file)
	if !indexName().MatchString(name) {
		return name
	}
	return filepath.Base(filepath.Dir(file))
}

// nameAndFolder returns what a record is called, and the name of the folder that has the other records too.
func nameAndFolder(file string) (name, folder string) {
	return nameOf(file), filepath.Base((&Record{Path: file}).collection())
}

// recordText returns the Text of a record, or "" for an index page, a template or another document.
func recordText(file, text string) string {
	name, folder := nameAndFolder(file)
	front, body := cutFrontMatter(text)
	isIndex := name != filepath.Base(file) && !numbered().MatchString(name)
	isTemplate := (numberIn(name) == 0 || onlyTemplate().MatchString(name)) && templateName().MatchString(name) || strings.EqualFold(strings.TrimSuffix(folder, "s"), "template")
	if isIndex || isTemplate || strings.TrimSpace(body) == "" {
		return ""
	}
	isFiledAsOne := numbered().MatchString(name) && recordFolder().MatchString(folder)
	if !isFiledAsOne && !thought.Parse(body).IsDecision() {
		inBody, _ := propertiesOf(body)
		if append(fieldsOf(front), inBody...).values(statusLabel()) == nil {
			return ""
		}
	}
	return withFrontMatter(strings.TrimSpace(body), front, name)
}

// ParseRecord reads a record in any of the common styles. ok is false for an index page, a template or another document.
func ParseRecord(file, text string) (r Record, ok bool) {
	name, folder := nameAndFolder(file)
	r = Record{Path: file, Number: numberIn(name), Text: recordText(file, text)}
	if r.Text == "" {
		return r, false
	}
	front, body := cutFrontMatter(text)
	inBody, header := propertiesOf(body)
	all := append(fieldsOf(front).labelled(), inBody...)
	r.Status, r.Doubt = statusOf(all)
	if r.Status == "" {
		r.Status, r.Doubt = Accepted, doubtThatNone(body, inBody)
	}
	if r.Doubt != "" {
		r.Status = Proposed
	}
	relations := strings.Join(slices.Concat(all.values(statusLabel()), []string{front, header}, all.values(linksLabel())), "\n")
	r.ReplacedBy, r.Replaces = references(file, replacedBy(), relations), references(file, replaces(), relations)
	if r.ReplacedBy != nil {
		r.Status, r.Doubt = Superseded, ""
	}
	r.Origin, r.Date = OriginOf(text), dateOf(all.values(dateLabel()), name, folder)
	if !r.Origin.Time.IsZero() {
		r.Date = Date{Time: r.Origin.Time}
	}
	return r, true
}

// numberIn returns the number that a record's name starts with, or 0.
func numberIn(name string) int {
	m := numbered().FindStringSubmatch(name)
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1]) // one that is too long matches no other
	return n
}

// withFrontMatter returns the body under a title, with the status that the front matter gives.
// A change to its result would make every imported record look edited.
func withFrontMatter(body, front, name string) string {
	title := "# " + cmp.Or(frontField(front, "title"), strings.TrimSuffix(name, filepath.Ext(name)))
	all := thought.Headings(body)
	if len(all) > 0 && all[0].Level == 1 {
		title, body = body[:all[0].Body], body[all[0].Body:]
	}
	status := frontField(front, "status")
	if status != "" {
		title = strings.TrimSpace(title) + "\n\nStatus: " + status
	}
	return strings.TrimSpace(strings.TrimSpace(title) + "\n\n" + strings.TrimLeft(body, "\n"))
}

var frontLine = lazy.Regexp(`(?m)^[-*+|> \t]*[*_"]*([A-Za-z]+)[*_" ]*[:=|][*_ \t]*(.*)$`)

// frontField returns the value of a key of the front matter.
func frontField(front, key string) string {
	for _, m := range frontLine().FindAllStringSubmatch(front, -1) {
		if strings.EqualFold(m[1], key) {
			return strings.Trim(m[2], `"'| *`)
		}
	}
	return ""
}
