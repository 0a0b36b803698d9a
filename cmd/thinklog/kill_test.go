package main_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

var (
	kills = flag.Int("kills", effort(9, 45), "processes to kill in TestKill, shared equally among its nine cases")
	seed  = flag.Uint64("seed", 1, "seed of the moments at which TestKill kills")
)

// killer ends processes at random moments, and counts only those that were still running.
type killer struct {
	home
	mu           sync.Mutex
	random       *rand.Rand
	killed, goal int
	acked        []string
}

func (k *killer) done() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.killed >= k.goal
}

// killWithin kills a process that has started, at a random moment before limit.
func (k *killer) killWithin(cmd *exec.Cmd, limit time.Duration) (stop func() bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return time.AfterFunc(time.Duration(k.random.Int64N(int64(limit))), func() { _ = cmd.Process.Kill() }).Stop // it may have ended
}

// wait reports whether the process was killed. If it was not, it must have succeeded.
func (k *killer) wait(cmd *exec.Cmd) bool {
	err := cmd.Wait()
	if cmd.ProcessState.ExitCode() != -1 {
		if err != nil {
			k.t.Errorf("%v: %v: %s", cmd.Args[1:], err, cmd.Stderr)
		}
		return false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.killed++
	return true
}

func (k *killer) command(limit time.Duration, arguments ...string) (killed bool) {
	cmd := k.Command(arguments...)
	cmd.Stderr = new(driver.Log)
	check(k.t, cmd.Start())
	defer k.killWithin(cmd, limit)()
	return k.wait(cmd)
}

// write has a server think until it is killed, and notes what it acknowledged.
func (k *killer) write(limit time.Duration) {
	s, err := driver.Start(k.Command("serve"))
	if err != nil {
		k.t.Error(err)
		return
	}
	k.killWithin(s.Cmd, limit)
	for i := 0; err == nil; i++ {
		text := fmt.Sprintf("written by %d at %d as %s", s.Cmd.Process.Pid, time.Now().UnixNano(), prose(i))
		if _, err = s.Call("think", args{"thought": text}); err == nil {
			k.mu.Lock()
			k.acked = append(k.acked, text)
			k.mu.Unlock()
		}
	}
	if errors.Is(err, driver.ErrTool) {
		k.t.Error(err)
	}
	k.wait(s.Cmd)
}

// duration returns how long a command takes here, so that kills fall within it on any machine.
func (k *killer) duration(arguments ...string) time.Duration {
	start := time.Now()
	k.run(arguments...)
	return time.Since(start)
}

// killsPerJournal keeps the journals of a long run small, so that its time goes to kills and not to checking.
const killsPerJournal = 40

func TestKill(t *testing.T) {
	t.Parallel()
	if os.PathSeparator != '/' {
		t.Skip("Windows does not tell a killed process from a failed one")
	}
	scenarios := map[string]func(*killer){
		"writers": killWriters, "first start": killFirstStarts, "shard building": killBuilders, "import": killImports, "erase": killErasures,
		"migration": killMigrations, "restore": killRestores, "sync": killSyncs, "embedding": killEmbedders,
	}
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random, goal := rand.New(rand.NewPCG(*seed, uint64(len(name)))), (*kills+len(scenarios)-1)/len(scenarios)
			killed, acked := 0, 0
			for left := goal; left > 0 && !t.Failed(); left -= killsPerJournal {
				t.Run("journal", func(t *testing.T) {
					k := &killer{home: newHome(t), random: random, goal: min(left, killsPerJournal)}
					scenario(k)
					k.intact(k.acked...)
					killed, acked = killed+k.killed, acked+len(k.acked)
				})
			}
			t.Logf("%d kills, %d acknowledged writes", killed, acked)
		})
	}
}

func killWriters(k *killer) {
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			for !k.done() && !k.t.Failed() {
				k.write(800 * time.Millisecond)
			}
		})
	}
	running.Wait()
}

func killFirstStarts(k *killer) {
	limit := 2 * k.duration("think", "written first")
	for !k.done() {
		k.home, k.acked = newHome(k.t), nil
		var running sync.WaitGroup
		for range 2 {
			running.Go(func() { k.write(limit) })
		}
		running.Wait()
		k.run("think", "written after the kill")
		k.acked = append(k.acked, "written after the kill")
		k.intact(k.acked...)
	}
}

func killBuilders(k *killer) {
	size := effort(2500, 5000)
	k.fill(size)
	k.acked = []string{prose(1), prose(size)}
	limit := k.duration("reindex")
	for i := 0; !k.done(); i++ {
		if i%2 == 0 {
			k.command(limit, "reindex")
		} else {
			k.command(limit, "recall", "item1") // builds what the last one left undone
		}
		if i%10 == 0 {
			k.intact(k.acked...)
		}
	}
}

func killImports(k *killer) {
	size := effort(1000, 2500)
	limit := k.duration("import", k.lines(1, size))
	for round := 1; !k.done(); round++ {
		path := k.lines(round*size+1, size)
		for killed := true; killed && !k.done(); {
			killed = k.command(limit, "import", path)
		}
		k.run("import", path)
		for i := range size {
			k.acked = append(k.acked, prose(round*size+1+i))
		}
	}
}

func killErasures(k *killer) {
	k.fill(1500)
	k.run("think", marker)
	limit := k.duration("erase", "1501", "--yes")
	for round := 0; !k.done(); round++ {
		k.run("think", "--session", "doomed", "--tag", marker, marker)
		k.run("import", k.lines(10_000+round*256, 256)) // puts it in a shard
		k.acked = append(k.acked, prose(10_000+round*256))
		if k.command(2*limit, "erase", "s:doomed", "--yes") {
			// The name is not known any more if the kill came after the job was done.
			if _, err := k.Run("erase", "s:doomed", "--yes"); err != nil {
				contains(k.t, err.Error(), "no session named")
			}
		}
		k.erased()
		if jobs := k.pendingErasures(); jobs != nil {
			k.t.Fatalf("the erasure is still pending: %v", jobs)
		}
	}
}

// killSyncs kills the journal that sends and the one that receives, while entries and an erasure pass between them.
func killSyncs(k *killer) {
	size := effort(300, 600)
	sender, receiver, folder := newHome(k.t), k.home, newHome(k.t)
	sender.fill(size)
	limits := map[string]time.Duration{} // how long each of the four syncs took in the first round
	for round := 1; !k.done(); round++ {
		sender.run("think", "--session", "doomed", marker)
		for _, change := range [][]string{{"import", sender.lines(round*size+1, size)}, {"erase", "s:doomed", "--yes"}} {
			sender.run(change...)
			for _, k.home = range []home{sender, receiver} {
				step := change[0] + k.Dir
				if round == 1 {
					limits[step] = k.duration("sync", folder.Dir)
				}
				for share, killed := max(1, k.goal/4), round > 1; share > 0 && killed && !k.done(); share-- { // a short run must reach all four
					killed = k.command(limits[step], "sync", folder.Dir)
				}
				k.run("sync", folder.Dir)
			}
		}
		if found := append(folder.filesWith(marker), receiver.filesWith(marker)...); found != nil {
			k.t.Fatalf("erased text is left in %v", found)
		}
		for i := range size {
			k.acked = append(k.acked, prose(round*size+1+i))
		}
	}
}

func killMigrations(k *killer) {
	k.home = format1Home(k.t)
	limit := k.duration("checkpoint")
	for !k.done() {
		k.home = format1Home(k.t)
		k.command(limit, "checkpoint")
		k.wholeAfterMigration()
	}
}

func killRestores(k *killer) {
	k.fill(1000)
	backup, restored := k.backup(), k.run("checkpoint")
	limit := k.duration("restore", backup, "--yes")
	for k.acked = []string{prose(1000)}; !k.done(); {
		k.run("think", "written before the restore")
		before := k.run("checkpoint")
		k.command(limit, "restore", backup, "--yes")
		if after := k.run("checkpoint"); after != before && after != restored {
			k.t.Fatalf("the journal is neither the old one nor the backup:\n%s", after)
		}
		k.run("verify")
	}
}

// killEmbedders kills the installing of a model, and the embedding that follows. The vectors must end up as those of an unbroken run.
func killEmbedders(k *killer) {
	const size = 1000
	k.fill(size - 1)
	k.run("think", answer)
	install := []string{"model", "install", tinyModel(k.t)}
	limit := k.duration(install...)
	want := k.vectorBytes()
	k.run("model", "remove")
	for k.acked = []string{prose(1), answer}; !k.done(); k.run("model", "remove") {
		for killed := true; killed && !k.done(); {
			killed = k.command(limit, install...)
			firstHit(k.t, k.run("recall", "idempotency"), size)
		}
		k.run(install...)
		if firstHit(k.t, k.run("recall", question), size); !bytes.Equal(k.vectorBytes(), want) {
			k.t.Fatal("the vectors are not those of an unbroken run")
		}
	}
}
