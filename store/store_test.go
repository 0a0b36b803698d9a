package store

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/thinklog/thinklog/migrations"
	"github.com/thinklog/thinklog/store/internal/ledger"
	"github.com/thinklog/thinklog/store/internal/sqlite"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

var (
	project, session = IDOf("project"), IDOf("session")
	moment           = time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC)
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMain(m *testing.M) { os.Exit(postgrestest.Run(m)) }

// newPlace returns a function that opens one new journal, in the database that this run is for.
func newPlace(t testing.TB) (open func() *Journal) {
	home, url := t.TempDir(), postgrestest.Database(t)
	return func() *Journal {
		j := Open(home)
		if url != "" {
			j = OpenPostgres(url, t.TempDir())
		}
		t.Cleanup(func() { check(t, j.Close()) })
		return j
	}
}

func thought(text string) *Entry {
	return &Entry{Envelope: Envelope{Kind: Thought, Appended: moment, Project: project, Session: session}, Body: Body{Thought: text, SessionName: "s"}}
}

// sample has a workflow in the odd entries 1 to 7, thoughts in the even ones, and entry 3 erased by entry 9.
func sample(t testing.TB) *Journal {
	j := newPlace(t)()
	check(t, j.Update(t.Context(), func(tx *Tx) error {
		var workflow, last ID
		for i := range 4 {
			step, other := thought(fmt.Sprint("step ", i)), thought(fmt.Sprint("thought ", i))
			step.Kind, step.Workflow, step.Transition = Step, workflow, Transition{Stage: "a", Number: i + 1, Status: "CONTINUE", Due: "b"}
			if other.Tags = []string{"Tag"}; i > 0 {
				other.Links = []Link{{LinkSupersedes, last}}
			}
			check(t, tx.Append(step))
			check(t, tx.Append(other))
			workflow, last = step.Workflow, other.UID
		}
		return tx.Erase([]int64{3}, false, "author", moment)
	}))
	return j
}

func verify(t testing.TB, j *Journal) error {
	return j.View(t.Context(), func(r *Reader) error {
		_, err := r.Verify(nil)
		return err
	})
}

// The encoding of format 1 is in every hash, so it can never change.
func TestEnvelopeEncoding(t *testing.T) {
	e := Envelope{
		Seq: 258, UID: ID{1}, Kind: Step, Appended: moment, Imported: true, Project: ID{2}, Session: ID{3}, Workflow: ID{4},
		Transition: Transition{Stage: "a", Number: 7, Override: "b", Answers: true, Status: "C", Due: "d"},
		Links:      []Link{{LinkSupersedes, ID{5}}}, prev: [32]byte{6}, commitment: [32]byte{7},
	}
	padded := func(first string, size int) string { return first + strings.Repeat("00", size-1) }
	want := "0111" + "0000000000000102" + fmt.Sprintf("%016x", moment.UnixMicro()) + padded("01", 16) + padded("02", 16) + padded("03", 16) + padded("04", 16) +
		padded("06", 32) + padded("07", 32) + "00000007" + hex.EncodeToString([]byte("\x04step\x01a\x01b\x01C\x01d")) + padded("05", 16)
	encoded, err := e.encode()
	check(t, err)
	decoded, err := decodeEnvelope(encoded)
	check(t, err)
	if diff := cmp.Diff(want, hex.EncodeToString(encoded)) + cmp.Diff(e, decoded, cmp.AllowUnexported(Envelope{})); diff != "" {
		t.Error(diff)
	}
	e.Stage = "free text"
	if _, err := e.encode(); err == nil {
		t.Error("an envelope took free text")
	}
}

func TestEnvelopeWithTypedLinks(t *testing.T) {
	e := Envelope{Kind: Thought, Appended: moment, Outcome: "failed", Order: 258, Links: []Link{{LinkAbout, ID{5}}, {LinkSupersedes, ID{6}}}}
	encoded, err := e.encode()
	check(t, err)
	zeros := strings.Repeat("\x00", 15)
	if tail := string(encoded[headerSize:]); encoded[0] != 2 || tail != "\x07thought\x00\x00\x00\x00\x06failed\x00\x00\x00\x00\x00\x00\x01\x02\x05about\x05"+zeros+"\x0asupersedes\x06"+zeros {
		t.Errorf("got format %d, ending in %q", encoded[0], tail)
	}
	decoded, err := decodeEnvelope(encoded)
	if diff := cmp.Diff(e, decoded, cmp.AllowUnexported(Envelope{})); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if _, err := decodeEnvelope(encoded[:len(encoded)-1]); err == nil {
		t.Error("an envelope that is cut short decodes")
	}
}

// Erase updates a session without reading all of it. Verify reads all of it, and must agree.
func TestSessionsAgreeWithTheirEntriesAfterAnyErasure(t *testing.T) {
	j := newPlace(t)()
	rapid.Check(t, func(rt *rapid.T) {
		id, seqs := NewID(), []int64{}
		hours := rapid.Custom(func(t *rapid.T) time.Time {
			return moment.Add(time.Duration(rapid.IntRange(-2, 2).Draw(t, "hours")) * time.Hour)
		})
		entries := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *Entry {
			e := thought("x")
			e.Session, e.Appended, e.Author = id, hours.Draw(t, "appended"), rapid.SampledFrom([]string{"a", "b"}).Draw(t, "author")
			if e.Imported = rapid.Bool().Draw(t, "imported"); e.Imported {
				e.Claimed = hours.Draw(t, "claimed").Add(time.Nanosecond)
			}
			return e
		}), 1, 5).Draw(rt, "entries")
		for _, e := range entries {
			check(t, j.Update(t.Context(), func(tx *Tx) error { return tx.Append(e) }))
			seqs = append(seqs, e.Seq)
		}
		for some := range slices.Chunk(rapid.Permutation(seqs).Draw(rt, "order"), 2) {
			err := j.Update(t.Context(), func(tx *Tx) error {
				check(t, tx.Erase(some, false, "", moment))
				stored, storedErr := tx.session(sessionKey{id, project})
				replayed, err := tx.replaySession(id, project)
				return compareReplay(stored, replayed, replayed.FirstSeq, "session", errors.Join(storedErr, err))
			})
			if err != nil {
				rt.Fatal(err)
			}
		}
	})
}

func TestLatestSchemaIsTheLastMigration(t *testing.T) {
	if files, err := fs.Glob(migrations.FS, "*.sql"); err != nil || len(files) != sqlite.Format {
		t.Errorf("the migrations are %v, %v", files, err)
	}
}

func TestConcurrentJournalsOnANewHome(t *testing.T) {
	open := newPlace(t)
	var running sync.WaitGroup
	for range 6 {
		j := open()
		for range 2 {
			running.Go(func() {
				for range 10 {
					if err := j.Update(t.Context(), func(tx *Tx) error { return tx.Append(thought("x")) }); err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
	running.Wait()
	check(t, open().View(t.Context(), func(r *Reader) error {
		c, err := r.Verify(nil)
		if c.Size != 120 {
			t.Errorf("the log has %d entries", c.Size)
		}
		return err
	}))
}

func TestFailedUpdateWritesNothing(t *testing.T) {
	j, failure := sample(t), errors.New("failure")
	if err := j.Update(t.Context(), func(tx *Tx) error { return errors.Join(tx.Append(thought("x")), failure) }); !errors.Is(err, failure) {
		t.Fatal(err)
	}
	next := thought("y")
	check(t, j.Update(t.Context(), func(tx *Tx) error { return tx.Append(next) }))
	if check(t, verify(t, j)); next.Seq != 10 {
		t.Errorf("the next entry is %d", next.Seq)
	}
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

func TestUpdatesThatShareACommitFailAlone(t *testing.T) {
	j, failure := sample(t), errors.New("failure")
	var running sync.WaitGroup
	check(t, j.Update(t.Context(), func(*Tx) error {
		for i := range 40 {
			running.Go(func() {
				want := []error{nil, failure}[i%2]
				if err := j.Update(t.Context(), func(tx *Tx) error { return errors.Join(tx.Append(thought(fmt.Sprint(want))), want) }); !errors.Is(err, want) {
					t.Errorf("got %v, want %v", err, want)
				}
			})
		}
		for j.queue.length() < 40 { // hold the writer until all are waiting
			runtime.Gosched()
		}
		return nil
	}))
	running.Wait()
	check(t, verify(t, j))
	check(t, j.View(t.Context(), func(r *Reader) error {
		added, err := r.Entries(Filter{After: 9})
		if len(added) != 20 || slices.ContainsFunc(added, func(e Entry) bool { return e.Thought != "<nil>" }) {
			t.Errorf("got %d entries", len(added))
		}
		return err
	}))
}

func TestVerifyChecksWhatIsDerived(t *testing.T) {
	for script, want := range map[string]string{
		"UPDATE entries SET envelope = hashes WHERE seq = 2":                             "append-only",
		"DELETE FROM entries WHERE seq = 9":                                              "append-only",
		"UPDATE entries SET time = 1 WHERE seq = 4":                                      "entry 4 has a derived column",
		"INSERT INTO digests VALUES (1, 3)":                                              "table digests has 8 rows",
		"UPDATE digests SET digest = 1 WHERE seq = 5":                                    "entry 5 does not agree with the table digests",
		"UPDATE links SET type = 'about' WHERE seq = 6":                                  "entry 6 does not agree with the table links",
		"INSERT INTO heads VALUES ('c b', 1)":                                            "table heads has 1 rows",
		"UPDATE workflows SET finished = ''":                                             "entry 1 starts a workflow",
		"UPDATE bodies SET salt = zeroblob(32) WHERE seq = 2":                            "entry 2 has lost the salt",
		"UPDATE bodies SET body = (SELECT uid FROM entries WHERE seq = 1) WHERE seq = 3": "entry 3 has lost the salt",
		"INSERT INTO bodies VALUES (10, zeroblob(1), zeroblob(1))":                       "entry 10 is missing",
		"DELETE FROM tags WHERE seq = 6":                                                 "entry 6 does not agree with the table tags",
		"INSERT INTO tags VALUES ('more', 1)":                                            "table tags has 5 rows",
		"DELETE FROM links WHERE seq = 4":                                                "entry 4 does not agree with the table links",
		"DELETE FROM links WHERE seq = 9":                                                "entry 3 has lost its body",
		"UPDATE sessions SET author = 'other'":                                           "entry 1 starts a session",
		"DELETE FROM sessions":                                                           "entry 1 does not agree with the table sessions",
		"UPDATE workflows SET due = 'other'":                                             "entry 1 starts a workflow",
		"DELETE FROM workflows":                                                          "entry 1 does not agree with the table workflows",
		"INSERT INTO sessions SELECT project, id, '', '', '', 1, 1, 1 FROM sessions":     "has no entries",
	} {
		j := sample(t)
		check(t, verify(t, j))
		err := j.Update(t.Context(), func(tx *Tx) error { return tx.c.Exec(script) })
		if err == nil {
			err = verify(t, j)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

// An entry whose hashes are right can still skip one in its trace.
func TestVerifyChecksTraceLinks(t *testing.T) {
	j := sample(t)
	check(t, j.Update(t.Context(), func(tx *Tx) error {
		return errors.Join(tx.c.Exec("UPDATE entries SET session = NULL WHERE seq = 8"), tx.Append(thought("x")), tx.c.Exec("UPDATE entries SET session = ? WHERE seq = 8", session))
	}))
	if err := verify(t, j); err == nil || !strings.Contains(err.Error(), "entry 10 does not link") {
		t.Errorf("got %v", err)
	}
}

// Erasing one row must not scatter copies of its neighbours, or a later erasure would miss them.
func TestRepeatedErasuresLeaveNoText(t *testing.T) {
	postgrestest.OnlySQLite(t)
	const n = 1500
	j, random := newPlace(t)(), rand.New(rand.NewPCG(1, 1))
	mark := func(i int) string { return fmt.Sprintf("<%04d>", i) }
	check(t, j.Update(t.Context(), func(tx *Tx) error {
		for i := range n {
			e := thought(strings.Repeat(mark(i), 1+random.IntN(1+random.IntN(900))))
			e.Session, e.SessionName = NewID(), fmt.Sprint(random.Int(), mark(i))
			e.Tags = []string{e.SessionName}
			check(t, tx.Append(e))
		}
		return nil
	}))
	for some := range slices.Chunk(random.Perm(n), 150) {
		var seqs []int64
		for _, i := range some {
			seqs = append(seqs, int64(i+1))
		}
		check(t, j.Update(t.Context(), func(tx *Tx) error { return tx.Erase(seqs, false, "", moment) }))
		check(t, j.Scrub(t.Context()))
		file, err := os.ReadFile(j.path)
		check(t, err)
		for _, i := range some {
			if bytes.Contains(file, []byte(mark(i))) {
				t.Fatalf("the text of entry %d is still in the file", i+1)
			}
		}
	}
	check(t, verify(t, j))
}

func sampleBundle(t testing.TB) []byte {
	j := sample(t)
	var to Checkpoint
	check(t, j.View(t.Context(), func(r *Reader) (err error) {
		to, err = r.Checkpoint()
		return err
	}))
	var bundle bytes.Buffer
	check(t, j.WriteBundle(t.Context(), &bundle, []int64{1, 3, 5, 7}, to))
	return bundle.Bytes()
}

func TestBundleFailsForAnyChange(t *testing.T) {
	data := sampleBundle(t)
	if _, entries, err := VerifyBundle(data); err != nil || len(entries) != 4 || !entries[1].Erased || entries[3].Thought != "step 3" {
		t.Fatalf("got %+v, %v", entries, err)
	}
	for want, change := range map[string]func(*ledger.Bundle){
		"entry 5 has a body that":      func(b *ledger.Bundle) { b.Entries[2].Body = strings.Replace(b.Entries[2].Body, "2", "9", 1) },
		"entry 3 has a body that":      func(b *ledger.Bundle) { b.Entries[1].Body = `{"thought":"made up"}` },
		"entry 7 is not in the log":    func(b *ledger.Bundle) { b.Entries[3].Envelope[20] ^= 1 },
		"entry 1 is not in the log":    func(b *ledger.Bundle) { b.Entries[0].Proof[0][0] ^= 1 },
		"entry 9 is not in the log":    func(b *ledger.Bundle) { b.Checkpoint = strings.Replace(b.Checkpoint, "\n9\n", "\n8\n", 1) },
		"entry 3 does not follow":      func(b *ledger.Bundle) { b.Entries = b.Entries[1:] },
		"entry 7 does not follow":      func(b *ledger.Bundle) { b.Entries = slices.Delete(b.Entries, 2, 3) },
		"entry 5 does not follow":      func(b *ledger.Bundle) { b.Entries[1], b.Entries[2] = b.Entries[2], b.Entries[1] },
		"entry 5 has lost its body":    func(b *ledger.Bundle) { b.Entries[2].Salt, b.Entries[2].Body = nil, "" },
		"entry 3 has lost its body":    func(b *ledger.Bundle) { b.Tombstones = nil },
		"entry 9 is not of this trace": func(b *ledger.Bundle) { b.Entries = append(b.Entries, b.Tombstones...) },
		"upgrade":                      func(b *ledger.Bundle) { b.Format++ },
	} {
		var b ledger.Bundle
		check(t, json.Unmarshal(data, &b))
		change(&b)
		changed, err := json.Marshal(b)
		check(t, err)
		if _, _, err := VerifyBundle(changed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzVerifyBundle(f *testing.F) {
	f.Add(sampleBundle(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, entries, _ := VerifyBundle(data)
		for i, e := range entries {
			if e.Seq != int64(2*i+1) || e.Thought != fmt.Sprint("step ", i) && i != 1 {
				t.Errorf("a changed bundle passed, with entry %d: %q", e.Seq, e.Thought)
			}
		}
	})
}

// FuzzDecodeStored reads its input as an envelope, as a body and as a checkpoint. What is accepted must mean the same when it is written again.
func FuzzDecodeStored(f *testing.F) {
	e := thought("a")
	e.Links, e.Outcome = []Link{{LinkAbout, IDOf("b")}}, "failed"
	envelope, err := e.Envelope.encode()
	check(f, err)
	f.Add(envelope)
	f.Add([]byte(`{"thought":"a","tags":["b"],"later":[1]}`))
	f.Add([]byte(Checkpoint{Origin: "thinklog/a", Size: 3}.String()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, err := decodeEnvelope(data); err == nil {
			if encoded, err := decoded.encode(); err == nil {
				if again, err := decodeEnvelope(encoded); err != nil || !reflect.DeepEqual(again, decoded) {
					t.Errorf("%+v became %+v: %v", decoded, again, err)
				}
			}
		}
		if c, err := ParseCheckpoint(string(data)); err == nil {
			if again, err := ParseCheckpoint(c.String()); err != nil || again != c {
				t.Errorf("%v became %v: %v", c, again, err)
			}
		}
		var body, again Body
		if body.decode(data) == nil {
			if encoded, err := body.encode(); err == nil && (again.decode(encoded) != nil || again.Thought != body.Thought) {
				t.Errorf("%q became %q", data, encoded)
			}
		}
	})
}
