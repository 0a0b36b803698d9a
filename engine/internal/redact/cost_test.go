//go:build unix

package redact

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// cpuTime returns how long this process has computed. Unlike the clock, it stands still while other programs have the cores.
func cpuTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano())
}

// The limit is far above what linear time needs, and far below what quadratic time would.
func TestRepetitiveTextTakesLinearTime(t *testing.T) {
	size, limit := 25_000, 5*time.Second
	if os.Getenv("THINKLOG_TEST_THOROUGH") != "" {
		size, limit = 100_000, 20*time.Second
	}
	for _, unit := range []string{"pwd=a&", "key=", "<password>", "password='", "mysql ", "mysql -a ", "token=a,", "cookie:a=b;", "hvs.",
		"login a1!", "admin1!", "密码", "密码「", "пароль «", "password is ", "pw ", "1"} {
		text := strings.Repeat(unit, size/len(unit))
		start := cpuTime(t)
		Text(text)
		ForUIDs(text)
		took := cpuTime(t) - start
		if took > limit {
			t.Errorf("repeating %q took %v", unit, took)
		}
	}
}
