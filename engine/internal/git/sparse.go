package git

import "strings"

// LeavesOut reports whether a sparse checkout keeps a file off the disk, although the index has it.
func (r *Repository) LeavesOut(path string) (bool, error) {
	out, err := r.run("", "ls-files", "-t", "--", literal([]string{path})[0])
	return strings.HasPrefix(out, "S "), err
}
