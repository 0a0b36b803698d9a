package document

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store/lazy"
)

// A property is something that a record says of itself: a field, a cell of a table, a line of its header, or a section.
type property struct {
	label     string // in lower case, without markup; "" for a line or a cell that has none
	value     string
	isSection bool
}

type properties []property

// values returns those of the properties whose label matches.
func (all properties) values(label *regexp.Regexp) (found []string) {
	for _, p := range all {
		if label.MatchString(p.label) {
			found = append(found, p.value)
		}
	}
	return found
}

var (
	fenced = lazy.Regexp("(?ms)^ *(?:```|~~~).*?^ *(?:```|~~~)")
	// aboutRecord matches the titles of sections whose fields are about the record, wherever they stand.
	aboutRecord = lazy.Regexp(`meta|header|propert|record|history|log$|status$`)
)

// propertiesOf returns the fields and the sections of a record's body, and its header, which is what comes before the first section.
func propertiesOf(body string) (all properties, header string) {
	body = fenced().ReplaceAllString(comment().ReplaceAllString(body, ""), "")
	headings := thought.Headings(body)
	header = body
	var sections properties
	for i, h := range headings {
		end := len(body)
		if i+1 < len(headings) {
			end = headings[i+1].Start
		}
		title, value, _ := strings.Cut(strings.ReplaceAll(h.Title, "：", ":"), ":")
		section := property{labelOf(title), strings.TrimSpace(value + "\n" + body[min(h.Body, end):end]), true}
		isTitle := i == 0 && !h.InTemplate && !statusLabel().MatchString(section.label)
		isNested := i > 1 && h.Level > headings[1].Level // it may be about something else, such as one of the options
		if isNested && statusLabel().MatchString(section.label) {
			sections = append(sections, property{"nested status", section.value, true})
		}
		if isTitle || isNested {
			continue
		}
		if section.value == "" && statusLabel().MatchString(section.label) && i+1 < len(headings) && headings[i+1].Level > h.Level {
			section.value = headings[i+1].Title
		}
		if sections == nil {
			header = body[:h.Start]
		}
		if sections == nil && !h.InTemplate || aboutRecord().MatchString(section.label) {
			sections = append(sections, section.fields()...)
		}
		sections = append(sections, section)
	}
	return append(fieldsOf(header), sections...), header
}

// fields returns those within a section. A Status section is read as a whole, since it may be a history, so only its date counts.
func (p property) fields() properties {
	isStatus := statusLabel().MatchString(p.label)
	return slices.DeleteFunc(fieldsOf(p.value).labelled(), func(field property) bool { return isStatus && !dateLabel().MatchString(field.label) })
}

func (all properties) labelled() properties {
	return slices.DeleteFunc(all, func(p property) bool { return p.label == "" })
}

var notLetters = lazy.Regexp(`[^\pL\pM]+`)

func labelOf(text string) string {
	return strings.TrimSpace(notLetters().ReplaceAllString(strings.ToLower(norm.NFKC.String(text)), " "))
}

var (
	// nextField matches what stands between two fields on one line.
	nextField = lazy.Regexp(`<br */?>| [·•] |[ .,;|—–-]+(\*\*[\pL ]+(?::\*\*|\*\*:))|[.,;|—–] +((?i:status|date):)`)
	cellEnd   = lazy.Regexp(`(?i)</t[dh]>\s*`)
	badge     = lazy.Regexp(`!\[[^\]]*\]\([^)]*/badge/(\w+)-([^-)]+(?:--[^-)]+)*)[^)]*\)`)
	htmlTag   = lazy.Regexp(`(?i)</?(?:a|b|i|p|em|strong|span|div|font|center|table|thead|tbody|tr|td|th|dl|dt|dd|sub|small)\b[^>]*>`)
	fieldLine = lazy.Regexp(`^(\PL*\pL[^:：=|]{0,40})[:：=](.*)`)
	tableRule = lazy.Regexp(`^[-:| ]*\|[-:| ]*$`)
)

// fieldsOf reads lines such as "- Status: accepted", and tables with their labels in the first column or in the first row.
// A label that has no value in its line takes the next line.
func fieldsOf(text string) (all properties) {
	text = badge().ReplaceAllStringFunc(text, func(image string) string {
		return strings.ReplaceAll(badge().ReplaceAllString(image, "\n$1: $2\n"), "--", "-")
	})
	text = htmlTag().ReplaceAllString(cellEnd().ReplaceAllString(text, "|"), "")
	lines := strings.Split(nextField().ReplaceAllString(unticked().ReplaceAllString(text, ""), "\n$1$2"), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" || tableRule().MatchString(line) })
	var columns []string
	for i, line := range lines {
		cells := strings.Split(strings.Trim(line, "|> "), "|")
		field := fieldLine().FindStringSubmatch(line)
		if len(cells) > 1 && (field == nil || strings.HasPrefix(line, "|")) {
			all = append(all, property{label: labelOf(cells[0]), value: cells[1]})
			for column := range min(len(cells), len(columns)) {
				all = append(all, property{label: labelOf(columns[column]), value: cells[column]})
			}
			if columns == nil {
				columns = cells
			}
			continue
		}
		columns = nil
		p := property{value: line}
		if field != nil && !strings.HasPrefix(line, "#") {
			p = property{label: labelOf(field[1]), value: strings.Trim(field[2], `"'*_ `)}
		} else if statusLabel().MatchString(labelOf(line)) && !strings.HasPrefix(line, "#") {
			p = property{label: labelOf(line)}
		}
		if p.value == "" && i+1 < len(lines) && !fieldLine().MatchString(lines[i+1]) {
			p.value = lines[i+1]
		}
		all = append(all, p)
	}
	return all
}
