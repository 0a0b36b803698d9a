package main_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/search"
)

// The question and its answer share no word. To the tiny model, their words are synonyms.
const (
	question = "avoid double charging"
	answer   = "An idempotency key means that we never bill twice."
)

func writeTinyModel(name string, synonyms ...string) (string, error) {
	folder := filepath.Join(filepath.Dir(binary), name)
	arguments := append([]string{"run", "github.com/thinklog/thinklog/search/internal/tinymodel/write", folder}, synonyms...)
	if out, err := exec.Command("go", arguments...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("write a tiny model: %w: %s", err, out)
	}
	return folder, nil
}

var tinyModelOnce = sync.OnceValues(func() (string, error) {
	return writeTinyModel("tiny", "avoid,never", "double,twice", "charging,bill", "slow,sluggish", "page,screen")
})

func tinyModel(t *testing.T) string {
	folder, err := tinyModelOnce()
	check(t, err)
	return folder
}

// meaningHome has the answer as thought 1, some other thoughts, and the tiny model.
func meaningHome(t *testing.T, others int) home {
	h := newHome(t)
	h.run("think", "--project", "shop", "--session", "first", answer)
	h.fill(others)
	h.run("model", "install", tinyModel(t))
	return h
}

func (h home) modelStatus() (s search.ModelStatus) {
	h.t.Helper()
	check(h.t, json.Unmarshal([]byte(h.run("model", "status", "--json")), &s))
	return s
}

// eventually fails unless holds comes true within a minute.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); {
		waited := time.Since(start)
		if waited > time.Minute {
			t.Fatal("it never came true that", what)
		}
		time.Sleep(min(20*time.Millisecond+waited/4, 500*time.Millisecond)) // each look may start a process, so a long wait looks less often
	}
}

func (h home) waitForVectors(want int64) {
	h.t.Helper()
	eventually(h.t, "everything is embedded", func() bool {
		s := h.modelStatus()
		return s.Embedded == want && s.Entries == want && !s.Damaged
	})
}

func TestRunningServersFollowTheModel(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.serve()
	c.think(answer)
	c.think("Retry a failed upload.")
	hits(t, c.recall(question))
	contains(t, h.run("model", "status"), "none is installed")

	contains(t, h.run("model", "install", "--no-wait", tinyModel(t)), "Installed "+tinyModel(t))
	h.waitForVectors(2)
	hits(t, c.recall(question), 1)
	lacks(t, c.recall(question), "weak match")
	hits(t, c.recall("?!"))
	contains(t, h.run("recall", "--explain", question), "MEANING", "no word: it is close in meaning")
	contains(t, h.run("doctor"), "ok    model: "+tinyModel(t)+"; 2 of 2 entries are embedded")

	other, err := writeTinyModel("other", "avoid,retry", "double,failed", "charging,upload")
	check(t, err)
	h.run("model", "install", other)
	hits(t, c.recall(question), 2)
	if vectors, models := h.vectorFiles(), h.glob("model/*.thinklog-model"); len(vectors) != 1 || len(models) != 1 {
		t.Errorf("the earlier model left files: %v %v", vectors, models)
	}
	// The folder is needed only to install the model.
	check(t, os.RemoveAll(other))
	contains(t, h.run("model", "install", other), "2 of 2")
	check(t, os.Remove(h.glob("model/*.thinklog-model")[0]))
	contains(t, h.fail("model", "install", other), "put that back")

	h.run("model", "remove")
	hits(t, c.recall(question))
	lacks(t, c.recall("upload"), "words only")
	if left := append(h.vectorFiles(), h.glob("model/*.thinklog-model")...); len(left) > 0 {
		t.Errorf("model remove left %v", left)
	}
}

func TestCommandsEmbedWhatTheyWrite(t *testing.T) {
	t.Parallel()
	h := meaningHome(t, 3)
	h.run("think", "The screen is sluggish.")
	h.run("import", h.lines(100, 2))
	if s := h.modelStatus(); s.Embedded != 7 {
		t.Errorf("got %+v", s)
	}
	firstHit(t, h.run("recall", "slow page"), 5)
}

func TestMeaningInRelatedLinesAndTheViewer(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", "--project", "shop", "## Decision\n"+answer)
	h.run("model", "install", tinyModel(t))
	s := h.serveHTTP()
	owner, outsider := h.token("owner"), h.token("outsider", "--project", "other")
	call := func(token, tool string, a args) string {
		a["project"], a["session"] = map[string]string{owner: "shop", outsider: "other"}[token], "later"
		reply, err := s.Call(token, tool, a)
		check(t, err)
		return reply
	}
	contains(t, send(t, s, 200, "GET", "/search?q=avoid+double+charging", owner, nil).Body, "idempotency")
	lacks(t, send(t, s, 200, "GET", "/search?q=avoid+double+charging", outsider, nil).Body, "idempotency")
	hits(t, call(outsider, "recall", args{"query": question}))

	// A writer waits only a moment for the model, so a busy machine may need another try.
	for what, write := range map[string]func(token string) string{
		"think": func(token string) string { return call(token, "think", args{"thought": question}) },
		"the workflow": func(token string) string {
			call(token, occam, step(1, "context_analysis", "I read the code.", "user_request", question))
			return call(token, occam, step(2, "outcome_definition", "It works."))
		},
	} {
		eventually(t, what+" names the decision", func() bool { return strings.Contains(write(owner), "#1 (shop") })
		lacks(t, write(outsider), "#1 ")
	}
}

// hub serves the tiny model under any name, and counts the requests.
func hub(t *testing.T) (endpoint string, requests *atomic.Int32) {
	folder, requests := tinyModel(t), new(atomic.Int32)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		parts := strings.SplitN(r.URL.Path, "/", 6) // /OWNER/NAME/resolve/REVISION/FILE
		if w.Header().Set("X-Repo-Commit", parts[4]); parts[4] == "main" {
			w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
		}
		content, err := os.ReadFile(filepath.Join(folder, parts[5]))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}))
	t.Cleanup(s.Close)
	return "HF_ENDPOINT=" + s.URL, requests
}

func TestOnlyAnInstallDownloads(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	endpoint, requests := hub(t)
	h.Env = []string{endpoint}
	quiet := func() {
		t.Helper()
		requests.Store(0)
		for _, command := range [][]string{{"think", answer}, {"recall", question}, {"model", "status"}, {"reindex"}, {"doctor"}, {"setup", "cursor"}} {
			h.run(command...)
		}
		if n := requests.Load(); n > 0 {
			t.Fatalf("the hub got %d requests", n)
		}
	}
	quiet()
	// The hub answers for the pinned models with other files.
	contains(t, h.stderr("setup", "cursor", "--model"), "SHA-256", "Everything works by words")
	contains(t, h.fail("model", "install", "multilingual"), "SHA-256")

	contains(t, h.run("model", "install", "someone/tiny"), "Installed someone/tiny: 1 of 1")
	contains(t, h.run("model", "status"), "Revision: aaaa")
	if left := h.glob("model/download"); len(left) > 0 {
		t.Error("the download was kept")
	}
	quiet()
	h.run("model", "install", "someone/tiny")
	h.run("setup", "cursor", "--model")
	if requests.Load() > 0 {
		t.Error("an installed model was downloaded again")
	}
}

func TestARefusedModelLeavesTheEarlierOne(t *testing.T) {
	t.Parallel()
	h := meaningHome(t, 3)
	h.Env = []string{"HF_ENDPOINT=not a URL"}
	changed := func(name, content string) string {
		folder := t.TempDir()
		check(t, os.CopyFS(folder, os.DirFS(tinyModel(t))))
		check(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
		return folder
	}
	for name, want := range map[string]string{
		"no-such-folder":                  "there is no folder",
		"./no/such":                       "there is no folder",
		"someone/tiny":                    "HF_ENDPOINT",
		h.file("weights.bin", ""):         "is a file",
		t.TempDir():                       "needs config.json",
		changed("model.safetensors", "x"): "model.safetensors",
		changed("tokenizer.json", "{"):    "tokenizer.json",
		changed("config.json", `{"model_type": "t5"}`):                "choose a bert",
		changed("sentence_bert_config.json", `{"max_seq_length": 3}`): "too few tokens",
	} {
		contains(t, h.fail("model", "install", name), want)
	}
	firstHit(t, h.run("recall", question), 1)
}

func TestBacklogResumesAfterAKill(t *testing.T) {
	t.Parallel()
	const size = 3000
	h := newHome(t)
	h.fill(size - 1)
	h.run("think", answer)
	h.run("model", "install", "--no-wait", tinyModel(t))
	killed := h.serve()
	eventually(t, "the newest thought is embedded", func() bool { return len(driver.Numbers(killed.recall(question))) > 0 })
	check(t, killed.Cmd.Process.Kill())
	_ = killed.Cmd.Wait() // it reports the kill
	if s := h.modelStatus(); s.Embedded == size {
		t.Fatal("the newest thought was not embedded before the others")
	}
	firstHit(t, h.run("recall", question), size)
	firstHit(t, h.run("recall", "item1"), 1)
	h.serve()
	h.waitForVectors(size)
}

func TestOnlyOneProcessEmbedsInTheBackground(t *testing.T) {
	t.Parallel()
	h := meaningHome(t, 1)
	lock := flock.New(filepath.Join(h.state(), "index", "meaning", "embedder.lock"))
	check(t, lock.Lock())
	busy := time.Now().Add(time.Hour) // the holder of a lock shows by this time that it is alive
	check(t, os.Chtimes(lock.Path(), busy, busy))
	c := h.serve()
	for i := range 10 {
		if c.think(prose(100 + i)); h.modelStatus().Embedded != 2 {
			t.Fatal("a second process embedded")
		}
	}
	// Another takes over from one that has stalled.
	check(t, os.Chtimes(lock.Path(), time.Unix(1, 0), time.Unix(1, 0)))
	h.waitForVectors(12)
	check(t, lock.Close())
}

// TestRealModels needs the network, or a mirror of the hub.
func TestRealModels(t *testing.T) {
	t.Parallel()
	if os.Getenv("THINKLOG_TEST_DOWNLOAD") == "" {
		t.Skip("set THINKLOG_TEST_DOWNLOAD=1 to download and run the default and the multilingual model")
	}
	h := newHome(t)
	for _, name := range []string{"HF_ENDPOINT", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		h.Env = append(h.Env, name+"="+os.Getenv(name))
	}
	for _, thought := range []string{
		"Send an idempotency key with every payment request, so that a retried call is not processed again.",
		"## Decision\nStore all timestamps in UTC, and convert them only for display.",
		"The sidebar flickers on resize. Debounce the handler.",
	} {
		h.run("think", thought)
	}
	h.run("model", "install")
	hits(t, h.run("recall", question), 1)
	hits(t, h.run("recall", "banana bread recipe"))
	h.run("model", "install", "multilingual")
	firstHit(t, h.run("recall", "In welcher Zeitzone speichern wir Uhrzeiten?"), 2)
	firstHit(t, h.run("recall", "时间应该用哪个时区保存？"), 2)
}
