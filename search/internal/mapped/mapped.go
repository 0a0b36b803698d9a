// Package mapped reads files through memory that all processes share, and survives a file that is cut short meanwhile.
package mapped

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/blevesearch/mmap-go"
)

// File is a whole file, mapped for reading. Read its Bytes only within Guard.
type File struct {
	Bytes []byte
	path  string
	info  os.FileInfo
}

// Open maps the file at path. Close must be called.
func Open(path string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	file := &File{path: path, info: info}
	if info.Size() > 0 { // an empty file cannot be mapped
		if file.Bytes, err = mmap.Map(f, mmap.RDONLY, 0); err != nil {
			return nil, fmt.Errorf("map %s: %w", path, err)
		}
	}
	return file, nil
}

// Close unmaps the file. Nothing may be reading it.
func (f *File) Close() {
	if f.Bytes != nil {
		_ = (*mmap.MMap)(&f.Bytes).Unmap() // nothing can be done about a failed unmap
	}
}

// Check reports whether the path still leads to this file at its old size, and if so, whether the file was written to.
func (f *File) Check() (inPlace, written bool) {
	now, err := os.Stat(f.path)
	if err != nil || !os.SameFile(f.info, now) || now.Size() != f.info.Size() {
		return false, false
	}
	return true, !now.ModTime().Equal(f.info.ModTime())
}

// ErrFault is the error for a crash within Guard.
var ErrFault = errors.New("a file changed while it was read")

// Guard runs read and turns a crash in it into ErrFault. Reading a mapped file crashes if someone has cut the file short.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrFault, cause)
		}
	}()
	return read()
}
