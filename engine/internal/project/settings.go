package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store/disk"
	"github.com/thinklog/thinklog/store/lazy"
)

// settings is what git's configuration says for a working copy.
type settings struct {
	remote
	UserName string // "" if it is not set, or git could not be asked
}

// readSettings returns those of the repository at root.
func (c Cache) readSettings(root, gitDir, common string) settings {
	usual := usualConfigFiles(gitDir, common)
	question := strings.Join(append([]string{"settings", root, os.Getenv("GIT_CONFIG_NOSYSTEM")}, usual...), "\x00")
	a := loadAnswer[settings](c, question)
	// Only git's answer says which files are included. If it names new ones, they were not stamped, so git is asked once more.
	for range 2 {
		now := stamp(question, slices.Concat(usual, a.Files))
		if now == a.Stamp {
			break
		}
		all, err := git.Dir(gitDir).Settings()
		if err != nil {
			return settings{remote: plainRemote(root, common)}
		}
		files := slices.DeleteFunc(filesBehind(all, gitDir), func(file string) bool { return slices.Contains(usual, file) })
		if !slices.Equal(files, a.Files) {
			now = ""
		}
		a = answer[settings]{Value: settings{remoteIn(all, root), userNameIn(all)}, Stamp: now, Files: files}
		a.save(c, question)
	}
	return a.Value
}

// usualConfigFiles returns the files that git looks for. Its answer does not name those that are empty or missing.
func usualConfigFiles(gitDir, common string) []string {
	return []string{
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(gitHome(), ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(gitHome(), ".config")), "git", "config"),
		filepath.Join(common, "config"),
		filepath.Join(gitDir, "config.worktree"),
	}
}

// gitHome returns the user's folder as git sees it: even on Windows, HOME comes first.
func gitHome() string { return cmp.Or(os.Getenv("HOME"), os.Getenv("USERPROFILE")) }

// filesBehind returns the files whose change could change the settings. That includes those that an include names in vain.
func filesBehind(settings []git.Setting, gitDir string) (files []string) {
	absolute := func(dir, path string) string {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			dir, path = gitHome(), rest
		}
		if filepath.IsAbs(path) {
			return path
		}
		return strings.TrimSuffix(dir, "/") + "/" + path // cleaning would take ".." after a link to another folder than git does
	}
	for _, s := range settings {
		file := absolute(gitDir, s.File)
		dir, _ := filepath.Split(file)
		files = append(files, file)
		if strings.HasPrefix(s.Key, "include") {
			files = append(files, absolute(dir, s.Value))
		}
		if strings.HasPrefix(s.Key, "includeif.onbranch:") {
			files = append(files, filepath.Join(gitDir, "HEAD"), tableList(gitDir))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// remoteIn returns origin, or else the first remote. One in the user's own settings does not count, since every repository has it.
func remoteIn(settings []git.Setting, root string) remote {
	var origin, first string
	for _, s := range settings {
		if s.Own && strings.HasPrefix(s.Key, "remote.") && strings.HasSuffix(s.Key, ".url") {
			first = cmp.Or(first, s.Value)
		}
		if s.Own && s.Key == "remote.origin.url" {
			origin = cmp.Or(origin, s.Value)
		}
	}
	url := cmp.Or(origin, first)
	// Of the insteadOf rules that fit, git applies the first with the longest prefix.
	rewritten, longest := url, 0
	for _, s := range settings {
		base, isRule := strings.CutSuffix(s.Key, ".insteadof")
		if isRule && strings.HasPrefix(url, s.Value) && len(s.Value) > longest {
			rewritten, longest = strings.TrimPrefix(base, "url.")+url[len(s.Value):], len(s.Value)
		}
	}
	return newRemote(url, rewritten, root)
}

func userNameIn(settings []git.Setting) (name string) {
	for _, s := range settings {
		if s.Key == "user.name" {
			name = strings.TrimSpace(s.Value)
		}
	}
	return name
}

// writtenByGit matches a remote just as `git clone` and `git remote add` write it.
var writtenByGit = lazy.Regexp(`(?m)^\[remote "([^"\\]+)"\]\r?\n\turl = ([^"\\#;\r\n]+)\r?$`)

// plainRemote finds the remote when git cannot be asked, as in a container that lacks it. It answers only if the repository's
// own file leaves no doubt: git wrote every remote, no other file is drawn in, and the URL needs no insteadOf rule to mean something.
func plainRemote(root, common string) remote {
	config := readStart(filepath.Join(common, "config"), maxFile)
	lower, matches := strings.ToLower(config), writtenByGit().FindAllStringSubmatch(config, -1)
	if config == "" || strings.Count(lower, "[remote") != len(matches) || strings.Contains(lower, "[include") || strings.Contains(lower, "worktreeconfig") {
		return remote{unknown: true}
	}
	if len(matches) == 0 {
		return remote{}
	}
	origin := slices.IndexFunc(matches, func(m []string) bool { return m[1] == "origin" })
	url := strings.TrimSpace(matches[max(origin, 0)][2])
	r := newRemote(url, url, root)
	if namesHost(url) || IsPath(r.Remote) && disk.Exists(r.Remote) {
		return r
	}
	return remote{unknown: true}
}
