package document

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

// A Reference is the absolute path of a record, or else its number.
type Reference struct {
	Path   string
	Number int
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
	for _, m := range relation.FindAllStringSubmatch(partly().ReplaceAllString(withoutCancelled(text), ""), -1) {
		named := laterRelation().ReplaceAllString(m[1], "")
		for _, l := range link().FindAllStringSubmatch(named, -1) {
			target, err := url.PathUnescape(l[2])
			if err != nil { // the name has a percent sign of its own
				target = l[2]
			}
			if strings.Contains(target, "://") && !strings.HasSuffix(target, ".md") {
				continue
			}
			found = append(found, Reference{filepath.Join(filepath.Dir(file), target), numberIn(path.Base(target))})
		}
		for _, n := range number().FindAllStringSubmatch(link().ReplaceAllString(named, "link"), -1) {
			value, _ := strconv.Atoi(n[1]) // the pattern admits only numbers
			found = append(found, Reference{Number: value})
		}
	}
	return found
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
