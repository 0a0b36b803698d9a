package project

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Resolve returns a path without links, or as it is if it does not exist.
func Resolve(dir string) string {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return filepath.Clean(dir)
}

// WithoutLinks is Resolve for a path whose last elements need not exist. The very last is kept even if it is a link.
func WithoutLinks(name string) string {
	dir := filepath.Dir(name)
	if target, err := filepath.EvalSymlinks(dir); err == nil || dir == name {
		return filepath.Join(target, filepath.Base(name))
	}
	return filepath.Join(WithoutLinks(dir), filepath.Base(name))
}

// IsWithin reports whether a path is, or would be, in a folder, whatever links lead to either.
func IsWithin(folder, name string) bool {
	actual := func(name string) string {
		name, _ = filepath.Abs(name) // without a working folder, a relative path leads nowhere
		return Resolve(WithoutLinks(name))
	}
	within, err := filepath.Rel(actual(folder), actual(name))
	return err == nil && filepath.IsLocal(within)
}

// follow resolves a path that git wrote into a file in dir.
func follow(dir, target string) string {
	target = strings.TrimSpace(target)
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return Resolve(target)
}

// openRegular returns a file and its size, or nil if it cannot be read or is not a regular file.
func openRegular(path string) (*os.File, int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return nil, 0
	}
	f, _ := os.Open(path)
	return f, info.Size()
}

// These bound what is read of a file that should hold one path or reference, and of any other.
const (
	maxLine = 4096
	maxFile = 1 << 20
)

// readStart returns the first bytes of a regular file, or "".
func readStart(path string, limit int64) string {
	f, size := openRegular(path)
	if f == nil {
		return ""
	}
	defer f.Close()
	b := make([]byte, min(limit, size))
	n, _ := io.ReadFull(f, b)
	return string(b[:n])
}
