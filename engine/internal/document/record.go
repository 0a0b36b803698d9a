package document

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/thought"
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
	Date   time.Time // zero if it has none
	// ReplacedBy and Replaces are the other records that it names as such.
	ReplacedBy, Replaces []Reference
}

// A Reference is the absolute path of a record, or else its number.
type Reference struct {
	Path   string
	Number int
}

var (
	numbered     = regexp.MustCompile(`(?i)^(?:(?:[a-z]+[-_])?(?:adr|dr)[-_ ]?)?(\d+)`)
	recordFolder = regexp.MustCompile(`(?i)adr|decision`)
	templateName = regexp.MustCompile(`(?i)(?:^|[-_. ])templates?(?:$|[-_. ])`)
	indexName    = regexp.MustCompile(`(?i)^_?(?:readme|index|toc|summary)\.`)
)

// NameOf returns what a record is called: its file's name or, if it has a folder of its own, that folder's.
func NameOf(file string) string {
	if name := filepath.Base(file); !indexName.MatchString(name) {
		return name
	}
	return filepath.Base(filepath.Dir(file))
}

// ParseRecord reads a record in any of the common styles. ok is false for an index page, a template or another document.
func ParseRecord(file, text string) (r Record, ok bool) {
	name, folder := NameOf(file), filepath.Base(filepath.Dir(file))
	r = Record{Path: file}
	if m := numbered.FindStringSubmatch(name); m != nil {
		r.Number, _ = strconv.Atoi(m[1]) // one that is too long is no number
	}
	if name == folder {
		if folder = filepath.Base(filepath.Dir(filepath.Dir(file))); !numbered.MatchString(name) {
			return r, false
		}
	}
	if r.Number == 0 && templateName.MatchString(name) || strings.EqualFold(strings.TrimSuffix(folder, "s"), "template") {
		return r, false
	}
	front, body := cutFrontMatter(text)
	o := outlineOf(comment.ReplaceAllString(body, ""))
	status := cmp.Or(field(front, "status"), o.under("status"), field(o.head, "status"))
	if status == "" && !thought.Parse(body).IsDecision() && (!numbered.MatchString(name) || !recordFolder.MatchString(folder)) || strings.TrimSpace(body) == "" {
		return r, false
	}
	r.Date = firstDate(field(front, "date"), field(o.head, "date"), o.under("date"), field(status, "date"), name, folder)
	r.Status = statusOf(status)
	relations := strings.Join([]string{front, o.head, o.under("status"), o.under("links")}, "\n")
	r.ReplacedBy, r.Replaces = references(file, replacedBy, relations), references(file, replaces, relations)
	if r.ReplacedBy != nil {
		r.Status = Superseded
	}
	r.Text = withFrontMatter(strings.TrimSpace(body), front, name)
	return r, true
}

// withFrontMatter returns the body under a title, with the status that the front matter gives.
func withFrontMatter(body, front, name string) string {
	title := "# " + cmp.Or(field(front, "title"), strings.TrimSuffix(name, filepath.Ext(name)))
	if all := thought.Headings(body); len(all) > 0 && all[0].Level == 1 {
		title, body = body[:all[0].Body], body[all[0].Body:]
	}
	if status := field(front, "status"); status != "" {
		title = strings.TrimSpace(title) + "\n\nStatus: " + status
	}
	return strings.TrimSpace(strings.TrimSpace(title) + "\n\n" + strings.TrimLeft(body, "\n"))
}

// outline is where a record says things of itself.
type outline struct {
	head     string // what comes before its first section
	sections map[string]string
}

var fenced = regexp.MustCompile("(?ms)^ *(?:```|~~~).*?^ *(?:```|~~~)")

func outlineOf(body string) outline {
	body = fenced.ReplaceAllString(body, "")
	o, all := outline{head: body, sections: map[string]string{}}, thought.Headings(body)
	for i, h := range slices.Backward(all) {
		end := len(body)
		if i+1 < len(all) {
			end = all[i+1].Start
		}
		name, value, _ := strings.Cut(h.Title, ":")
		name = strings.ToLower(strings.Trim(name, "*_ 0123456789."))
		if o.sections[name] = strings.TrimSpace(value + "\n" + body[min(h.Body, end):end]); i > 0 || h.InTemplate || name == "status" {
			o.head = body[:h.Start]
		}
	}
	return o
}

func (o outline) under(name string) string { return o.sections[name] }

var fieldLine = regexp.MustCompile(`(?m)^[-*+|> \t]*[*_"]*([A-Za-z]+)[*_" ]*[:=|][*_ \t]*(.*)$`)

// field returns the value of a line such as "- Status: accepted", "**Status**: accepted" or "| Status | accepted |".
func field(text, name string) string {
	for _, m := range fieldLine.FindAllStringSubmatch(text, -1) {
		if strings.EqualFold(m[1], name) {
			return strings.Trim(m[2], `"'| *`)
		}
	}
	return ""
}

var (
	struck = regexp.MustCompile(`~~.*?~~`)
	// statusWord matches the first word of a line, after any date or mark.
	statusWord  = regexp.MustCompile(`(?im)^[^\pL\n]*(?:status\W+)?((?:on|in|under|not) )?(\pL+)`)
	statusWords = map[string]string{
		Accepted:   "accepted approved adopted decided implemented active final",
		Proposed:   "proposed proposal draft pending open hold review discussion wip rfc postponed deferred",
		Rejected:   "rejected declined",
		Deprecated: "deprecated obsolete withdrawn abandoned retired",
		Superseded: "superseded superceded replaced",
	}
)

// statusOf reads a status, or a history of them in which the last counts. A record that gives none is accepted.
func statusOf(text string) string {
	status := Accepted
	for _, m := range statusWord.FindAllStringSubmatch(struck.ReplaceAllString(partly.ReplaceAllString(text, ""), ""), -1) {
		for name, words := range statusWords {
			if slices.Contains(strings.Fields(words), strings.ToLower(m[2])) {
				if status = name; strings.EqualFold(m[1], "not ") {
					status = Rejected
				}
			}
		}
	}
	return status
}

var (
	partly     = regexp.MustCompile(`(?i)(?:(?:part(?:ial)?ly|in part)[ *_]+super[sc]ede[sd]|super[sc]ede[sd] (?:in part|part(?:ial)?ly|parts? of)).*`)
	replacedBy = regexp.MustCompile(`(?i)(?:super[sc]eded|replaced)[-_ *]*by\W(.*)`)
	replaces   = regexp.MustCompile(`(?im)(?:^|[.,;(] *|^[-*+|> ]+)[*_]*(?:super[sc]edes|replaces)\W(.*)`)
	link       = regexp.MustCompile(`\[([^\]]*)\]\(<?([^)>#]*)[^)]*\)`)
	number     = regexp.MustCompile(`(?i)(?:\bADR[-_ #]*|^[\s:"'\[#*]*)(\d{1,9})(?:$|[^\d/-]|-\D)`)
	// laterRelation starts what the rest of a line says of other records.
	laterRelation = regexp.MustCompile(`(?i)[.,;] *(?:and )?(?:amend|see |relate|super[sc]ede|clarif|extend).*`)
)

// references returns the records that the lines with a relation name.
func references(file string, relation *regexp.Regexp, text string) (found []Reference) {
	for _, m := range relation.FindAllStringSubmatch(struck.ReplaceAllString(partly.ReplaceAllString(text, ""), ""), -1) {
		named := laterRelation.ReplaceAllString(m[1], "")
		for _, l := range link.FindAllStringSubmatch(named, -1) {
			target, _ := url.PathUnescape(l[2])
			ref := Reference{Path: filepath.Join(filepath.Dir(file), target)}
			if n := numbered.FindStringSubmatch(path.Base(target)); n != nil {
				ref.Number, _ = strconv.Atoi(n[1])
			}
			found = append(found, ref)
		}
		for _, n := range number.FindAllStringSubmatch(link.ReplaceAllString(named, "link"), -1) {
			value, _ := strconv.Atoi(n[1]) // the pattern admits only numbers
			found = append(found, Reference{Number: value})
		}
	}
	return found
}

// Means reports whether a reference that from has is to r. A link that leads nowhere still counts by its number.
func (ref Reference) Means(r, from *Record) (byPath, byNumber bool) {
	byPath = ref.Path == r.Path || ref.Path == filepath.Dir(r.Path) && NameOf(r.Path) != filepath.Base(r.Path) || ref.Path+".md" == r.Path
	return byPath, ref.Number != 0 && ref.Number == r.Number && r.collection() == from.collection()
}

// collection returns the folder within which the record's number is unique.
func (r *Record) collection() string {
	if NameOf(r.Path) != filepath.Base(r.Path) {
		return filepath.Dir(filepath.Dir(r.Path))
	}
	return filepath.Dir(r.Path)
}
