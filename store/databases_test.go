package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

func size(t *testing.T, j *Journal) (n int64) {
	t.Helper()
	check(t, j.View(t.Context(), func(r *Reader) (err error) {
		n, err = r.Size()
		return err
	}))
	return n
}

// PostgreSQL's text takes neither a zero byte nor invalid UTF-8, and its indexes no long key.
func TestAnyBytesAndLongPathsAreKeys(t *testing.T) {
	j, odd, long := newPlace(t)(), "a\x00\xff'\\x?", ""
	for len(long) < 4000 {
		long += rand.Text() // which does not compress
	}
	e, copied := thought(odd), WorkingCopy{ID: NewID(), Project: project, Path: long, Mark: odd, Start: long, Remote: odd, Detached: true}
	e.SessionName, e.Tags, e.Files = "s\xe2\x82\xac'\\x?", []string{"t\x00"}, []string{"dir/" + long, "dir/" + long + "x"}
	check(t, j.Update(t.Context(), func(tx *Tx) error {
		return errors.Join(tx.Append(e), tx.AddProjectKeys(project, odd, long, odd, long), tx.SaveWorkingCopy(copied))
	}))
	check(t, j.View(t.Context(), func(r *Reader) error {
		for _, key := range []string{odd, long} {
			if keys, err := r.ProjectsWithKey(key); err != nil || !slices.Equal(keys, []ID{project}) {
				t.Errorf("the key %.9q has %d uses: %v", key, len(keys), err)
			}
		}
		if found, err := r.WorkingCopiesAt(long); err != nil || !slices.Equal(found, []WorkingCopy{copied}) {
			t.Errorf("found %d working copies: %v", len(found), err)
		}
		mentions, err := r.Mentions(long, Filter{Tag: "T\x00"})
		sessions, sessionsErr := r.Sessions(SessionFilter{Name: e.SessionName})
		if len(mentions) != 1 || len(sessions) != 1 {
			t.Errorf("found %d mentions and %d sessions", len(mentions), len(sessions))
		}
		return errors.Join(err, sessionsErr)
	}))
	check(t, verify(t, j))
}

func TestFiltersTakeAnyNumberOfEntries(t *testing.T) {
	many := []int64{2, 8}
	for seq := range int64(fewSeqs) {
		many = append(many, 100+seq)
	}
	check(t, sample(t).View(t.Context(), func(r *Reader) error {
		for _, seqs := range [][]int64{{}, many[:2], many} {
			found, err := r.Seqs(Filter{Seqs: seqs})
			sessions, sessionsErr := r.Sessions(SessionFilter{Within: Filter{Seqs: seqs}})
			if check(t, errors.Join(err, sessionsErr)); !slices.Equal(found, seqs[:min(len(seqs), 2)]) || len(sessions) != min(len(seqs), 1) {
				t.Errorf("%d numbers select %v and %d sessions", len(seqs), found, len(sessions))
			}
		}
		return nil
	}))
}

func TestHTTPSessionsAreBoundedAndKeptApart(t *testing.T) {
	j := newPlace(t)()
	sessions := j.HTTPSessions("kind", time.Hour, 3)
	issue := func(p *HTTPSessions, owner string) string {
		secret, err := p.Issue(t.Context(), owner, "text of "+owner)
		check(t, err)
		return secret
	}
	want := func(p *HTTPSessions, secret, text string) {
		t.Helper()
		got, found, err := p.Find(t.Context(), secret, true)
		if check(t, err); found != (text != "") || found && got != text {
			t.Errorf("got %q and %v, want %q", got, found, text)
		}
	}
	first, other, second, ended := issue(sessions, "a"), issue(sessions, "b"), issue(sessions, "a"), issue(sessions, "a")
	sessions.life *= 2 // so that the next use renews
	want(sessions, first, "text of a")
	issue(sessions, "a")
	check(t, sessions.End(t.Context(), ended))
	for secret, text := range map[string]string{first: "text of a", other: "text of b", second: "", ended: "", "unknown": ""} {
		want(sessions, secret, text)
	}
	want(j.HTTPSessions("another kind", time.Hour, 3), other, "")
	expired := j.HTTPSessions("kind", -time.Second, 3)
	want(expired, issue(expired, "c"), "")
}

func TestVectorsAreMadeOnceAndGoWithTheirText(t *testing.T) {
	postgrestest.Require(t)
	open := newPlace(t)
	check(t, open().Update(t.Context(), func(tx *Tx) error { return errors.Join(tx.Append(thought("a")), tx.Append(thought("b"))) }))
	var made atomic.Int32
	share := func(j *Journal, model string, digest int64) {
		vectors := []Vector{{Seq: 1, Digest: digest}, {Seq: 2, Digest: 1}}
		err := j.ShareVectors(t.Context(), model, vectors, func() error {
			for i, v := range vectors {
				if v.Data == nil {
					made.Add(1)
					vectors[i].Data = fmt.Append(nil, model, v.Seq)
				}
			}
			return nil
		})
		if err != nil || string(vectors[0].Data) != model+"1" || string(vectors[1].Data) != model+"2" {
			t.Errorf("got %v: %v", vectors, err)
		}
	}
	want := func(n int32, after string) {
		if got := made.Swap(0); got != n {
			t.Errorf("%s, %d vectors were made, want %d", after, got, n)
		}
	}
	var hosts sync.WaitGroup
	for _, j := range []*Journal{open(), open(), open(), open()} {
		hosts.Go(func() { share(j, "model", 1) })
	}
	hosts.Wait()
	want(2, "on four hosts")
	j := open()
	share(j, "other", 1)
	want(2, "for another model")
	share(j, "model", 3)
	want(1, "for another text")
	check(t, j.Update(t.Context(), func(tx *Tx) error { return tx.Erase([]int64{2}, false, "author", moment) }))
	share(j, "model", 3)
	share(j, "model", 3)
	want(2, "for an erased entry, of which none may be kept")
}

func TestCommitOnAConnectionThatIsCut(t *testing.T) {
	postgrestest.Require(t)
	proxy, err := postgrestest.NewProxy(postgrestest.Database(t))
	check(t, err)
	defer proxy.Close()
	j := OpenPostgres(proxy.URL, t.TempDir())
	defer j.Close()
	write := func(cut func(toServer bool, data []byte) bool) error {
		var done atomic.Bool
		err := j.Update(t.Context(), func(tx *Tx) error {
			defer proxy.CutWhen(func(toServer bool, data []byte) bool { return cut(toServer, data) && !done.Swap(true) })
			return tx.Append(thought("x"))
		})
		if !done.Load() {
			t.Error("the connection was not cut")
		}
		return err
	}
	if err := write(func(toServer bool, data []byte) bool { return !toServer && postgrestest.ConfirmsCommit(data) }); err != nil || size(t, j) != 1 {
		t.Errorf("with the reply lost, the journal has %d entries: %v", size(t, j), err)
	}
	if err := write(func(toServer bool, _ []byte) bool { return toServer }); !strings.Contains(fmt.Sprint(err), "nothing was written") || size(t, j) != 1 {
		t.Errorf("with the commit lost, the journal has %d entries: %v", size(t, j), err)
	}
	check(t, verify(t, j))
}

func TestHostThatStallsWithTheLogLockedLosesIt(t *testing.T) {
	postgrestest.Require(t)
	large := func() *Entry { return thought(strings.Repeat("z", 90_000)) }
	for name, write := range map[string]func(tx *Tx, proxy *postgrestest.Proxy, stall func()) error{
		"between statements": func(tx *Tx, _ *postgrestest.Proxy, stall func()) error {
			stall()
			return tx.Append(large())
		},
		"while it sends one": func(tx *Tx, proxy *postgrestest.Proxy, stall func()) error {
			var pieces atomic.Int32
			proxy.CutWhen(func(toServer bool, data []byte) bool {
				if toServer && bytes.Contains(data, []byte("zzzzzzzz")) && pieces.Add(1) == 2 {
					stall()
				}
				return false
			})
			return tx.Append(large())
		},
		"while it reads rows": func(tx *Tx, _ *postgrestest.Proxy, stall func()) error {
			return tx.c.Each("SELECT zeroblob(1000000) FROM generate_series(1, 1000)", nil, func(conn.Row) error {
				stall()
				return nil
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := postgrestest.Database(t)
			proxy, err := postgrestest.NewProxy(url)
			check(t, err)
			defer proxy.Close()
			stalling, other := OpenPostgres(proxy.URL, t.TempDir()), OpenPostgres(url, t.TempDir())
			defer stalling.Close()
			defer other.Close()
			writeOther := sync.OnceValue(func() error {
				return other.Update(t.Context(), func(tx *Tx) error { return tx.Append(thought("x")) })
			})
			stall := func() { _ = writeOther() } // its error is read below
			if err := stalling.Update(t.Context(), func(tx *Tx) error { return write(tx, proxy, stall) }); !strings.Contains(fmt.Sprint(err), "nothing was written") {
				t.Errorf("the stalled write: %v", err)
			}
			if err := writeOther(); err != nil || size(t, other) != 1 {
				t.Errorf("the journal has %d entries: %v", size(t, other), err)
			}
		})
	}
}

// In PostgreSQL an error ends the transaction, a statement that was held back fails late, and a context that ends closes the connection.
func TestFaultsOfOneUpdateLeaveTheOthersOfItsCommit(t *testing.T) {
	postgrestest.Require(t)
	j := sample(t)
	cancelled, cancel := context.WithCancel(t.Context())
	defer cancel()
	taken := func(tx *Tx) error { return tx.AddToken(Token{Name: "taken"}, rand.Text()) }
	writes := []func(*Tx) error{
		taken,
		func(tx *Tx) error { return errors.Join(taken(tx), errors.New("its own error")) },
		func(tx *Tx) error { _ = taken(tx); _, _ = tx.Size(); return nil },
		func(tx *Tx) error { cancel(); _, err := tx.Size(); return err },
	}
	var running sync.WaitGroup
	check(t, j.Update(t.Context(), func(tx *Tx) error {
		for i := range 2*len(writes) + 1 {
			running.Go(func() {
				err := j.Update(map[bool]context.Context{true: cancelled, false: t.Context()}[i == 7], func(tx *Tx) error {
					if err := tx.Append(thought("x")); err != nil || i%2 == 0 {
						return err
					}
					return writes[i/2](tx)
				})
				if (err == nil) != (i%2 == 0) {
					t.Errorf("update %d: %v", i, err)
				}
			})
			for j.queue.length() <= i {
				runtime.Gosched()
			}
		}
		return taken(tx)
	}))
	running.Wait()
	if check(t, verify(t, j)); size(t, j) != 9+5 {
		t.Errorf("the journal has %d entries", size(t, j))
	}
}
