// Package disk has the operations on files that several parts of thinklog need.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// DraftSuffix ends the name of a file that Replace has not finished, which only a kill leaves behind.
// The name starts with that of the file which it was to replace.
const DraftSuffix = ".part"

// Replace has write fill an empty file, which only its owner can read, and then puts that at path in one step.
// If write fails, what is at path stays as it was. A nil error means that the new file is on disk, which costs two fsyncs.
func Replace(path string, write func(draft *os.File) error) error {
	return replace(path, Rename, func(draft *os.File) error {
		if err := write(draft); err != nil {
			return err
		}
		return draft.Sync()
	})
}

// WriteCache is Replace for a file that may be lost with the power. It does not wait for the disk.
func WriteCache(path string, content []byte) error {
	return replace(path, os.Rename, func(draft *os.File) error {
		_, err := draft.Write(content)
		return err
	})
}

func replace(path string, rename func(from, to string) error, write func(draft *os.File) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*"+DraftSuffix)
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)} // the draft's name would mean nothing to the user
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Close()); err != nil { // Windows cannot rename an open file
		return err
	}
	return rename(draft.Name(), path)
}

// Rename renames a finished file and syncs its folder, so that the new name outlasts a loss of power.
// It does without the sync where there is none: on Windows, on some network drives, and in a folder that may not be read.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil || runtime.GOOS == "windows" {
		return err
	}
	dir, err := os.Open(filepath.Dir(to))
	if err == nil {
		defer dir.Close()
		err = dir.Sync()
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// Exists reports whether path leads to a file or a folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
