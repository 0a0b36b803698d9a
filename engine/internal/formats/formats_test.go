package formats

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; if that is intended, run with -update (-want +got):\n%s", name, diff)
	}
}

func TestGolden(t *testing.T) {
	for _, f := range allFormats() {
		golden(t, f.file, export(t, f.open, sampleWorkflow(), sampleSession()))
	}
	records := append(DecisionRecords(sampleWorkflow()), DecisionRecords(sampleSession())...)
	if len(records) != 3 {
		t.Errorf("got %d decision records, want 3", len(records))
	}
	for _, r := range records {
		golden(t, r.Name, r.Text)
	}
}

func TestSessionInPartsReadsAsOne(t *testing.T) {
	first, rest := sampleSession(), sampleSession()
	first.Entries, rest.Entries, rest.Continued = first.Entries[:1], rest.Entries[1:], true
	for _, open := range []func(io.Writer) Writer{NewMarkdown, NewHTML} {
		if diff := cmp.Diff(export(t, open, sampleSession()), export(t, open, first, rest)); diff != "" {
			t.Error(diff)
		}
	}
	if diff := cmp.Diff(spanIDs(decodeBoth(t, sampleSession())), spanIDs(decodeBoth(t, first, rest))); diff != "" {
		t.Error(diff)
	}
}

func TestNoTraces(t *testing.T) {
	if got := export(t, NewMarkdown); got != noTraces+"\n" {
		t.Errorf("Markdown is %q", got)
	}
	checkHTML(t, export(t, NewHTML), pageTags)
	if got := decodeBoth(t); len(got) != 0 {
		t.Errorf("got %d spans", len(got))
	}
}

func TestWriteErrorIsReported(t *testing.T) {
	for _, f := range allFormats() {
		r, closed := io.Pipe()
		r.Close()
		w := f.open(closed)
		var err error
		for i := 0; err == nil && i < 100; i++ {
			err = w.Write(sampleWorkflow())
		}
		if closeErr := w.Close(); !errors.Is(err, io.ErrClosedPipe) || !errors.Is(closeErr, io.ErrClosedPipe) {
			t.Errorf("%s: Write gave %v and Close %v", f.file, err, closeErr)
		}
	}
}

func BenchmarkEntry(b *testing.B) {
	trace := sampleSession()
	trace.Entries, trace.Continued = trace.Entries[1:2], true
	for _, f := range allFormats() {
		b.Run(f.file, func(b *testing.B) {
			w := f.open(io.Discard)
			for b.Loop() {
				if err := w.Write(trace); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
