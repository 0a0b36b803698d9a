package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/thinklog/thinklog/store/disk"
)

// backupSuffix names the copy of a file from before our last change to it.
const backupSuffix = ".thinklog.bak"

var errChanged = errors.New("another program keeps changing it; close the client and try again")

// A snapshot is a settings file as it was read.
type snapshot struct {
	path   string // as the client knows it
	target string // with links followed
	data   []byte
	info   fs.FileInfo // nil if there is no file yet
}

func readSnapshot(path string) (snapshot, error) {
	target, err := followLinks(path)
	if err != nil {
		return snapshot{}, err
	}
	s := snapshot{path: path, target: target}
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s, nil
	case err != nil:
		return s, err
	case !info.Mode().IsRegular():
		return s, errors.New("it is not a regular file")
	}
	s.info = info
	s.data, err = os.ReadFile(target)
	return s, err
}

// readDocument treats a file that does not exist as an empty one.
func readDocument(path string) (document, error) {
	s, err := readSnapshot(path)
	if err != nil {
		return nil, err
	}
	return parseDocument(path, s.data)
}

// followLinks returns the file that a write to path would reach. Unlike
// filepath.EvalSymlinks it accepts a link to a file that does not exist yet.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		// A relative link starts from where its folder really is.
		dir, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			path = filepath.Join(resolved, name)
		}
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		next, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(next) {
			next = filepath.Dir(path) + string(filepath.Separator) + next
		}
		path = next
	}
	return "", errors.New("its symbolic links form a loop")
}

// rewrite replaces the file's content with what edit makes of it, and returns
// the backup's path if it made one. If edit changes nothing, nothing is written.
// A running client may save the file at any moment and takes no lock, so the
// file is compared just before it is replaced and the edit repeated if need be.
func rewrite(path string, edit func([]byte) ([]byte, error)) (changed bool, backup string, err error) {
	const attempts = 3
	for range attempts {
		s, err := readSnapshot(path)
		if err != nil {
			return false, "", err
		}
		data, err := edit(s.data)
		if err != nil || bytes.Equal(data, s.data) {
			return false, "", err
		}
		if backup, err = s.save(data); !errors.Is(err, errChanged) {
			return err == nil, backup, err
		}
	}
	return false, "", errChanged
}

func (s snapshot) save(data []byte) (backup string, err error) {
	if s.info != nil && s.info.Mode().Perm()&0o200 == 0 {
		return "", errors.New("it is read-only")
	}
	if err := os.MkdirAll(filepath.Dir(s.target), 0o700); err != nil {
		return "", err
	}
	err = disk.Replace(s.target, func(draft *os.File) error {
		if err := fill(draft, data, s.info); err != nil {
			return err
		}
		if s.info != nil {
			// The backup goes beside the link rather than its target: settings hold keys, and the target is often in a repository.
			backup = s.path + backupSuffix
			if err := disk.Replace(backup, func(draft *os.File) error { return fill(draft, s.data, s.info) }); err != nil {
				return fmt.Errorf("make a backup: %w", err)
			}
		}
		now, err := readSnapshot(s.path)
		if err != nil || now.target != s.target || !bytes.Equal(now.data, s.data) {
			return errChanged
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return backup, nil
}

// fill writes data to a new file, and gives that the mode and owner of like, unless like is nil.
// It syncs the file at once, so that little time passes between the last look at the old file and the rename.
func fill(draft *os.File, data []byte, like fs.FileInfo) error {
	_, err := draft.Write(data)
	if like != nil {
		keepOwner(draft, like)
		err = errors.Join(err, draft.Chmod(like.Mode().Perm()))
	}
	return errors.Join(err, draft.Sync())
}
