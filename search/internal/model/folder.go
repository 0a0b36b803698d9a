package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/thinklog/thinklog/search/internal/mapped"
)

// currentFile holds the Info of the installed model. The model has a file of its own,
// with a new name each time, because Windows cannot replace a file that a process has mapped.
const currentFile = "current"

// Info describes the installed model.
type Info struct {
	Name     string `json:"name"`               // on the hub, or the absolute path of the folder that it came from
	Revision string `json:"revision,omitempty"` // on the hub
	File     string `json:"file"`
	Bytes    int64  `json:"bytes"`
}

// ErrNone means that no model is installed.
var ErrNone = errors.New("no model is installed")

// Folder is where the model is installed. It is safe for concurrent use, also by many processes.
type Folder struct {
	dir string

	mu      sync.Mutex
	name    string // of file
	file    *mapped.File
	model   *Model // nil if the file has a problem
	problem error
}

// NewFolder returns the folder dir, which need not exist. Close must be called.
func NewFolder(dir string) *Folder { return &Folder{dir: dir} }

// Info reads which model is installed, without checking it.
func (f *Folder) Info() (info Info, err error) {
	content, err := os.ReadFile(filepath.Join(f.dir, currentFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return info, ErrNone
	case err != nil:
		return info, err
	case json.Unmarshal(content, &info) != nil || !filepath.IsLocal(info.File):
		return Info{}, fmt.Errorf("%s is damaged", filepath.Join(f.dir, currentFile))
	}
	return info, nil
}

// Current returns the model that is installed now, and closes the one that it replaces.
// It reads the whole of a new or changed file, and otherwise costs a few system calls.
func (f *Folder) Current() (*Model, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	info, err := f.Info()
	if err == nil && f.file != nil && f.name == info.File {
		inPlace, written := f.file.Check()
		if inPlace && !written {
			return f.model, f.problem
		}
	}
	f.release()
	if err != nil {
		return nil, err
	}
	if f.file, err = mapped.Open(filepath.Join(f.dir, info.File)); err != nil {
		return nil, err
	}
	f.name = info.File
	f.problem = mapped.Guard(func() (err error) {
		f.model, err = decode(f.file.Bytes)
		return err
	})
	return f.model, f.problem
}

func (f *Folder) release() {
	if f.model != nil {
		f.model.close()
	}
	if f.file != nil {
		f.file.Close()
	}
	f.file, f.model = nil, nil
}

// Close releases the model.
func (f *Folder) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.release()
}
