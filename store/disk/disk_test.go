package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "settings.json")
	want := func(content string) {
		t.Helper()
		got, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		if string(got) != content || len(files) != 1 {
			t.Fatalf("the file holds %q and the folder %v, want only a file with %q", got, files, content)
		}
	}
	for _, content := range []string{"the first", "next"} {
		if err := WriteCache(path, []byte(content)); err != nil {
			t.Fatal(err)
		}
		want(content)
	}
	failure := errors.New("the disk is full")
	err := Replace(path, func(draft *os.File) error {
		_, err := draft.WriteString("half")
		return errors.Join(err, failure)
	})
	if !errors.Is(err, failure) {
		t.Errorf("the error is %v", err)
	}
	want("next")
}

func TestAnErrorNamesTheFileAndNotItsDraft(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "missing", "report.md")
	err := WriteCache(path, nil)
	if !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "write "+path+": ") {
		t.Errorf("the error is %v", err)
	}
}
