//go:build !linux

package cli

import (
	"io/fs"
	"os"
	"path/filepath"
)

// maxSearched bounds the files that stdoutPath looks at.
const maxSearched = 100_000

// stdoutPath returns the absolute path of the file that the shell has sent stdout to, if that is in or below the working folder. Otherwise it returns "".
func stdoutPath() (found string) {
	out, err := os.Stdout.Stat()
	dir, dirErr := os.Getwd()
	if err != nil || dirErr != nil || !out.Mode().IsRegular() {
		return ""
	}
	searched := 0
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error { // what cannot be read is passed over
		searched++
		switch {
		case searched > maxSearched:
			return fs.SkipAll
		case err != nil:
			return fs.SkipDir
		case d.IsDir() && path != dir && isForeign(d.Name()):
			return fs.SkipDir
		}
		if info, err := d.Info(); err == nil && os.SameFile(info, out) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}
