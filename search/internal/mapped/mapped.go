// Package mapped reads files through memory that all processes share, and survives a file that is cut short meanwhile.
package mapped

import (
	"errors"
	"fmt"
	"os"
	"runtime"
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

var (
	// ErrFault is the error for a memory fault within Guard, which happens when someone has cut a mapped file short.
	ErrFault = errors.New("a file changed while it was read")
	// ErrPanic is the error for any other panic within Guard. Its cause is a bug, or a file that was overwritten in place.
	ErrPanic = errors.New("thinklog crashed while it read the index or the model")
)

// Guard runs read, and turns a panic in it into ErrFault or ErrPanic. The latter says what went wrong and where.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("%w: %v", ErrFault, cause)
		case runtime.Error:
			err = fmt.Errorf("%w: %w\n%s", ErrPanic, cause, debug.Stack())
		default: // the value may hold journal text, but its type and the stack do not
			err = fmt.Errorf("%w: a panic with a %T\n%s", ErrPanic, cause, debug.Stack())
		}
	}()
	return read()
}
