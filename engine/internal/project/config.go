package project

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// config is what git's configuration says of remotes.
type config struct {
	gitDir, userHome string
	origin, first    string            // the URLs of origin and of the first remote
	insteadOf        map[string]string // what replaces each prefix of a URL
	filesRead        []string
}

// readConfig reads the system's, the user's and the repository's files.
func readConfig(gitDir, common string) *config {
	c := &config{gitDir: gitDir, insteadOf: map[string]string{}}
	c.userHome, _ = os.UserHomeDir()
	if os.Getenv("GIT_CONFIG_NOSYSTEM") == "" {
		c.read(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		c.read(global)
	} else if c.userHome != "" {
		c.read(filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(c.userHome, ".config")), "git", "config"))
		c.read(filepath.Join(c.userHome, ".gitconfig"))
	}
	c.origin, c.first = "", "" // a remote that every repository has tells none from another
	c.read(filepath.Join(common, "config"))
	return c
}

func (c *config) read(path string) {
	if slices.Contains(c.filesRead, path) { // includes may lead back to themselves
		return
	}
	c.filesRead = append(c.filesRead, path)
	var section, subsection string
	for line := range strings.Lines(readStart(path, 1<<20)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			header, rest, _ := strings.Cut(line[1:], "]")
			section, subsection, _ = strings.Cut(header, " ")
			subsection, line = configValue(subsection), rest
		}
		key, value, _ := strings.Cut(line, "=")
		switch strings.ToLower(section + "." + strings.TrimSpace(key)) {
		case "remote.url":
			if c.first = cmp.Or(c.first, configValue(value)); subsection == "origin" {
				c.origin = cmp.Or(c.origin, configValue(value))
			}
		case "url.insteadof":
			c.insteadOf[configValue(value)] = subsection
		case "include.path":
			c.read(follow(filepath.Dir(path), c.expandHome(configValue(value))))
		case "includeif.path":
			if c.holds(subsection, filepath.Dir(path)) {
				c.read(follow(filepath.Dir(path), c.expandHome(configValue(value))))
			}
		}
	}
}

// configValue returns a value without its quotes, escapes and comment.
func configValue(raw string) string {
	var value []byte
	for i, quoted := 0, false; i < len(raw) && (quoted || raw[i] != '#' && raw[i] != ';'); i++ {
		switch {
		case raw[i] == '"':
			quoted = !quoted
		case raw[i] == '\\' && i+1 < len(raw):
			i++
			fallthrough
		default:
			value = append(value, raw[i])
		}
	}
	return strings.TrimSpace(string(value))
}

func (c *config) expandHome(path string) string {
	if strings.HasPrefix(path, "~/") {
		return filepath.ToSlash(Resolve(c.userHome)) + path[1:]
	}
	return path
}

// holds tests the condition of an include in a file of the folder dir. Only conditions on the repository's folder can hold.
func (c *config) holds(condition, dir string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	flags, known := map[string]string{"gitdir": "", "gitdir/i": "(?i)"}[kind]
	if !known {
		return false
	}
	if pattern = c.expandHome(pattern); strings.HasPrefix(pattern, "./") {
		pattern = filepath.ToSlash(dir) + pattern[1:]
	} else if !IsPath(pattern) {
		pattern = "**/" + pattern
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	glob := strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`).Replace(regexp.QuoteMeta(pattern))
	matches, _ := regexp.MatchString(flags+"^"+glob+"$", filepath.ToSlash(c.gitDir))
	return matches
}
