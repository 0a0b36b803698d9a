package checkout

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/cespare/xxhash/v2"

	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// Checked is the entries in which a review has found nothing, by their numbers. That stays so for as long as the survey is the same.
type Checked struct{ roaring64.Bitmap }

// heading names the survey, and the entry with the greatest number, since a restore can give the numbers to others.
func (c *Checkout) heading(journal *store.Reader, checked *Checked) []byte {
	var last store.Entry
	if !checked.IsEmpty() {
		last, _ = journal.Entry(int64(checked.Maximum())) // without it, the heading fits no other
	}
	return fmt.Appendln(nil, xxhash.Sum64(c.survey), last.UID)
}

func (c *Checkout) checkedFile() string { return filepath.Join(c.folder(), "checked") }

// Checked returns what KeepChecked was given for this survey, or none.
func (c *Checkout) Checked(journal *store.Reader) *Checked {
	content, _ := os.ReadFile(c.checkedFile()) // there may be none
	checked := new(Checked)
	heading, list, _ := bytes.Cut(content, []byte("\n"))
	if !c.IsSurveyed() || checked.UnmarshalBinary(list) != nil || checked.Validate() != nil || !bytes.Equal(append(heading, '\n'), c.heading(journal, checked)) {
		return new(Checked)
	}
	return checked
}

// KeepChecked spares the next review from reading those entries. If it fails, that one only takes longer.
func (c *Checkout) KeepChecked(journal *store.Reader, checked *Checked) {
	list, err := checked.MarshalBinary()
	if err == nil && c.IsSurveyed() && !c.stale {
		_ = disk.WriteCache(c.checkedFile(), append(c.heading(journal, checked), list...))
	}
}
