package git

import (
	"fmt"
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

// Versions returns the versions of a file on the line that leads to HEAD, the latest first.
func (r *Repository) Versions(path string) ([]Version, error) {
	return r.versions(path, "--first-parent", "HEAD")
}

// VersionsOnAnyBranch is like Versions, for all that any local or remote branch has had.
func (r *Repository) VersionsOnAnyBranch(path string) ([]Version, error) {
	return r.versions(path, "--branches", "--remotes")
}

func (r *Repository) versions(path string, revisions ...string) (versions []Version, err error) {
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
