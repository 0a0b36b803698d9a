package cli

import (
	"os"
	"path/filepath"
)

// stdoutPath returns the absolute path of the file that the shell has sent stdout to, or "".
func stdoutPath() string {
	path, _ := os.Readlink("/proc/self/fd/1") // a pipe has a name that is no path
	if !filepath.IsAbs(path) {
		return ""
	}
	return path
}
