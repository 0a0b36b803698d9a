package main

import (
	"crypto/rand"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// longHistory is the commits of the repository in the part checkout.
const longHistory = 50_000

// checkout times the hooks right after HEAD has moved, and then the survey and the review. Two thoughts led to each commit.
func (b *bench) checkout() error {
	h := b.newHomeWithGit()
	changes, err := b.makeRepository(h, min(longHistory, b.sizes[0]/2))
	if err != nil {
		return err
	}
	if err := b.importThoughtsFor(h, changes, false); err != nil {
		return err
	}
	for _, command := range []string{"branch release main~1000", "rm -qr part0", "mv part1 moved", "-c user.name=bench -c user.email=bench@example.com commit -m Tidy", "pack-refs --all"} {
		if _, err := measure(git(h, strings.Fields(command)...)); err != nil {
			return err
		}
	}
	help, _ := h.Run("--help")
	hasReview := strings.Contains(help, "review") // an earlier release may be measured
	if hasReview {
		if err := timeReview(h); err != nil {
			return err
		}
	}
	return b.timeAfterCheckouts(h, changes, hasReview)
}

func timeReview(h driver.Home) error {
	first, err := measure(h.Command("review"))
	if err != nil {
		return err
	}
	report("review, with the first survey", "%s", first)
	var listed string
	warm, err := timeEach(10, func() (err error) {
		listed, err = h.Run("review")
		return err
	})
	heading, _, _ := strings.Cut(listed, "\n")
	report("review", "%s; %s", warm, strings.TrimPrefix(heading, "## "))
	return err
}

// timeAfterCheckouts gives each hook a HEAD that it has no survey of: a new branch, from main and from the older release in turn.
func (b *bench) timeAfterCheckouts(h driver.Home, changes []change, surveys bool) error {
	const runs = 20
	l, err := b.newLoad(8)
	if err != nil {
		return err
	}
	var surveyed timings
	for _, name := range []string{"session-start", "prompt", "pre-edit"} {
		var cold, warm timings
		for i := range runs {
			if _, err := measure(git(h, "checkout", "-b", rand.Text(), []string{"main", "release"}[i%2])); err != nil {
				return err
			}
			event := driver.Args{"prompt": l.query(), "cwd": h.Work, "tool_input": driver.Args{"file_path": changes[l.random.IntN(len(changes))].file}}
			timeHook := func(to *timings) error {
				took, err := timeEach(1, func() error {
					_, err := hook(h, event, name)
					return err
				})
				*to = append(*to, took...)
				return err
			}
			if err := timeHook(&cold); err != nil {
				return err
			}
			if surveys { // this waits for the one that the hook has started
				took, err := measure(h.Command("survey"))
				if err != nil {
					return err
				}
				surveyed = append(surveyed, took.took)
			}
			if err := timeHook(&warm); err != nil {
				return err
			}
		}
		report("hook "+name+", right after a checkout", "%s", cold)
		report("hook "+name+", the next time", "%s", warm)
	}
	if surveys {
		report("until the survey is there", "%s", surveyed)
	}
	return nil
}
