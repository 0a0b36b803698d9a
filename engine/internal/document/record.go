package document

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/lazy"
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
	// OddStatus says that it has a status which is not known, and is taken for proposed.
	OddStatus bool
	Origin    Origin
	Date      time.Time // zero if it has none
	// ReplacedBy and Replaces are the other records that it names as such.
	ReplacedBy, Replaces []Reference
}

// A Reference is the absolute path of a record, or else its number.
type Reference struct {
	Path   string
	Number int
}

var (
	numbered     = lazy.Regexp(`(?i)^(?:(?:[a-z]+[-_])?(?:adr|dr)[-_ ]?)?(\d+)`)
	recordFolder = lazy.Regexp(`(?i)adr|decision`)
	templateName = lazy.Regexp(`(?i)(?:^|[-_. ])templates?(?:$|[-_. ])`)
	onlyTemplate = lazy.Regexp(`(?i)^\d+[-_ ]+(?:m?adr[-_ ])?template\.`)
	indexName    = lazy.Regexp(`(?i)^_?(?:readme|index|toc|summary)\.`)
)

// nameOf returns what a record is called: its file's name or, if it has a folder of its own, that folder's.
func nameOf(file string) string {
	if name := filepath.Base(file); !indexName().MatchString(name) {
		return name
	}
	return filepath.Base(filepath.Dir(file))
}

// ParseRecord reads a record in any of the common styles. ok is false for an index page, a template or another document.
func ParseRecord(file, text string) (r Record, ok bool) {
	name, folder := nameOf(file), filepath.Base(filepath.Dir(file))
	r = Record{Path: file}
	if m := numbered().FindStringSubmatch(name); m != nil {
		r.Number, _ = strconv.Atoi(m[1]) // one that is too long is no number
	}
	if name == folder {
		if folder = filepath.Base(filepath.Dir(filepath.Dir(file))); !numbered().MatchString(name) {
			return r, false
		}
	}
	if (r.Number == 0 || onlyTemplate().MatchString(name)) && templateName().MatchString(name) || strings.EqualFold(strings.TrimSuffix(folder, "s"), "template") {
		return r, false
	}
	front, body := cutFrontMatter(text)
	o := outlineOf(comment().ReplaceAllString(body, ""))
	status := cmp.Or(field(front, "status"), o.under("status"), field(o.head, "status"))
	if status == "" && !thought.Parse(body).IsDecision() && (!numbered().MatchString(name) || !recordFolder().MatchString(folder)) || strings.TrimSpace(body) == "" {
		return r, false
	}
	r.Date = firstDate(field(front, "date"), field(o.head, "date"), o.under("date"), field(status, "date"), name, folder)
	r.Status, r.OddStatus = statusOf(status)
	relations := strings.Join([]string{status, front, o.head, o.under("status"), o.under("links")}, "\n")
	r.ReplacedBy, r.Replaces = references(file, replacedBy(), relations), references(file, replaces(), relations)
	if r.ReplacedBy != nil {
		r.Status, r.OddStatus = Superseded, false
	}
	r.Text = withFrontMatter(strings.TrimSpace(body), front, name)
	r.Origin = OriginOf(text)
	r.Date = cmp.Or(r.Origin.Time, r.Date)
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

var fenced = lazy.Regexp("(?ms)^ *(?:```|~~~).*?^ *(?:```|~~~)")

func outlineOf(body string) outline {
	body = fenced().ReplaceAllString(body, "")
	o, all := outline{head: body, sections: map[string]string{}}, thought.Headings(body)
	for i, h := range slices.Backward(all) {
		end := len(body)
		if i+1 < len(all) {
			end = all[i+1].Start
		}
		name, value, _ := strings.Cut(h.Title, ":")
		name = strings.ToLower(strings.Trim(name, "*_ 0123456789."))
		if i > 0 || h.InTemplate || name == "status" {
			o.head = body[:h.Start]
		}
		// One that is within another section, such as Decision, is about something else.
		if i < 2 || h.Level <= all[1].Level {
			o.sections[name] = strings.TrimSpace(value + "\n" + body[min(h.Body, end):end])
		}
	}
	return o
}

func (o outline) under(name string) string { return o.sections[name] }

var fieldLine = lazy.Regexp(`(?m)^[-*+|> \t]*[*_"]*([A-Za-z]+)[*_" ]*[:=|][*_ \t]*(.*)$`)

// field returns the value of a line such as "- Status: accepted", "**Status**: accepted" or "| Status | accepted |".
func field(text, name string) string {
	for _, m := range fieldLine().FindAllStringSubmatch(text, -1) {
		if strings.EqualFold(m[1], name) {
			return strings.Trim(m[2], `"'| *`)
		}
	}
	return ""
}

// Means reports whether a reference that from has is to r. A link that leads nowhere still counts by its number.
func (ref Reference) Means(r, from *Record) (byPath, byNumber bool) {
	byPath = ref.Path == r.Path || ref.Path == filepath.Dir(r.Path) && r.hasOwnFolder() || ref.Path+".md" == r.Path
	return byPath, ref.Number != 0 && ref.Number == r.Number && r.collection() == from.collection()
}

func (r *Record) hasOwnFolder() bool { return nameOf(r.Path) != filepath.Base(r.Path) }

// collection returns the folder within which the record's number is unique.
func (r *Record) collection() string {
	if r.hasOwnFolder() {
		return filepath.Dir(filepath.Dir(r.Path))
	}
	return filepath.Dir(r.Path)
}
