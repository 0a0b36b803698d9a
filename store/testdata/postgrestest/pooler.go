package postgrestest

import (
	"bytes"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// PoolerVariable names PgBouncer's program.
const PoolerVariable = "THINKLOG_TEST_PGBOUNCER"

// Pooled starts PgBouncer on loopback until the test ends, and returns the URL of the same database through it.
// The settings are lines of pgbouncer.ini. Without PoolerVariable, the test is skipped.
func Pooled(t testing.TB, database string, settings ...string) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	program := os.Getenv(PoolerVariable)
	if program == "" {
		t.Skipf("needs PgBouncer: set %s to its program", PoolerVariable)
	}
	u, err := url.Parse(database)
	must(err)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	config := fmt.Sprintf(poolerConfig, u.Port(), free.Addr().(*net.TCPAddr).Port, strings.Join(settings, "\n"))
	if os.Geteuid() == 0 {
		config += "user = nobody\n" // it refuses to stay root
	}
	u.Host = free.Addr().String()
	dir := t.TempDir()
	must(os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", u.User.Username(), Password), 0o600))
	must(os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(config), 0o600))
	log, err := os.Create(filepath.Join(dir, "log"))
	must(err)
	defer log.Close()
	cmd := exec.Command(program, "pgbouncer.ini")
	cmd.Dir, cmd.Stderr = dir, log
	must(free.Close())
	must(cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have failed to start
		_ = cmd.Wait()         // which reports the kill
	})
	for ; ; time.Sleep(5 * time.Millisecond) {
		logged, err := os.ReadFile(log.Name())
		must(err)
		if bytes.Contains(logged, []byte("process up")) {
			return u.String()
		}
		if bytes.Contains(logged, []byte("unknown parameter: pgbouncer/max_prepared_statements")) {
			t.Skip("max_prepared_statements needs PgBouncer 1.21 or later")
		}
		if bytes.Contains(logged, []byte("FATAL")) {
			t.Fatalf("PgBouncer did not start: %s", logged)
		}
	}
}

const poolerConfig = `[databases]
* = host=127.0.0.1 port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
%s
`
