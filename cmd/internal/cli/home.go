package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// variable matches what a shell or a client would have expanded. Clients pass arguments without a shell, so it may arrive as it is.
var variable = regexp.MustCompile(`^~(?:/|$)|\$\{[^}]*\}|^\$[A-Za-z_]\w*|^%\w+%`)

// home returns the absolute path of the home folder.
func (a *app) home() (_ string, err error) {
	home := cmp.Or(a.config.Home, os.Getenv("THINKLOG_HOME"), "~/.thinklog")
	if _, err := os.Stat(filepath.Join(home, "journal.db")); err == nil && !strings.HasPrefix(home, "~") {
		return filepath.Abs(home) // whatever its name looks like
	}
	if strings.HasPrefix(home, "postgres://") || strings.HasPrefix(home, "postgresql://") {
		return "", fmt.Errorf("%w: the home is a folder: give a database's URL to --database", errUsage)
	}
	expanded := variable.ReplaceAllStringFunc(home, func(written string) string {
		name := strings.TrimPrefix(strings.Trim(written, "${}%/"), "env:")
		value := os.Getenv(name)
		if slices.Contains([]string{"~", "HOME", "USERPROFILE", "userHome"}, name) {
			value = userHome()
		}
		if value == "" {
			err = fmt.Errorf("%w: cannot find the home folder %s, because %s has no value here: give --home the whole path", errUsage, home, name)
		}
		if name == "~" {
			value += "/"
		}
		return value
	})
	if err != nil {
		return "", err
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
