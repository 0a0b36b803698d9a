package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/cmd/internal/httpserver"
	"github.com/thinklog/thinklog/cmd/internal/mcpserver"
	"github.com/thinklog/thinklog/engine"
)

const (
	// servePatience is how long a model is kept waiting for an index that is being rebuilt.
	servePatience = 3 * time.Second
	// startPatience is how long a server waits for its journal before it answers the handshake.
	startPatience = 2 * time.Second
	sessionTTL    = 24 * time.Hour
)

func (a *app) serveCommand() *cobra.Command {
	var h httpserver.Config
	var scope string
	var verbose bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP over stdio, or MCP and the viewer over HTTP",
		Long: "Serve the tools think, recall, occams_razor_thinking and trace. Your editor runs this for you;\n" +
			"any number of servers can share a home. With --http, one server takes a whole team's agents:\n" +
			"MCP is at /mcp, the viewer at /, and there are /sync, /healthz and /metrics.",
		Example: `  thinklog serve
  thinklog serve --project billing-api --scope project
  thinklog serve --http 127.0.0.1:7700
  thinklog serve --http :7700 --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if scope != "all" && scope != "project" {
				return fmt.Errorf("%w: --scope must be all or project", errUsage)
			}
			if verbose {
				a.config.Log = slog.New(slog.NewTextHandler(a.err, &slog.HandlerOptions{Level: slog.LevelDebug}))
			}
			a.config.Confined, a.config.Patience = scope == "project", servePatience
			// A server's live heap is small, so the collector would run every few calls. The ballast is never touched, so it takes no real memory itself.
			// It lets so much more garbage pile up, which one server for a team can better afford than one for each window.
			size := 4 << 20
			if cmd.Flags().Changed("http") {
				size = 48 << 20
			}
			ballast := make([]byte, size)
			defer runtime.KeepAlive(ballast)
			signal.Ignore(syscall.SIGPIPE) // a client that stops reading must not end the writes that it has sent
			if cmd.Flags().Changed("http") {
				if a.config.Project != "" {
					return fmt.Errorf("%w: with --http each call names its project; to tie a client to one, use `thinklog token add NAME --project PROJECT`", errUsage)
				}
				return a.serveHTTP(h, func(s *httpserver.Server) {
					a.config.Log.Info("serving", "url", s.URL(), "home", a.config.Home, "postgres", s.Shared)
				})
			}
			for _, name := range []string{"tls-cert", "tls-key", "behind-proxy", "no-auth", "rate-limit"} {
				if cmd.Flags().Changed(name) {
					return fmt.Errorf("%w: --%s needs --http", errUsage, name)
				}
			}
			started := time.Now()
			return a.whileServing(func(ctx context.Context, e *engine.Engine) error {
				return a.serveStdio(ctx, e, started, h.ReadOnlyHint)
			})
		},
	}
	a.addWriting(cmd)
	flags := cmd.Flags()
	flags.StringVar(&scope, "scope", "all", "what callers can read: all, or only their own project")
	flags.StringVar(&h.Addr, "http", "", "serve HTTP on this `address`")
	flags.StringVar(&h.TLSCert, "tls-cert", "", "the TLS certificate's PEM `file`")
	flags.StringVar(&h.TLSKey, "tls-key", "", "the TLS key's PEM `file`")
	flags.BoolVar(&h.BehindProxy, "behind-proxy", false, "a proxy provides TLS: allow plain HTTP on any address, and any Host")
	flags.BoolVar(&h.NoAuth, "no-auth", false, "ask for no token (loopback only)")
	flags.Float64Var(&h.RateLimit, "rate-limit", 1000, "`requests` a second for each token; 0 for no limit")
	flags.BoolVar(&h.ReadOnlyHint, "read-only-hint", false, "declare think and the workflow read-only, for clients whose plan mode blocks other tools")
	flags.BoolVar(&verbose, "verbose", false, "log every HTTP request")
	return cmd
}

// whileServing calls serve with the engine, and with a context that an interrupt ends.
// It refuses a journal that will never work. A fault that may pass, such as a full disk, is left to each call to report.
// It does not wait for a long migration, since clients give up on a server that is slow to start; their first call waits instead.
func (a *app) whileServing(serve func(context.Context, *engine.Engine) error) error {
	ctx, stop := interruptible()
	defer stop()
	e, err := a.open()
	if err != nil {
		return err
	}
	defer e.Close()
	ready, start := make(chan error, 1), time.Now()
	var opening sync.WaitGroup
	defer opening.Wait()
	opening.Go(func() {
		err := e.Ready(ctx)
		ready <- err
		if err != nil && (!errors.Is(err, engine.ErrUnusable) || time.Since(start) > startPatience) {
			a.config.Log.Warn("cannot open the journal; each call will try again", "error", err)
		}
	})
	select {
	case err := <-ready:
		if errors.Is(err, engine.ErrUnusable) {
			return err
		}
	case <-time.After(startPatience):
		a.config.Log.Info("the journal is being migrated or restored, or its database is slow; calls wait for it")
	}
	return serve(ctx, e)
}

// inBackground follows the working copy, relates thoughts, and syncs and distils as far as the user has asked for those, until the function that it returns is called.
// ofProject says that a client has started this server in a project.
func inBackground(ctx context.Context, e *engine.Engine, ofProject bool) (stop func()) {
	d := e.Distiller(caller(), models{})
	d.OnlyHere = ofProject
	ctx, cancel := context.WithCancel(ctx)
	var repeating sync.WaitGroup
	repeating.Go(func() { e.RepeatSyncs(ctx) })
	repeating.Go(func() { d.Repeat(ctx) })
	repeating.Go(func() { e.RepeatSurveys(ctx) })
	repeating.Go(func() { e.RepeatRelating(ctx) })
	return func() {
		cancel()
		repeating.Wait()
	}
}

func (a *app) serveStdio(ctx context.Context, e *engine.Engine, started time.Time, readOnlyHint bool) error {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(a.err, "Waiting for an MCP client on stdin. `thinklog setup` registers this server with your editor; Ctrl-C ends it.")
	}
	peer := mcpserver.Peer{
		Caller:       engine.Caller{Author: caller().Author, Session: engine.NewSessionName()},
		AskForFolder: a.config.Project == userHome() || a.config.Project == "/",
	}
	defer inBackground(ctx, e, !peer.AskForFolder)()
	id := os.Getenv("CLAUDE_CODE_SESSION_ID")
	if id != "" && len(id) <= hooks.MaxID {
		peer.Conversation = func() string { return cmp.Or(hooks.StateIn(a.config.Home).Announced(started), id) }
	}
	tools := mcpserver.New(e, mcpserver.Options{Version: a.config.Version, Log: a.config.Log, ReadOnlyHint: readOnlyHint})
	return mcpserver.ServeStdio(tools, peer, os.Stdin, os.Stdout, ctx.Done())
}

func (a *app) serveHTTP(h httpserver.Config, listening func(*httpserver.Server)) error {
	a.config.Remote = true
	return a.whileServing(func(ctx context.Context, e *engine.Engine) error {
		h.Shared = a.config.Database != ""
		h.Local, h.Version, h.Log, h.SessionTTL = engine.Caller{Author: caller().Author}, a.config.Version, a.config.Log, sessionTTL
		s, err := httpserver.Listen(e, h)
		if err != nil {
			return err
		}
		listening(s)
		if !h.ViewerOnly {
			defer inBackground(ctx, e, false)()
		}
		return s.Serve(ctx)
	})
}
