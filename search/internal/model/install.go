package model

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinklog/thinklog/search/internal/encoder"
	"github.com/thinklog/thinklog/search/internal/filelock"
	"github.com/thinklog/thinklog/search/internal/hub"
	"github.com/thinklog/thinklog/search/internal/tokenizer"
	"github.com/thinklog/thinklog/store/disk"
)

// downloadFolder keeps what was downloaded until the model is installed, so that another try goes on from there.
const downloadFolder = "download"

// fileSuffix ends the name of every model's file, so that clean deletes none of the user's.
const fileSuffix = ".thinklog-model"

// Install makes the named model the current one. The name is as in meaning.Index's Install.
// A model that is installed and intact is not downloaded again. After an error, the earlier model stays.
func (f *Folder) Install(ctx context.Context, name string, client hub.Client) error {
	repo, isPinned := pinned(name)
	folder, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	stat, statErr := os.Stat(folder)
	return f.exclusively(func() error {
		installed, _ := f.Info() // it has no name if there is none, or if it cannot be read
		switch {
		case isPinned:
		case statErr == nil && stat.IsDir():
			return f.installFolder(ctx, folder, Info{Name: folder})
		case f.has(folder, ""): // the folder that it came from is no longer needed
			return nil
		case statErr != nil && installed.Name == folder:
			return fmt.Errorf("the installed model is damaged, and its folder %s is gone: put that back, or install another model", name)
		case statErr == nil:
			return fmt.Errorf("%s is a file: name the folder that holds the model's config.json", name)
		case strings.Count(name, "/") != 1 || strings.ContainsAny(name[:1], "./~"):
			return fmt.Errorf("there is no folder %s: name a model's folder, a model on the Hugging Face hub as OWNER/NAME, or multilingual", name)
		default:
			repo = hub.Repo{Name: name}
		}
		if f.has(repo.Name, repo.Revision) {
			return nil
		}
		download, err := client.Download(repo, filepath.Join(f.dir, downloadFolder))
		if err == nil {
			err = fetch(ctx, download)
		}
		if err != nil {
			return fmt.Errorf("install %s: %w", repo.Name, err)
		}
		return f.installFolder(ctx, download.Folder(), Info{Name: repo.Name, Revision: download.Revision()})
	})
}

// has reports whether the named model is installed and intact. A revision of "" stands for any.
func (f *Folder) has(name, revision string) bool {
	info, err := f.Info()
	if err != nil || info.Name != name || revision != "" && info.Revision != revision {
		return false
	}
	_, err = f.Current()
	return err == nil
}

func (f *Folder) exclusively(change func() error) error {
	lock, err := filelock.Try(f.dir, "install")
	if err != nil {
		return err
	}
	if lock == nil {
		return errors.New("another thinklog process is installing a model: let it finish or end it, then try again")
	}
	return lock.While(change)
}

// fetch downloads the small files first, so that a model which is not supported is refused before its weights are fetched.
func fetch(ctx context.Context, download *hub.Download) error {
	read := func(name string) ([]byte, error) {
		path, err := download.Fetch(ctx, name)
		if err != nil {
			return nil, err
		}
		return tokenizer.ReadFile(path)
	}
	needed, err := encoder.Files(read)
	if err != nil {
		return err
	}
	if _, err := readSettings(read); err != nil {
		return err
	}
	if _, err := tokenizer.Files(read); err != nil {
		return err
	}
	for _, name := range needed {
		if _, err := download.Fetch(ctx, name); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("it has no %s: choose a model whose weights are in that file", name)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) installFolder(ctx context.Context, folder string, info Info) error {
	c, err := convert(ctx, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("install %s: %w; a model's folder needs config.json, model.safetensors and tokenizer.json", info.Name, err)
	} else if err != nil {
		return fmt.Errorf("install %s: %w", info.Name, err)
	}
	info.File = strings.ToLower(rand.Text()) + fileSuffix
	if err := f.publish(c, info); err != nil {
		return fmt.Errorf("install %s: %w; make sure that %s is writable and has free space", info.Name, err, f.dir)
	}
	_ = f.clean(info.File) // the next install or removal deletes what is left
	return nil
}

// publish writes the model's file, and then the one that names it as the current model.
func (f *Folder) publish(c *converted, info Info) error {
	path := filepath.Join(f.dir, info.File)
	err := disk.Replace(path, func(draft *os.File) (err error) {
		if err := c.write(draft); err != nil {
			return err
		}
		info.Bytes, err = draft.Seek(0, io.SeekCurrent)
		return err
	})
	if err != nil {
		return err
	}
	err = disk.Replace(filepath.Join(f.dir, currentFile), func(draft *os.File) error { return json.NewEncoder(draft).Encode(info) })
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// clean deletes the downloads, the drafts, and every model's file but keep. It leaves what a user has put in the folder.
func (f *Folder) clean(keep string) error {
	f.Close()
	files, err := os.ReadDir(f.dir)
	for _, file := range files {
		name := file.Name()
		isDraft := strings.HasSuffix(name, disk.DraftSuffix) && (strings.Contains(name, fileSuffix) || strings.HasPrefix(name, currentFile))
		isOld := strings.HasSuffix(name, fileSuffix) && name != keep
		if name == downloadFolder || file.Type().IsRegular() && (isDraft || isOld) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(f.dir, name)))
		}
	}
	return err
}

// Remove deletes the model and any unfinished download.
func (f *Folder) Remove() error {
	if _, err := os.Stat(f.dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return f.exclusively(func() error { return errors.Join(os.RemoveAll(filepath.Join(f.dir, currentFile)), f.clean("")) })
}
