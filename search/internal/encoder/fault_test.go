//go:build linux

package encoder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/search/internal/mapped"
	"github.com/thinklog/thinklog/search/internal/tinymodel"
)

func TestEncodeSurvivesAFileThatIsCutShort(t *testing.T) {
	data := convertFolder(t, writeModel(t, tinymodel.Options{Scrambled: true}))
	path := filepath.Join(t.TempDir(), "weights")
	check(t, os.WriteFile(path, data, 0o600))
	file, err := mapped.Open(path)
	check(t, err)
	defer file.Close()
	e, err := Open(file.Bytes)
	check(t, err)
	ids := randomIDs(e, 9)
	want := encode(t, e, ids)

	for eighths := range 8 {
		check(t, os.Truncate(path, int64(len(data)*eighths/8)))
		err := mapped.Guard(func() error {
			_, err := e.Encode(t.Context(), ids)
			return err
		})
		// qemu gives no address with the fault, so there it looks like any other invalid access.
		if !errors.Is(err, mapped.ErrFault) && !strings.Contains(fmt.Sprint(err), "invalid memory address") {
			t.Errorf("got %v with %d eighths of the file", err, eighths)
		}
		check(t, os.WriteFile(path, data, 0o600))
		if !slices.Equal(encode(t, e, ids), want) {
			t.Errorf("a fault at %d eighths changed the next vector", eighths)
		}
	}
}
