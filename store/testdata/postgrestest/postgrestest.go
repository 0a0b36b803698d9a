// Package postgrestest runs real PostgreSQL servers on loopback, for tests and the benchmark.
// It is under testdata so that every package can use it, and yet it is no part of the public API.
package postgrestest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Variable names the folder of PostgreSQL's programs. If it is set, tests keep their journals in PostgreSQL.
const Variable = "THINKLOG_TEST_POSTGRES"

// Password is that of every server's user.
const Password = "sesame-7f3a"

// Enabled reports whether Variable is set.
func Enabled() bool { return os.Getenv(Variable) != "" }

// Require skips a test that needs PostgreSQL, unless that is Enabled.
func Require(t testing.TB) {
	t.Helper()
	if !Enabled() {
		t.Skipf("needs PostgreSQL: set %s to the folder that has initdb", Variable)
	}
}

// OnlySQLite skips a test of the journal's file in a run on PostgreSQL.
func OnlySQLite(t testing.TB) {
	t.Helper()
	if Enabled() {
		t.Skip("is about the SQLite file, and runs without " + Variable)
	}
}

// Server is a PostgreSQL cluster in a temporary folder.
type Server struct {
	Addr string

	programs, dir string
}

// New creates a server and starts it. The settings are lines of postgresql.conf.
func New(programs string, settings ...string) (s *Server, err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s = &Server{Addr: free.Addr().String(), programs: programs}
	if s.dir, err = os.MkdirTemp("", "thinklog-postgres-"); err != nil {
		return nil, errors.Join(err, free.Close())
	}
	_, port, _ := net.SplitHostPort(s.Addr)
	settings = append(settings, "listen_addresses = '127.0.0.1'", "port = "+port, "unix_socket_directories = ''", "max_connections = 400")
	err = os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o600)
	if err == nil {
		err = giveAway(s.dir, filepath.Join(s.dir, "password"))
	}
	if err == nil {
		err = s.run("initdb", "--username=thinklog", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--encoding=UTF8", "--no-locale")
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(s.dir, "data", "postgresql.conf"), []byte(strings.Join(settings, "\n")), 0o600)
	}
	if err = errors.Join(err, free.Close()); err == nil {
		err = s.Start()
	}
	if err != nil {
		s.Close()
	}
	return s, err
}

func (s *Server) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(s.programs, program), args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PGDATA=" + filepath.Join(s.dir, "data"), "PATH=" + os.Getenv("PATH")}
	unprivileged(cmd)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s%s", program, err, out, s.Log())
	}
	return nil
}

// Start returns once the server takes connections.
func (s *Server) Start() error { return s.run("pg_ctl", "start", "--wait", "--log=log") }

// Stop ends the server in one of pg_ctl's modes. After "immediate" it has to recover, as from a crash.
func (s *Server) Stop(mode string) error { return s.run("pg_ctl", "stop", "--wait", "--mode="+mode) }

// Log returns what the server has logged.
func (s *Server) Log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return string(log)
}

// Close ends the server and deletes its files.
func (s *Server) Close() {
	_ = s.Stop("immediate") // it may not be running
	os.RemoveAll(s.dir)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://thinklog:%s@%s/%s?sslmode=disable", Password, s.Addr, database)
}

// NewDatabase returns the URL of an empty database.
func (s *Server) NewDatabase() (string, error) {
	name := "journal_" + strings.ToLower(rand.Text()[:10])
	_, err := Query(s.url("postgres"), "CREATE DATABASE "+name)
	return s.url(name), err
}

// Query runs statements, and returns the first value of the last one's result as text, if it has one.
func Query(url, statements string) (string, error) {
	ctx := context.Background()
	c, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer c.Close(ctx)
	results, err := c.PgConn().Exec(ctx, statements).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

var (
	running *Server
	shared  = sync.OnceValues(func() (_ *Server, err error) {
		running, err = New(os.Getenv(Variable), "fsync = off", "full_page_writes = off") // no test stops this one
		return running, err
	})
)

// Database returns the URL of an empty database on a server that the package's tests share, or "" unless PostgreSQL is Enabled.
func Database(t testing.TB) string {
	t.Helper()
	if !Enabled() {
		return ""
	}
	s, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	url, err := s.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		name, _, _ := strings.Cut(url[strings.LastIndexByte(url, '/')+1:], "?")
		if _, err := Query(s.url("postgres"), "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	return url
}

// Run is m.Run, and then ends the shared server. A package that calls Database has this in its TestMain.
func Run(m *testing.M) int {
	code := m.Run()
	if running != nil {
		running.Close()
	}
	return code
}
