package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/formats"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/record"
)

// maxRecord is far above the size of any exported record.
const maxRecord = 8 << 20

// recordFile is the file of one decision record.
type recordFile struct {
	name   string // "" until it is written
	number int64
	origin document.Origin
	text   string
}

// recordFolder is a folder of decision records that other journals and people also write to.
type recordFolder struct {
	path     string
	exported map[int64][]*recordFile // the files that thinklog wrote, by the minute of their decisions
	byHandle map[string]*recordFile
	used     map[int64]bool
	highest  int64
}

// RecordFiles writes decision records to a folder. A record that is there keeps its file, and a new one gets a number that no file has.
func (x *Exporter) RecordFiles(ctx context.Context, path string, warn func(string)) error {
	if warn == nil {
		warn = func(string) {}
	}
	folder, err := readRecordFolder(path)
	if err != nil {
		return err
	}
	// A record names the number of the one that replaces it, so all get their numbers first.
	files := map[string]*recordFile{}
	err = x.eachTrace(ctx, func(t *record.Trace) error {
		for _, r := range formats.DecisionRecords(t) {
			files[r.Entry.UID] = folder.place(r)
		}
		return nil
	})
	if err != nil {
		return err
	}
	numberOf := func(id int64, uid string) int64 {
		f := cmp.Or(files[uid], folder.byHandle[record.Short(uid)])
		if f != nil {
			return f.number
		}
		if folder.used[id] {
			return 0
		}
		return id
	}
	return x.eachTrace(ctx, func(t *record.Trace) error {
		for _, r := range formats.NumberedRecords(t, numberOf) {
			f := files[r.Entry.UID]
			switch {
			case f == nil: // Its workflow chose it during this export.
				continue
			case f.origin.Edited:
				warn(f.name + " was edited, and is left as it is")
			case document.SameRecord(f.text, r.Text):
			case f.knowsMore(r) && progress(f.text) == progress(r.Text):
			case f.knowsMore(r) && progress(f.text) > progress(r.Text):
				warn(f.name + " has its status from links that this journal lacks, and is left as it is: sync first, or delete it")
			default:
				if err := folder.write(f, r); err != nil {
					return err
				}
			}
			x.Count++
		}
		return nil
	})
}

// knowsMore reports whether the file names an entry that r is not linked with, as when another machine has superseded it.
func (f *recordFile) knowsMore(r formats.DecisionRecord) bool {
	known := r.Text
	for _, uid := range r.Entry.UIDs {
		known += record.Short(uid)
	}
	return slices.ContainsFunc(f.origin.Linked, func(handle string) bool { return !strings.Contains(known, handle) })
}

// progress ranks a record's status by how late in a decision's life it comes.
func progress(text string) int {
	return slices.IndexFunc([]string{"proposed", "accepted", "deprecated", "rejected", "superseded"}, func(status string) bool {
		return strings.HasPrefix(text, "---\nstatus: "+status)
	})
}

func readRecordFolder(path string) (*recordFolder, error) {
	folder := &recordFolder{path: path, exported: map[int64][]*recordFile{}, byHandle: map[string]*recordFile{}, used: map[int64]bool{}}
	found, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, d := range found {
		digits := d.Name()[:len(d.Name())-len(strings.TrimLeft(d.Name(), "0123456789"))]
		f := &recordFile{name: d.Name()}
		if f.number, err = strconv.ParseInt(digits, 10, 32); err != nil {
			f.number = 0
		}
		folder.use(f.number)
		info, err := d.Info()
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxRecord || filepath.Ext(f.name) != ".md" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(path, f.name))
		if err != nil {
			return nil, err
		}
		f.text = strings.ReplaceAll(string(jsonl.UTF8(content)), "\r\n", "\n")
		f.origin = document.OriginOf(f.text)
		if !f.origin.Time.IsZero() {
			folder.exported[f.origin.Time.Unix()] = append(folder.exported[f.origin.Time.Unix()], f)
			folder.byHandle[f.origin.Handle] = f
		}
	}
	return folder, nil
}

func (folder *recordFolder) use(number int64) {
	folder.used[number], folder.highest = true, max(folder.highest, number)
}

// place returns the file that holds r or, if there is none, a new one. That has the entry's number if no other file does.
func (folder *recordFolder) place(r formats.DecisionRecord) *recordFile {
	minute := r.Entry.Time.Truncate(time.Minute).Unix()
	for i, f := range folder.exported[minute] {
		// The first release wrote no handle, so its files are known by their names or their words.
		if f.origin.Handle == record.Short(r.Entry.UID) || f.origin.Handle == "" && (f.name == r.Name || f.origin.MadeFrom([]string{r.Text})) {
			f.origin.Edited = !f.origin.MadeFrom([]string{r.Text}) && f.origin.Handle == "" || f.origin.Edited
			folder.exported[minute] = slices.Delete(folder.exported[minute], i, i+1)
			return f
		}
	}
	f := &recordFile{number: r.Entry.ID}
	if folder.used[f.number] {
		f.number = folder.highest + 1
	}
	folder.use(f.number)
	return f
}

func (folder *recordFolder) write(f *recordFile, r formats.DecisionRecord) error {
	flags := os.O_WRONLY | os.O_TRUNC
	if f.name == "" {
		f.name, flags = r.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL
	}
	if err := os.MkdirAll(folder.path, 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(folder.path, f.name), flags, 0o666)
	if err != nil {
		return fmt.Errorf("write a decision record: %w", err)
	}
	_, err = file.WriteString(r.Text)
	return errors.Join(err, file.Close())
}
