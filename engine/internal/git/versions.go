package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Version is a file as one commit left it. Its Content is "" if the commit deleted it.
type Version struct {
	Time    time.Time
	Content string
}

// maxVersions bounds how far back a file is read.
const maxVersions = 100

// UsualTrunks are main branches, besides a remote's default branch.
var UsualTrunks = []string{"main", "master", "trunk", "develop", "dev"}

// Trunks returns the tips of the main branches, local and remote. If one of them is checked out, those of other names are in others.
func (r *Repository) Trunks() (tips, others []string) {
	branches, _ := r.Branches() // after a failure there are none
	names := slices.Clone(UsualTrunks)
	for _, b := range branches {
		if b.Default {
			names = append(names, b.Name)
		}
	}
	for _, b := range branches {
		switch {
		case !slices.Contains(names, b.Name):
		case b.Name != r.branch && slices.Contains(names, r.branch):
			others = append(others, b.Tip)
		default:
			tips = append(tips, b.Tip)
		}
	}
	return tips, others
}

// Base returns the latest commit that HEAD shares with any of these, or "".
func (r *Repository) Base(tips []string) string {
	out, _ := r.run("", append([]string{"merge-base", "HEAD"}, tips...)...) // it fails if there is none
	return strings.TrimSpace(out)
}

// Versions returns the versions of a file in the commits that git rev-list gives for these arguments, the latest first.
func (r *Repository) Versions(path string, revisions ...string) (versions []Version, err error) {
	args := append([]string{"rev-list", "--timestamp", fmt.Sprint("--max-count=", maxVersions)}, revisions...)
	commits, err := r.run("", append(args, "--", literal([]string{path})[0])...)
	if commits == "" || err != nil {
		return nil, err
	}
	var objects strings.Builder
	for line := range strings.Lines(commits) {
		seconds, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		versions = append(versions, Version{Time: unixTime(seconds)})
		objects.WriteString(hash + ":" + path + "\n")
	}
	// Each object comes as its size, a line break, its content and another line break. One that is missing has only a line that says so.
	rest, err := r.run(objects.String(), "cat-file", "--batch=%(objectsize)")
	for i := range versions {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		if size, err := strconv.Atoi(header); err == nil && size < len(rest) {
			versions[i].Content, rest = rest[:size], rest[size+1:]
		}
	}
	return versions, err
}
