package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/engine"
)

const clients = 64

// http loads one server on loopback.
func (b *bench) http() error {
	h, err := b.loadJournal(b.sizes[0])
	if err != nil {
		return err
	}
	token, err := h.Run("token", "add", "bench")
	if err != nil {
		return err
	}
	token = strings.TrimSpace(token)
	// An earlier release lacks some pages, which must not keep its load from being measured.
	return errors.Join(b.timePages(h, token), b.soakOneServer(h, token))
}

// soakOneServer runs the mix, the mix with the model if there is one, and writes alone.
func (b *bench) soakOneServer(h driver.Home, token string) error {
	one := []driver.Home{h}
	if err := b.soakServers(one, token, "four think to one recall", b.soak, 5); err != nil {
		return err
	}
	if b.model != "" {
		if err := b.fillVectors(h, b.sizes[0]); err != nil {
			return err
		}
		if err := b.soakServers(one, token, "four think to one recall, with the model", b.soak/5, 5); err != nil {
			return err
		}
		if _, err := h.Run("model", "remove"); err != nil {
			return err
		}
	}
	return b.soakServers(one, token, "think with --no-related", b.soak/5, 0, "--no-related")
}

// timePages reports the slowest page of the viewer, on a journal that also has workflows and decisions.
func (b *bench) timePages(h driver.Home, token string) error {
	l, err := b.newLoad(8)
	if err != nil {
		return err
	}
	server, err := h.ServeHTTP("--rate-limit", "0", "--no-related")
	if err != nil {
		return err
	}
	defer server.Close()
	var workflow int
	for range 300 {
		for i, stage := range engine.Stages()[:5] {
			reply, err := server.Call(token, "occams_razor_thinking", driver.Args{
				"thought": l.thought(), "thought_number": i + 1, "thinking_stage": stage, "next_thought_needed": i < 4,
				"user_request": l.query(), "project": "project-0",
			})
			if err != nil {
				return err
			}
			workflow = driver.Numbers(reply)[0] - i
		}
	}
	slowest, name := 0.0, ""
	pages := []string{
		"/", "/search", "/search?q=add+a+new+field+to+the+api", "/search?q=cache&project=project-1&since=30d", "/search?tag=none", "/projects",
		"/projects/project-0", "/projects/project-0/decisions", "/sessions", "/sessions/session-1", "/workflows",
		fmt.Sprint("/workflows/w", workflow), "/thoughts/1", "/live", "/audit",
	}
	for _, page := range pages {
		t, err := timeEach(5, func() error {
			r, err := server.Do(http.MethodGet, page, token, nil)
			if err == nil && r.Status != http.StatusOK {
				return fmt.Errorf("%s: HTTP %d", page, r.Status)
			}
			return err
		})
		if err != nil {
			return err
		}
		if t.at(100) > slowest {
			slowest, name = t.at(100), page
		}
	}
	report(fmt.Sprintf("slowest of 5 loads of %d viewer pages", len(pages)), "%.0f ms (%s)", slowest, name)
	return nil
}

// soak is the record of one run of many clients.
type soak struct {
	mu      sync.Mutex
	timings timings
	written map[int]string // the marker at the end of each acknowledged thought
	shed    int
	errs    []error
}

// soakServers spreads the calls over a server in each home. Every recallEvery-th is a recall; 0 for none.
func (b *bench) soakServers(homes []driver.Home, token, name string, length time.Duration, recallEvery int, flags ...string) error {
	shared, err := b.newLoad(0)
	if err != nil {
		return err
	}
	servers := make([]*driver.HTTP, len(homes))
	for i, h := range homes {
		if servers[i], err = h.ServeHTTP(append(flags, "--rate-limit", "0")...); err != nil {
			return err
		}
		defer servers[i].Close()
	}
	s := &soak{written: map[int]string{}}
	var running sync.WaitGroup
	start := time.Now()
	for client := range clients {
		l := &load{shared.paragraphs, rand.New(rand.NewPCG(uint64(client), uint64(recallEvery)+100))}
		running.Go(func() {
			for i := client; time.Since(start) < length; i++ {
				s.call(servers[i%len(servers)], token, l, client, recallEvery > 0 && i%recallEvery == 0)
			}
		})
	}
	var samples []string
	for range 10 {
		time.Sleep(length / 10 * 19 / 20)
		samples = append(samples, sample(servers[0], homes[0], token))
	}
	running.Wait()
	took := time.Since(start)
	missing, err := s.missing(homes[0])
	report(fmt.Sprintf("%d clients for %s, %s", clients, length, name), "%.0f calls/s, %s; %d errors; %d of %d acknowledged writes missing, %d too busy for Related",
		float64(len(s.timings))/took.Seconds(), s.timings, len(s.errs), missing, len(s.written), s.shed)
	report("  MB/goroutines/files/unsharded/MB of WAL, ten samples", "%s", strings.Join(samples, "  "))
	return errors.Join(err, errors.Join(s.errs[:min(len(s.errs), 3)]...))
}

func (s *soak) call(server *driver.HTTP, token string, l *load, client int, recall bool) {
	marker := fmt.Sprint(" ", l.random.Uint32())
	tool, args := "think", driver.Args{"thought": l.thought() + "\n" + marker}
	if recall {
		tool, args = "recall", driver.Args{"query": l.query()}
	}
	args["project"], args["session"] = fmt.Sprint("project-", client%10), fmt.Sprint("client-", client)
	start := time.Now()
	reply, err := server.Call(token, tool, args)
	took := time.Since(start)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timings = append(s.timings, took); err != nil {
		s.errs = append(s.errs, err)
	} else if !recall {
		n := driver.Numbers(reply)[0]
		if s.written[n] != "" {
			s.errs = append(s.errs, fmt.Errorf("two writes were acknowledged as #%d", n))
		}
		if s.written[n] = marker; strings.Contains(reply, "The server is busy") {
			s.shed++
		}
	}
}

// missing counts the acknowledged writes that an export does not have under their numbers.
func (s *soak) missing(h driver.Home) (int, error) {
	export := h.Command("export", "--format", "jsonl", "--since", "1d")
	out, err := export.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := export.Start(); err != nil {
		return 0, err
	}
	missing := len(s.written)
	for dec := json.NewDecoder(bufio.NewReader(out)); ; {
		var e engine.Entry
		if dec.Decode(&e) != nil {
			return missing, export.Wait()
		}
		if marker := s.written[int(e.ID)]; marker != "" && strings.HasSuffix(e.Thought, marker) {
			missing--
		}
	}
}

// sample returns what must stay flat.
func sample(server *driver.HTTP, h driver.Home, token string) string {
	text := fmt.Sprint(memory(server.Cmd.Process.Pid))
	r, err := server.Do(http.MethodGet, "/metrics", token, nil)
	if err != nil {
		return err.Error()
	}
	for _, metric := range []string{"go_goroutines", "process_open_fds", "thinklog_index_unsharded_entries"} {
		_, value, _ := strings.Cut(r.Body, "\n"+metric+" ")
		value, _, _ = strings.Cut(value, "\n")
		text += "/" + value
	}
	if wal, err := os.Stat(filepath.Join(h.Dir, "journal.db-wal")); err == nil && h.Database == "" {
		text += fmt.Sprintf("/%.1f", float64(wal.Size())/1e6)
	}
	return text
}
