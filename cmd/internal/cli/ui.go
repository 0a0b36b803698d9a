package cli

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/cmd/internal/httpserver"
)

func (a *app) uiCommand() *cobra.Command {
	var port uint16
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Read and tend the journal in a browser",
		Long:  "Serve the viewer on loopback, and print and open a link that signs in one browser.",
		Example: `  thinklog ui
  thinklog ui --port 7700 --no-open`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			a.config.Patience, a.config.OwnDisk = servePatience, true
			a.config.Dir, _ = os.Getwd() // without one, no working copy is preferred
			a.config.Log = slog.New(slog.NewTextHandler(a.err, &slog.HandlerOptions{Level: slog.LevelWarn}))
			return a.serveHTTP(httpserver.Config{Addr: fmt.Sprint("127.0.0.1:", port), ViewerOnly: true}, func(s *httpserver.Server) {
				link := s.SignInLink()
				fmt.Fprintln(a.out, link)
				fmt.Fprintln(a.err, "The link signs in one browser, within ten minutes. Ctrl-C ends the viewer.")
				if !noOpen && openBrowser(link) != nil {
					fmt.Fprintln(a.err, "No browser could be started: open the link yourself.")
				}
			})
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the port to listen on (default: any free one)")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the link")
	return cmd
}

func openBrowser(link string) error {
	opener := exec.Command("xdg-open", link)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", link)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	}
	if err := opener.Start(); err != nil {
		return err
	}
	return opener.Process.Release()
}
