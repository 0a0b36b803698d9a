package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// offKey holds a time in which a project was not captured: its start and its end in Unix milliseconds. The end is 0 while it lasts.
const offKey = "capture-off:"

// Off is a folder of the home, with a file for each turn that was made while capture was off, and for each folder and
// session in which it is off. It holds only hashes. They outlast a restore, and the erasure of a project with its keys.
type Off string

// OffIn returns the Off of a home.
func OffIn(home string) Off { return Off(filepath.Join(home, "capture-off")) }

func (o Off) path(name string) string { return filepath.Join(string(o), hash(name)) }

// Has reports whether a turn of a session must stay out.
func (o Off) Has(session, turn string) bool {
	earlier, err := os.ReadFile(o.marker(session))
	return err == nil && !bytes.Contains(earlier, []byte(hash(turn))) || o.Keeps(turn)
}

// Keeps reports whether an id was added.
func (o Off) Keeps(id string) bool { return disk.Exists(o.path(id)) }

// Add keeps the turn or commit with this id out of the journal for good.
func (o Off) Add(id string) error { return o.write(o.path(id), nil) }

func (o Off) write(path string, content []byte) error {
	if err := os.MkdirAll(string(o), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

func (o Off) marker(session string) string { return o.path("marker " + session) }

// Mark keeps all turns of a session out but the earlier ones, until Unmark. If the disk is too full to list those, they stay out too.
func (o Off) Mark(session string, earlier []string) error {
	var list []byte
	for _, turn := range earlier {
		list = fmt.Appendln(list, hash(turn))
	}
	return o.write(o.marker(session), list)
}

// IsMarked reports whether Mark holds for a session.
func (o Off) IsMarked(session string) bool { return disk.Exists(o.marker(session)) }

// Unmark ends that. The turns that were added stay out.
func (o Off) Unmark(session string) error { return os.Remove(o.marker(session)) }

func (p Place) offName() string { return fmt.Sprint("folder ", p.Root, " ", p.Name) }

type period struct{ from, to int64 }

func (p period) key() string { return fmt.Sprint(offKey, p.from, " ", p.to) }

func periodsOff(r *store.Reader, id store.ID) (periods []period, err error) {
	k, err := keysOf(r, id)
	for _, value := range k.values(offKey) {
		var p period
		_, _ = fmt.Sscan(value, &p.from, &p.to) // what cannot be read counts as off
		periods = append(periods, p)
	}
	return periods, err
}

// Covers reports whether capture is off for the project at a place, or was so at any moment between two times.
func (o Off) Covers(r *store.Reader, id store.ID, at Place, from, to time.Time) (bool, error) {
	periods, err := periodsOff(r, id)
	info, missing := os.Stat(o.path(at.offName()))
	if missing == nil && !slices.ContainsFunc(periods, func(p period) bool { return p.to >= info.ModTime().UnixMilli() }) {
		return true, err // it has not been turned on since, in this folder or in another of the project
	}
	if from.Nanosecond() == 0 { // it may have been rounded down
		from = from.Add(time.Second)
	}
	for _, p := range periods {
		if p.to == 0 || from.UnixMilli() < p.to && to.UnixMilli() > p.from {
			return true, err
		}
	}
	return false, err
}

// Switch turns capture on or off for the project at a place.
func (o Off) Switch(tx *store.Tx, id store.ID, at Place, on bool, now time.Time) error {
	periods, err := periodsOff(tx.Reader, id)
	if err != nil {
		return err
	}
	next := period{from: now.UnixMilli()}
	for _, p := range periods {
		if p.to == 0 {
			next.from = min(next.from, p.from)
			err = errors.Join(err, tx.RemoveProjectKey(id, p.key()))
		}
	}
	if !on {
		return errors.Join(err, tx.AddProjectKeys(id, next.key()), o.Add(at.offName()))
	}
	next.to = now.UnixMilli()
	if next.from < next.to {
		err = errors.Join(err, tx.AddProjectKeys(id, next.key()))
	}
	if removed := os.Remove(o.path(at.offName())); !errors.Is(removed, fs.ErrNotExist) {
		err = errors.Join(err, removed)
	}
	return err
}
