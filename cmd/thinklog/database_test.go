package main_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

func postgresHome(t *testing.T) home {
	postgrestest.Require(t)
	return newHome(t)
}

func TestJournalMovesIntoPostgreSQLAndOut(t *testing.T) {
	t.Parallel()
	team, file, back := postgresHome(t), sqliteHome(t), sqliteHome(t)
	contains(t, team.fail("backup", team.User), "there is no journal in the database")
	file.restore(fixture(t, "journal.db"))
	file.fill(700)
	file.run("think", "--project", "p1", "--file", "app/db.py", "--tag", "rule", marker)
	file.run("projects", "merge", "p1", "p2")
	file.run("erase", "20", "--yes")
	token := file.token("all")
	lacks(t, team.run("restore", file.backup(), "--yes"), "is kept")
	back.run("restore", team.backup(), "--yes")
	for _, command := range [][]string{{"checkpoint"}, {"export", "--format", "jsonl"}, {"token", "list"}, {"projects", "--json"}, {"audit"}, {"recall", "--file", "db.py", "--project", "p2"}} {
		for _, h := range []home{team, back} {
			if diff := cmp.Diff(file.run(command...), h.run(command...)); diff != "" {
				t.Errorf("%v differs:\n%s", command, diff)
			}
		}
	}
	send(t, team.serveHTTP(), 200, "GET", "/", token, nil)
	team.intact(marker)
	back.run("erase", "--tag", "rule", "--yes")
	back.erased()

	// A home can have both journals.
	contains(t, file.run("think", "--database", team.Database, "only in the database"), "recorded")
	lacks(t, file.run("recall", "database"), "only in the")
	contains(t, file.run("recall", "--database", team.Database, "database"), "only in the")
	contains(t, file.run("erase", "1", "--yes", "--database", team.Database), "journal.db is another journal")
}

func TestKeptCopyGoesWithAnErasureOnAnotherHost(t *testing.T) {
	t.Parallel()
	h := postgresHome(t)
	h.run("think", marker)
	h.run("think", "erased before")
	h.run("erase", "2", "--yes")
	kept := keptCopy(t, h.run("restore", h.backup(), "--yes"))
	h.run("think", "which checks the caches")
	if _, err := os.Stat(kept); err != nil {
		t.Fatal(err)
	}
	contains(t, h.otherHost().run("erase", "1", "--yes"), "PostgreSQL keeps it", "backups")
	h.run("think", "which checks the caches again")
	h.erased()
}

func TestErasureThatComesWithABackupLeavesWhatThatRestoreKept(t *testing.T) {
	t.Parallel()
	source, h := sqliteHome(t), postgresHome(t)
	source.run("think", "erased later")
	h.run("think", "a trial")
	h.run("restore", source.backup(), "--yes")
	h.run("think", "only in the database")
	source.run("erase", "1", "--yes")
	kept := keptCopy(t, h.run("restore", source.backup(), "--yes"))
	h.run("think", "which checks the caches")
	h.run("restore", kept, "--yes")
	contains(t, h.run("show", "2"), "only in the database")
}

func TestDatabaseThatIsNotForThisReleaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	h, foreign := postgresHome(t), postgresHome(t)
	h.run("think", "first")
	h.sql("UPDATE journal_format SET format = 4, oldest_writer = 4")
	contains(t, h.run("show", "1"), "first")
	contains(t, h.fail("think", "second"), "newer", "upgrade")
	contains(t, h.fail("backup", filepath.Join(h.User, "partial.db")), "newer", "upgrade")
	h.sql("UPDATE journal_format SET oldest_reader = 4")
	contains(t, h.fail("serve"), "newer", "upgrade")

	foreign.sql("CREATE SCHEMA thinklog; CREATE TABLE thinklog.invoices (id integer)")
	contains(t, foreign.fail("think", "first"), "something other than a journal", "name another database")
	foreign.sql("DROP TABLE invoices")
	contains(t, foreign.run("think", "first"), "Thought #1 ")
}

func TestDoctorNoticesADatabaseThatClientsDoNotUse(t *testing.T) {
	t.Parallel()
	h := postgresHome(t)
	withoutDatabase := h
	withoutDatabase.Database = ""
	withoutDatabase.run("setup", "cursor")
	report, _ := h.Run("doctor")
	contains(t, report, "FAIL  clients: THINKLOG_DATABASE names another journal")
	h.run("setup", "cursor")
	h.run("doctor")
}

func TestBadDatabaseURLIsExplainedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			c.Close()
		}
	}()
	h, addr := sqliteHome(t), listener.Addr().String()
	url := fmt.Sprintf("postgres://me:%s@%s/journal", marker, addr)
	urls := map[string]string{
		url: "check that PostgreSQL is running",
		fmt.Sprintf("postgres://%s/journal?user=me&password=%s", addr, marker): "check that PostgreSQL is running",
		url + "?sslmode=" + marker:                           "not valid",
		strings.Replace(url, "postgres", "mysql", 1):         "not valid",
		"host=127.0.0.1 password=" + marker:                  "not valid",
		strings.Replace(url, "me:", "me:1/", 1):              "%2F",
		strings.Replace(url, "me:", "me:x@", 1):              "%40",
		strings.Replace(url, "me:", "me:1?", 1):              "%3F",
		strings.Replace(url, marker, "%zz"+marker, 1):        "%25",
		strings.Replace(url, "me:", "me%3A", 1):              "USER:PASSWORD@HOST",
		"postgres://" + addr + "/journal&Password=" + marker: "not valid",
	}
	if database := postgrestest.Database(t); database != "" {
		urls[strings.Replace(database, postgrestest.Password, marker, 1)] = "check the user and the password"
		urls[strings.Replace(database, "/journal_", "/absent_", 1)] = "createdb"
		urls[database+"&keepalives=1"] = "remove that option"
	}
	for url, want := range urls {
		report, _ := h.Run("doctor", "--database", url)
		refusal := h.fail("think", "--database", url, "x")
		said := refusal + h.fail("setup", "cursor", "--database", url) + report
		contains(t, refusal, want)
		lacks(t, said, marker, postgrestest.Password, "FAIL  home")
	}
	for _, misplaced := range [][]string{{url}, {"verify", url}, {"restore", url}, {"verify", "--home", url}, {"think", "--databse=" + url, "x"}} {
		said, _ := h.Command(misplaced...).CombinedOutput() // each fails
		contains(t, string(said), "thinklog: ")
		lacks(t, string(said), marker)
	}
	contains(t, h.refusedUsage("think", "--database", "", "x"), "is empty")
	h.Database = url
	s := h.serveHTTP()
	send(t, s, 503, "GET", "/healthz", "", nil)
	contains(t, s.Log.String(), addr)
	lacks(t, s.Log.String(), marker)
	if h.Dir = h.User; h.filesWith(marker) != nil {
		t.Errorf("the password is in %v", h.filesWith(marker))
	}
}

func TestSetupKeepsTheURLInTheHome(t *testing.T) {
	t.Parallel()
	team, h := postgresHome(t), sqliteHome(t)
	team.run("think", "from the team")
	lacks(t, h.run("setup", "cursor", "--hooks", "--print", "--database", team.Database), postgrestest.Password)
	h.refusedUsage("setup", "cursr", "--database", team.Database)
	lacks(t, h.run("recall", "team"), "from the team")
	lacks(t, h.stderr("setup", "cursor", "--hooks", "--database", team.Database), postgrestest.Password)
	everything := h
	everything.Dir = h.User
	if files := everything.filesWith(postgrestest.Password); len(files) != 1 || files[0] != filepath.Join(h.Dir, "database.url") {
		t.Errorf("the password is in %v", files)
	}
	contains(t, h.serve().recall("team"), "from the team")
	contains(t, h.run("doctor"), "1 entry in the database 127.0.0.1:", "the server starts")
	h.run("setup", "cursor")
	contains(t, h.run("recall", "team"), "from the team")
	lacks(t, h.run("recall", "--database", "none", "team"), "from the team")
	h.run("setup", "cursor", "--database", "none")
	lacks(t, h.run("recall", "team"), "from the team")
}
