package exchange

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
	"github.com/thinklog/thinklog/store/lazy"
)

const (
	// fileBytes is the size at which a file takes no more entries, so that it can be reviewed.
	fileBytes  = 128 << 10
	fileSuffix = ".jsonl"
)

// folder is a target that something else carries between machines. Each journal writes only in a subfolder of its own.
type folder struct {
	*run
	own string // that subfolder's name
}

func (f *folder) locate(ctx context.Context) error {
	name := f.target.name
	if project.IsWithin(f.Home, name) {
		return problem.Invalid("%s is inside the home, where it would keep erased text: choose another folder", name)
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return problem.Invalid("%s is not a folder: `thinklog import` reads a file", name)
	}
	for _, sign := range []string{"journal.db", filepath.Join("database", "purged")} {
		if disk.Exists(f.path(sign)) {
			return problem.Invalid("%s is a home: choose another folder, and sync both homes with that", name)
		}
	}
	if _, err := os.Stat(filepath.Dir(name)); err != nil && f.repeated { // a disk that is not mounted, say
		return fmt.Errorf("%s cannot be reached: %w", name, err)
	}
	return f.Importer.View(ctx, func(j *store.Reader) (err error) {
		f.holder, err = share.HolderOf(j, name, f.here)
		if err != nil {
			return err
		}
		log, err := j.Checkpoint()
		f.own = store.IDOf("writer:" + log.Origin).String()[:12]
		return err
	})
}

func (f *folder) open(context.Context) error { return nil }

func (f *folder) path(name string) string { return filepath.Join(f.target.name, name) }

func (f *folder) isOwn(name string) bool { return path.Dir(name) == f.own }

func stampOf(info fs.FileInfo) string { return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()) }

// list adds to stamps the JSONL files of the folder and of its subfolders. It follows no link, and deletes this journal's drafts.
func (f *folder) list(dir string, stamps map[string]string) error {
	found, err := os.ReadDir(f.path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, d := range found {
		name, hidden := path.Join(dir, d.Name()), strings.HasPrefix(d.Name(), ".")
		switch {
		case hidden && dir == f.own && strings.HasSuffix(name, fileSuffix+draftSuffix) && !f.DryRun:
			err = errors.Join(err, os.Remove(f.path(name)))
		case hidden:
		case d.IsDir() && dir == "":
			listErr := f.list(name, stamps)
			if name == f.own {
				err = errors.Join(err, listErr)
			} else if listErr != nil {
				f.warn("%s was passed over: %v", f.path(name), listErr)
			}
		case name == f.own:
			return fmt.Errorf("%s is where this journal writes, and is not a folder: remove it", f.path(name))
		case d.Type().IsRegular() && strings.HasSuffix(name, fileSuffix):
			if info, err := d.Info(); err == nil { // otherwise it has just gone
				stamps[name] = stampOf(info)
			}
		}
	}
	return err
}

func (f *folder) pull(ctx context.Context) error {
	stamps, holdings := map[string]string{}, f.state.Holdings
	if err := f.list("", stamps); err != nil {
		return err
	}
	maps.DeleteFunc(holdings, func(name string, _ *holding) bool { return stamps[name] == "" })
	warned := false
	for _, name := range slices.Sorted(maps.Keys(stamps)) {
		if holdings[name] == nil || holdings[name].Stamp != stamps[name] {
			if err := f.pullFile(ctx, name, stamps[name]); err != nil {
				return err
			}
		}
		if holdings[name] != nil && holdings[name].Later && !warned {
			f.noteTrouble(fmt.Errorf("%s: %w", f.path(name), ingest.ErrLater))
			warned = true
		}
	}
	return nil
}

func (f *folder) pullFile(ctx context.Context, name, stamp string) error {
	p, fault := f.read(name)
	h := &holding{Stamp: stamp, Later: errors.Is(fault, ingest.ErrLater) && !f.isOwn(name)}
	if fault != nil && !h.Later { // beside a later release's lines, the others must still arrive: they may be erasures
		return f.passOver(ctx, name, fault)
	}
	added, err := f.receive(ctx, p, h)
	if err != nil {
		return err
	}
	if f.holder.Top != "" && !f.isOwn(name) {
		f.state.Received.add(added...)
	}
	f.state.Holdings[name] = h
	return nil
}

func (f *folder) read(name string) (ingest.Parcel, error) {
	file, err := os.OpenInRoot(f.target.name, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return f.guarded.ReadParcel(file)
}

// passOver deals with a file that is damaged or half copied. If it is this journal's own, and nothing
// in it is new, it is deleted: its entries are then sent again, and it cannot keep text that is erased.
func (f *folder) passOver(ctx context.Context, name string, fault error) error {
	replace, damage := false, new(jsonl.LineError)
	if f.isOwn(name) && errors.As(fault, &damage) && !f.DryRun {
		var err error
		if replace, err = f.hasAllOf(ctx, name); err != nil {
			return err
		}
	}
	if !replace {
		f.noteTrouble(fmt.Errorf("%s was passed over, and will be read again next time: %w", f.path(name), fault))
		return nil
	}
	f.warn("%s was damaged in line %d, and is written again from the journal", f.path(name), damage.Line)
	delete(f.state.Holdings, name)
	return os.Remove(f.path(name))
}

var writtenUID = lazy.Regexp(`"uid" *: *"([0-9a-f]{32})"`)

// hasAllOf reports whether the journal has every entry whose uid is in a file. It does not parse the file, since entries may follow the damage.
func (f *folder) hasAllOf(ctx context.Context, name string) (has bool, err error) {
	content, err := os.ReadFile(f.path(name))
	if err != nil {
		return false, err
	}
	err = f.guarded.View(ctx, func(j *store.Reader) error {
		for _, m := range writtenUID().FindAllSubmatch(jsonl.UTF8(content), -1) {
			if seq, err := j.Seq(store.IDOf(string(m[1]))); seq == 0 {
				return err
			}
		}
		has = true
		return nil
	})
	return has, err
}

func (f *folder) push(ctx context.Context, gone *set) error {
	nameless, erasedProjects, err := f.newlyNameless(ctx)
	if err != nil {
		return err
	}
	var others []string
	for _, name := range slices.Sorted(maps.Keys(f.state.Holdings)) {
		h := f.state.Holdings[name]
		switch {
		case !h.Texts.Intersects(&gone.Bitmap) && (!f.isOwn(name) || !h.Blanks.Intersects(&nameless.Bitmap)):
		case !f.isOwn(name):
			others = append(others, name)
		default:
			if err := f.blank(ctx, name, h, gone); err != nil {
				return fmt.Errorf("erase text in %s: %w", f.path(name), err)
			}
		}
	}
	f.state.ErasedProjects = erasedProjects
	if others != nil {
		f.warn("erased text is still in %s that other journals wrote, such as %s; it goes when those sync, or when you delete its lines",
			plain.Count(len(others), "file"), f.path(others[0]))
	}
	due, err := f.due(ctx, gone)
	if err != nil {
		return err
	}
	err = f.send(ctx, due, fileBytes, f.deliver)
	if f.holder.Top != "" && (f.result.SentErased > 0 || slices.ContainsFunc(due, gone.has)) {
		f.warn("an erasure cannot reach git's history, which keeps any text that was committed")
	}
	return err
}

// newlyNameless returns the projects that are erased and, if those are not the ones of the last sync, their entries.
// A line that lost its text earlier still has such a project's name.
func (f *folder) newlyNameless(ctx context.Context) (entries *set, projects []store.ID, err error) {
	entries = new(set)
	err = f.guarded.View(ctx, func(j *store.Reader) (err error) {
		projects, err = j.ErasedProjects()
		if err != nil || len(projects) == 0 || slices.Equal(projects, f.state.ErasedProjects) {
			return err
		}
		seqs, err := j.Seqs(store.Filter{Projects: projects})
		entries.add(seqs...)
		return err
	})
	return entries, projects, err
}

// blank rewrites a file of this journal without the text that is gone. The other lines keep their content and their order.
func (f *folder) blank(ctx context.Context, name string, h *holding, gone *set) error {
	going := set{*roaring.And(&h.Texts.Bitmap, &gone.Bitmap)}
	if !f.DryRun {
		content, err := os.ReadFile(f.path(name))
		if err != nil {
			return err
		}
		var rewritten bytes.Buffer
		err = f.guarded.View(ctx, func(j *store.Reader) error {
			return jsonl.Read(bytes.NewReader(content), func(_ int, l *jsonl.Line, err error) error {
				if err != nil {
					return err
				}
				seq, err := j.Seq(store.IDOf(l.UID))
				if err == nil && (going.has(seq) || l.Erased && seq != 0) {
					l.Entry, err = f.blanked(j, seq, l.Entry)
				}
				return errors.Join(err, jsonl.WriteShared(&rewritten, l.Entry))
			})
		})
		if err != nil {
			return err
		}
		if err := f.write(name, rewritten.Bytes(), h); err != nil {
			return err
		}
	}
	h.Texts.AndNot(&going.Bitmap)
	h.Blanks.Or(&going.Bitmap)
	n := int(going.GetCardinality())
	f.result.Sent += n
	f.result.SentErased += n
	return nil
}

// blanked returns a line without its text and, if its project was erased, without that project's name and remote.
func (f *folder) blanked(j *store.Reader, seq int64, line record.Entry) (record.Entry, error) {
	e, err := j.Entry(seq)
	if err != nil {
		return line, err
	}
	line.Erased = true
	if e.ProjectName == "" && line.ProjectID != "" {
		line.Project, line.Remote, line.Basis = "", "", ""
	}
	return f.guarded.Outgoing(line)
}

// deliver adds to the last file only while no commit can have taken it, since two branches that both add to one file conflict.
// A new file has a name that no other branch or machine can choose.
func (f *folder) deliver(p *parcel) (*holding, error) {
	s := f.state
	h := s.Holdings[s.OpenFile]
	if h != nil && s.OpenHead == f.holder.Commit {
		content, err := os.ReadFile(f.path(s.OpenFile))
		if err == nil && len(content)+p.Len() <= fileBytes && bytes.HasSuffix(content, []byte("\n")) && f.unchanged(s.OpenFile, h) {
			return h, f.write(s.OpenFile, append(content, p.Bytes()...), h)
		}
	}
	first := roaring.Or(&p.Texts.Bitmap, &p.Blanks.Bitmap).Minimum()
	name := fmt.Sprintf("%s/%s-%08d-%s%s", f.own, f.guarded.Now().UTC().Format(time.DateOnly), first, strings.ToLower(rand.Text()[:6]), fileSuffix)
	h = new(holding)
	if err := f.write(name, p.Bytes(), h); err != nil {
		return nil, err
	}
	s.Holdings[name], s.OpenFile, s.OpenHead = h, name, f.holder.Commit
	return h, nil
}

// unchanged reports whether a file is still as h knows it. Whatever carries the folder may replace it at any time.
func (f *folder) unchanged(name string, h *holding) bool {
	info, err := os.Lstat(f.path(name))
	return err == nil && stampOf(info) == h.Stamp
}

// write gives h the stamp of the new file.
func (f *folder) write(name string, content []byte, h *holding) error {
	if err := os.MkdirAll(f.path(f.own), 0o777); err != nil {
		return fmt.Errorf("write to %s: %w", f.target.name, err)
	}
	root, err := os.OpenRoot(f.target.name)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := replaceFile(root, name, content, 0o666, true); err != nil {
		return fmt.Errorf("write to %s: %w", f.target.name, err)
	}
	h.Stamp = ""
	if info, err := root.Lstat(name); err == nil && info.Size() == int64(len(content)) {
		h.Stamp = stampOf(info)
	}
	return nil
}
