package hooks

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/thinklog/thinklog/store/lazy"
)

// State is a folder of the home, with what hooks know of recent conversations. It holds
// entry numbers and the clients' ids, and no text. A fault in it only makes a hook repeat itself.
type State string

// StateIn returns the State of a home.
func StateIn(home string) State { return State(filepath.Join(home, "conversations")) }

// keepFor is how long a conversation is remembered after it was last told something.
const keepFor = 30 * 24 * time.Hour

func (s State) folder(e Event) string {
	sum := sha256.Sum256([]byte(e.Session + "\n" + e.Agent))
	return filepath.Join(string(s), fmt.Sprintf("%x", sum[:12]))
}

// MarkTold notes that a conversation is told of an entry, and reports whether that is the first time.
// Of several hooks that ask at once, only one gets true.
func (s State) MarkTold(e Event, id int64) bool {
	if e.Session == "" || os.MkdirAll(s.folder(e), 0o700) != nil {
		return true
	}
	return !errors.Is(os.Mkdir(filepath.Join(s.folder(e), strconv.FormatInt(id, 10)), 0o700), fs.ErrExist)
}

// WasTold reports whether MarkTold has noted an entry.
func (s State) WasTold(e Event, id int64) bool {
	_, err := os.Stat(filepath.Join(s.folder(e), strconv.FormatInt(id, 10)))
	return err == nil
}

// briefFile is in a conversation's folder, and has the numbers that its briefs have told it.
const briefFile = "brief"

// MarkBriefed notes what a conversation's briefs have told it. The other hooks may still name those entries, since they say more of each.
func (s State) MarkBriefed(e Event, told []int64) {
	list, _ := json.Marshal(append([]int64{}, told...)) // numbers always encode
	if e.Session != "" && os.MkdirAll(s.folder(e), 0o700) == nil {
		_ = os.WriteFile(filepath.Join(s.folder(e), briefFile), list, 0o600)
	}
}

// Told returns what all the hooks have told a conversation, or nil if it has had no brief.
func (s State) Told(e Event) (told []int64) {
	list, _ := os.ReadFile(filepath.Join(s.folder(e), briefFile))
	if json.Unmarshal(list, &told) != nil {
		return nil
	}
	marks, _ := os.ReadDir(s.folder(e))
	for _, mark := range marks {
		if id, err := strconv.ParseInt(mark.Name(), 10, 64); err == nil {
			told = append(told, id)
		}
	}
	return told
}

// ownName matches what State writes. The home may be any folder, so the user may have files of their own there.
var ownName = lazy.Regexp(`^(?:[0-9a-f]{24}|process-\d+)$`)

// Start is called when a conversation starts, resumes or loses its context. It also drops the conversations that are long over.
func (s State) Start(e Event) {
	if e.Forgot {
		_ = os.RemoveAll(s.folder(e))
	}
	all, _ := os.ReadDir(string(s))
	for _, old := range all {
		if info, err := old.Info(); err == nil && time.Since(info.ModTime()) > keepFor && ownName().MatchString(old.Name()) {
			_ = os.RemoveAll(filepath.Join(string(s), old.Name()))
		}
	}
}

// Claude Code tells a server its conversation only when it starts the server, and /clear and /resume
// go on with the same server. So the hook leaves the new id under the process number of their common parent.
func (s State) parentFile() string {
	return filepath.Join(string(s), "process-"+clientProcess())
}

// viaShell matches the status of a shell, and takes its parent's number.
var viaShell = lazy.Regexp(`^\d+ \((?:sh|dash|ash)\) . (\d+) `)

// clientProcess returns the number of this process's parent. It looks past a shell, since Debian's stays in between.
// It is cached, because a server needs it for every message.
var clientProcess = sync.OnceValue(func() string {
	parent := strconv.Itoa(os.Getppid())
	status, _ := os.ReadFile("/proc/" + parent + "/stat") // only Linux has it
	if m := viaShell().FindSubmatch(status); m != nil {
		return string(m[1])
	}
	return parent
})

// Announce tells the server of this hook's client which conversation has begun.
func (s State) Announce(session string) {
	if os.MkdirAll(string(s), 0o700) == nil {
		_ = os.WriteFile(s.parentFile(), []byte(session), 0o600)
	}
}

// MaxID is the size of the longest conversation id that can name a session.
const MaxID = 200

// Announced returns the conversation that this server's client has begun since a time, or "".
func (s State) Announced(since time.Time) string {
	if info, err := os.Stat(s.parentFile()); err != nil || info.ModTime().Before(since) || info.Size() > MaxID {
		return ""
	}
	session, _ := os.ReadFile(s.parentFile())
	return string(session)
}
