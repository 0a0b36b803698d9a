package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/clients"
)

// journalFile is the name of the journal in a home.
const journalFile = "journal.db"

// home returns the absolute path of the home folder.
func (a *app) home() (string, error) {
	home := cmp.Or(a.config.Home, os.Getenv("THINKLOG_HOME"), clients.DefaultHome)
	if _, err := os.Stat(filepath.Join(home, journalFile)); err == nil && !strings.HasPrefix(home, "~") {
		return filepath.Abs(home) // a folder that holds a journal is used as it is, even if its name looks like a variable
	}
	if strings.HasPrefix(home, "postgres://") || strings.HasPrefix(home, "postgresql://") {
		return "", fmt.Errorf("%w: the home is a folder: give a database's URL to --database", errUsage)
	}
	expanded, unset := clients.Env{UserHome: userHome(), Getenv: os.Getenv}.Expand(home)
	if unset != "" {
		return "", fmt.Errorf("%w: cannot find the home folder %s, because %s has no value here: give --home the whole path", errUsage, home, unset)
	}
	return filepath.Abs(expanded)
}

// userHome returns "" if neither the environment nor the system knows it.
func userHome() string {
	home, err := os.UserHomeDir()
	if err == nil {
		return home
	}
	if u, err := user.Current(); err == nil {
		return u.HomeDir
	}
	return ""
}
