package eval

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"strconv"
)

//go:embed testdata
var data embed.FS

// These sets are never fitted on.
const (
	Unseen = "unseen-journals"
	German = "german-journals"
)

// Sets names the sets of labelled journals in English. testdata/README.md describes them.
func Sets() []string { return []string{"journals", "more-journals", Unseen} }

// Requests returns ordinary requests that fit any project, and that no thought answers.
func Requests() ([]Item, error) { return ReadLines[Item](data, "testdata/requests.jsonl") }

// MoreRequests returns others of the same kind, for the trainer.
func MoreRequests() ([]Item, error) { return ReadLines[Item](data, "testdata/more-requests.jsonl") }

// Journals is some invented projects, with the questions that a later conversation asks.
type Journals struct {
	// Thoughts is the documents in the order of their import, so that the nth is entry n.
	Thoughts  []Item
	Questions []Item
	Projects  []string
}

// ReadJournals reads one of the Sets, or projects such as "journals/clinic". Each item gets the name of its folder as its project.
func ReadJournals(names ...string) (j Journals, err error) {
	for _, name := range names {
		err = fs.WalkDir(data, path.Join("testdata", name), func(file string, _ fs.DirEntry, err error) error {
			if err != nil || path.Base(file) != "corpus.jsonl" {
				return err
			}
			return j.add(path.Dir(file))
		})
		if err != nil {
			break
		}
	}
	return j, err
}

func (j *Journals) add(folder string) error {
	j.Projects = append(j.Projects, path.Base(folder))
	for file, list := range map[string]*[]Item{"corpus.jsonl": &j.Thoughts, "queries.jsonl": &j.Questions} {
		items, err := ReadLines[Item](data, path.Join(folder, file))
		if err != nil {
			return err
		}
		for _, it := range items {
			it.Project = path.Base(folder)
			*list = append(*list, it)
		}
	}
	return nil
}

var mention = regexp.MustCompile(`#(\d+)`)

// Mentioned returns the ids of the thoughts that text names by number.
func (j Journals) Mentioned(text string) (ids []string) {
	for _, m := range mention.FindAllStringSubmatch(text, -1) {
		n, err := strconv.Atoi(m[1])
		if err == nil && n >= 1 && n <= len(j.Thoughts) {
			ids = append(ids, j.Thoughts[n-1].ID)
		}
	}
	return ids
}
