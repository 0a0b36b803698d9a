package mapped

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAFileThatIsCutShortIsAFault(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be cut short there")
	}
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, make([]byte, 1<<17), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path)
	if err := errors.Join(err, os.Truncate(path, 0)); err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	err = Guard(func() error { return os.WriteFile(path+".copy", bytes.Clone(f.Bytes), 0o600) })
	if !errors.Is(err, ErrFault) {
		t.Errorf("got %v", err)
	}
}

func TestAnotherPanicKeepsItsCauseAndPlace(t *testing.T) {
	var none []*error
	for want, read := range map[string]func() error{
		"index out of range": func() error { return *none[1] },
		"nil pointer":        func() error { return *append(none, nil)[0] },
		"a string":           func() error { panic("swordfish") },
	} {
		err := Guard(read)
		if errors.Is(err, ErrFault) || !errors.Is(err, ErrPanic) {
			t.Fatalf("%s: got %v", want, err)
		}
		if !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "mapped_test.go") || strings.Contains(err.Error(), "swordfish") {
			t.Errorf("%s: got %v", want, err)
		}
	}
}
