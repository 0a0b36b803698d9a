package main_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func (h home) glob(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(h.Dir, pattern))
	check(h.t, err)
	return paths
}

func (h home) vectorFiles() []string {
	return append(h.glob("index/meaning/*-0*"), h.glob("database/index/meaning/*-0*")...)
}

// vectorBytes returns the only file of vectors, without its header.
func (h home) vectorBytes() []byte {
	h.t.Helper()
	files := h.vectorFiles()
	if len(files) != 1 {
		h.t.Fatalf("the files of vectors are %v", files)
	}
	content, err := os.ReadFile(files[0])
	check(h.t, err)
	return content[64:]
}

// overwrite changes a file in place, so that those who have it mapped see the change.
func overwrite(path string, change func(content []byte)) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	change(content)
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.Write(content)
	return err
}

func TestErasureLeavesNoTraceInTheVectors(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]func(home){
		"as they are":         func(home) {},
		"without their model": func(h home) { check(h.t, os.RemoveAll(filepath.Join(h.Dir, "model"))) },
		"with a stray copy": func(h home) {
			check(h.t, os.WriteFile(h.vectorFiles()[0]+".lock", h.vectorBytes(), 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := meaningHome(t, 20)
			want, running := h.vectorBytes(), h.serve()
			running.think(strings.Repeat("The screen is sluggish. ", 200)) // several pieces
			h.waitForVectors(22)
			firstHit(t, running.recall("slow page"), 22)
			before(h)
			h.run("erase", "22", "--yes")
			if !bytes.Equal(h.vectorBytes(), want) {
				t.Error("the vectors are not as they were before the erased thought was written")
			}
			lacks(t, running.recall("slow page"), "#22")
		})
	}
}

func TestVectorsOutliveReindex(t *testing.T) {
	t.Parallel()
	h := meaningHome(t, 300)
	want := h.vectorBytes()
	h.run("reindex")
	if !bytes.Equal(h.vectorBytes(), want) {
		t.Error("reindex changed the vectors")
	}
	firstHit(t, h.run("recall", question), 1)
}

func TestVectorsOfAnotherHistoryAreNotUsed(t *testing.T) {
	t.Parallel()
	for name, restore := range map[string]func(home, string){
		"restore": func(h home, backup string) { h.run("restore", "--yes", backup) },
		"by hand": home.restore,
	} {
		t.Run(name, func(t *testing.T) {
			h := meaningHome(t, 3)
			backup := h.backup()
			h.run("think", "The screen is sluggish.")
			restore(h, backup)
			h.run("think", "Pin the compiler.") // it gets the same number
			c := h.serve()
			lacks(t, c.recall("slow page"), "#5")
			h.waitForVectors(5)
			lacks(t, c.recall("slow page"), "#5")
		})
	}
}

var fileFaults = map[string]func(path string) error{
	"deleted":   os.Remove,
	"emptied":   func(path string) error { return os.Truncate(path, 0) },
	"cut short": func(path string) error { return os.Truncate(path, 70) },
	"header":    func(path string) error { return overwrite(path, func(b []byte) { b[3] ^= 1 }) },
	"content": func(path string) error {
		return overwrite(path, func(b []byte) {
			for i := 64; i < len(b); i += 7 {
				b[i] ^= 0x55
			}
		})
	},
}

func TestABrokenModelFallsBackToWords(t *testing.T) {
	t.Parallel()
	skipUnlessOpenFilesMove(t)
	for _, name := range firstOrAll(slices.Sorted(maps.Keys(fileFaults))...) {
		fault := fileFaults[name]
		t.Run(name, func(t *testing.T) {
			h := meaningHome(t, 3)
			want, running := h.vectorBytes(), h.serve()
			firstHit(t, running.recall(question), 1)
			check(t, fault(h.glob("model/*.thinklog-model")[0]))
			for _, c := range []client{running, h.serve()} {
				reply := c.recall("idempotency")
				hits(t, reply, 1)
				contains(t, reply, "by words only", "thinklog doctor")
			}
			contains(t, h.fail("model", "status"), "the model cannot be used", "thinklog model install "+tinyModel(t))
			report, _ := h.Run("doctor")
			contains(t, report, "FAIL  model: the model cannot be used")
			contains(t, h.stderr("setup", "cursor", "--model"), "the model cannot be used")

			h.run("model", "install", "--no-wait", tinyModel(t))
			firstHit(t, running.recall(question), 1)
			if !bytes.Equal(h.vectorBytes(), want) {
				t.Error("the same model did not keep its vectors")
			}
		})
	}
}

func TestBrokenVectorsAreMadeAgain(t *testing.T) {
	t.Parallel()
	skipUnlessOpenFilesMove(t)
	for _, name := range firstOrAll(slices.Sorted(maps.Keys(fileFaults))...) {
		fault := fileFaults[name]
		t.Run(name, func(t *testing.T) {
			h := meaningHome(t, 3)
			check(t, fault(h.vectorFiles()[0]))
			hits(t, h.run("recall", question))
			hits(t, h.run("recall", "idempotency"), 1)
			if name != "deleted" {
				contains(t, h.stderr("recall", question), "vectors are damaged")
				report, _ := h.Run("doctor")
				contains(t, report, "FAIL  model: some vectors are damaged", "0 of 4")
			}
			contains(t, h.run("model", "install", tinyModel(t)), "4 of 4")

			running := h.serve()
			firstHit(t, running.recall(question), 1)
			check(t, fault(h.vectorFiles()[0]))
			hits(t, running.recall("idempotency"), 1)
			h.waitForVectors(4)
			firstHit(t, running.recall(question), 1)
		})
	}
}
