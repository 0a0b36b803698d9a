package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// timings holds how long each of many calls took.
type timings []time.Duration

func timeEach(n int, call func() error) (timings, error) {
	t := make(timings, n)
	for i := range t {
		start := time.Now()
		if err := call(); err != nil {
			return nil, err
		}
		t[i] = time.Since(start)
	}
	return t, nil
}

// at returns a percentile in milliseconds.
func (t timings) at(percent int) float64 {
	return slices.Sorted(slices.Values(t))[min(len(t)*percent/100, len(t)-1)].Seconds() * 1000
}

func (t timings) String() string { return fmt.Sprintf("p50 %.2f ms, p99 %.2f ms", t.at(50), t.at(99)) }

// memory returns a process's resident megabytes, mapped files aside; 0 once it has ended.
func memory(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, value, _ := strings.Cut(string(status), "RssAnon:")
	var kb int
	_, _ = fmt.Sscan(value, &kb)
	return kb >> 10
}

// watchMemory samples a process until the function that it returns is called for the peak.
func watchMemory(pid int) (peak func() int) {
	stop, result := make(chan struct{}), make(chan int)
	go func() {
		for most := 0; ; {
			most = max(most, memory(pid))
			select {
			case <-stop:
				result <- most
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	}()
	return func() int {
		close(stop)
		return <-result
	}
}

// cost is what running a command took.
type cost struct {
	took time.Duration
	peak int
}

func (c cost) String() string { return fmt.Sprintf("%.1f s, peak %d MB", c.took.Seconds(), c.peak) }

// measure runs cmd to its end.
func measure(cmd *exec.Cmd) (cost, error) {
	var log driver.Log
	cmd.Stderr = &log
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return cost{}, err
	}
	peak := watchMemory(cmd.Process.Pid)
	err := cmd.Wait()
	c := cost{time.Since(start), peak()}
	if err != nil {
		return c, fmt.Errorf("%s: %w: %s", cmd, err, log.String())
	}
	return c, nil
}

func diskUse(dir string) (bytes int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, _ error) error { // what cannot be read counts as nothing
		if info != nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
