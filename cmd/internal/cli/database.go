package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/thinklog/thinklog/store/disk"
)

const (
	// databaseFile, in the home, has the URL that setup was given. So no client's settings need hold its password.
	databaseFile = "database.url"
	// noDatabase, in place of a URL, asks for the file in the home.
	noDatabase = "none"
)

// namedDatabase returns what the flag or the environment says, or "".
func (a *app) namedDatabase() (string, error) {
	switch {
	case a.database == nil:
		return os.Getenv("THINKLOG_DATABASE"), nil
	case strings.TrimSpace(*a.database) == "": // an unset variable in a script must not start a second journal
		return "", fmt.Errorf("%w: --database is empty: give a postgres:// URL, or %s for the file in the home", errUsage, noDatabase)
	}
	return *a.database, nil
}

// databaseOf returns the URL of the journal's database, or "" if the journal is the file in the home.
func (a *app) databaseOf(home string) (string, error) {
	url, err := a.namedDatabase()
	if url == "" && err == nil {
		url, err = rememberedDatabase(home)
	}
	url = strings.TrimSpace(url)
	if url == noDatabase {
		return "", nil
	}
	return url, err
}

// rememberedDatabase returns what setup has saved, or "".
func rememberedDatabase(home string) (string, error) {
	path := filepath.Join(home, databaseFile)
	if _, err := os.Lstat(path); err != nil {
		return "", nil //nolint:nilerr // if the home is at fault, opening the journal says so
	}
	content, err := os.ReadFile(path)
	url := strings.TrimSpace(string(content))
	if err != nil || url == "" {
		return "", fmt.Errorf("%s is empty or cannot be read: put the database's URL in it, or delete it", path)
	}
	return url, nil
}

// rememberDatabase makes url, or the file in the home for "", what every later command in this home uses.
func rememberDatabase(home, url string) error {
	path := filepath.Join(home, databaseFile)
	if url == "" {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	return disk.Replace(path, func(draft *os.File) error {
		_, err := draft.WriteString(url + "\n")
		return err
	})
}

// withoutPasswords is for errors that quote an argument, which may be a database's URL in the wrong place.
func withoutPasswords(message string) string {
	return regexp.MustCompile(`(postgres(?:ql)?:/+)(?:\S*@|[^\s"]*password=[^\s"]*)+`).ReplaceAllString(message, "$1…")
}
