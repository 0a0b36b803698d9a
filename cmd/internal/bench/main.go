// Bench measures the real thinklog binary, with SQLite FTS5 beside it.
// docs/benchmarks.md has the method. It reads memory from /proc, so it needs Linux.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// bench is one run.
type bench struct {
	data, scratch, binary string
	model                 string // the absolute path of its folder, or ""
	postgres              string // the folder of its programs, or ""
	judge                 string // a shell command that asks a language model, or ""
	distiller             string // the same, for distilling
	misses                bool   // print each question that goes wrong
	sizes                 []int
	soak                  time.Duration
	journals              map[int]driver.Home // of the load corpus, by size
	homes                 int
	earlier               *bench // measures the release given with -beside; nil in that one itself
}

type part struct {
	name string
	run  func(*bench) error
}

var parts = []part{
	{"tasks", (*bench).tasks}, {"answers", (*bench).answers}, {"distill", (*bench).distill}, {"quality", (*bench).quality}, {"related", (*bench).related},
	{"meaning", (*bench).meaning}, {"speed", (*bench).speed}, {"project", (*bench).oneProject},
	{"why", (*bench).why}, {"hooks", (*bench).hooks}, {"stream", (*bench).stream}, {"http", (*bench).http}, {"hosts", (*bench).hosts},
	{"transcript", (*bench).transcript}, {"growth", (*bench).growth}, {"upkeep", (*bench).upkeep}, {"sync", (*bench).sync},
	{"commits", (*bench).commits}, {"checkout", (*bench).checkout},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := &bench{journals: map[int]driver.Home{}}
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	only := flag.String("only", strings.Join(names, ","), "the parts to run")
	sizes := flag.String("sizes", "100000,1000000", "thoughts in the load corpus; the parts project, why, hooks, checkout, http, hosts, sync and upkeep use the first")
	flag.DurationVar(&b.soak, "soak", 5*time.Minute, "how long the mixed HTTP load runs")
	flag.StringVar(&b.binary, "binary", "", "the thinklog to measure (default: build this checkout)")
	flag.BoolVar(&b.misses, "misses", false, "print each question that the part answers gets wrong")
	flag.StringVar(&b.judge, "judge", "", "a `command` that gives its input to a language model and prints the answer, for the part tasks")
	flag.StringVar(&b.distiller, "distiller", "", "the same kind of `command`, for the part distill")
	flag.StringVar(&b.postgres, "postgres", "", "the `folder` of PostgreSQL's programs, for the part hosts")
	beside := flag.String("beside", "", "the binary of an earlier release, to measure before each part")
	flag.Func("model", "the `folder` of a model, for the parts tasks, answers, distill, quality, related, meaning, hooks and http", func(folder string) (err error) {
		b.model, err = filepath.Abs(folder)
		return err
	})
	flag.Parse()
	if b.data = flag.Arg(0); flag.NArg() != 1 {
		return errors.New("usage: bench [flags] DATA_FOLDER; see docs/benchmarks.md")
	}
	for size := range strings.SplitSeq(*sizes, ",") {
		n, err := strconv.Atoi(size)
		if err != nil || n < 1 {
			return fmt.Errorf("-sizes: %q is not a number of thoughts", size)
		}
		b.sizes = append(b.sizes, n)
	}
	if b.scratch, err = os.MkdirTemp("", "thinklog-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.binary == "" {
		if b.binary, err = driver.Build(b.scratch); err != nil {
			return err
		}
	}
	if *beside != "" {
		b.earlier = &bench{data: b.data, binary: *beside, sizes: b.sizes, soak: b.soak, journals: map[int]driver.Home{}}
		if b.earlier.scratch, err = os.MkdirTemp(b.scratch, "earlier-"); err != nil {
			return err
		}
	}
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return fmt.Errorf("-only: %q is not one of %s", name, strings.Join(names, ", "))
		}
		if b.earlier != nil {
			fmt.Printf("\n## %s, by %s\n", name, *beside)
			if err := parts[i].run(b.earlier); err != nil {
				fmt.Println("failed:", err)
			}
		}
		fmt.Printf("\n## %s\n", name)
		if err := parts[i].run(b); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// newHome returns an empty journal.
func (b *bench) newHome() driver.Home {
	b.homes++
	return driver.Home{Binary: b.binary, User: b.scratch, Dir: filepath.Join(b.scratch, fmt.Sprint("home-", b.homes))}
}

// report prints one result.
func report(what, format string, args ...any) {
	fmt.Printf("%-52s %s\n", what, fmt.Sprintf(format, args...))
}
