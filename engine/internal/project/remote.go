package project

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/lazy"
)

// setRemote gives p the forms of its repository's remote.
func (c *config) setRemote(p *Place) {
	written, longest := cmp.Or(c.origin, c.first), ""
	if written == "" {
		return
	}
	for prefix := range c.insteadOf {
		if strings.HasPrefix(written, prefix) && len(prefix) > len(longest) {
			longest = prefix
		}
	}
	p.written = commonForm(normalRemote(written, p.Root))
	if p.Remote = p.written; longest == "" {
		return
	}
	p.Remote = commonForm(normalRemote(c.insteadOf[longest]+written[len(longest):], p.Root))
	// Other machines lack the rule that leads to a mirror, but a short name such as gh:shop means nothing without its rule.
	if m := networkURL().FindStringSubmatch(written); p.written != p.Remote && m != nil && strings.Contains(m[1]+m[2], ".") {
		p.Remote, p.mirror = p.written, p.Remote
	}
}

// WithRemote gives a folder that is no longer a repository the remote that it had, and that remote's name.
func (p Place) WithRemote(url string) Place {
	if p.Top != "" || p.Root == "" || !networkURL().MatchString(url) || strings.HasPrefix(url, "file:") {
		return p
	}
	(&config{origin: url}).setRemote(&p)
	p.Name = path.Base(p.Remote)
	return p
}

// networkURL matches scheme://user@host:port/path and user@host:path.
var networkURL = lazy.Regexp(`^(?:[\w+]+://(?:.*@)?([^/:]+)(?::\d*)?/|(?:[^/]*@)?([^/:]{2,}):)([^?#]*)`)

// userInfo matches the user and password even in a URL that networkURL takes for user@host:path.
var userInfo = lazy.Regexp(`://[^/]*@`)

// mistypedScheme matches what was meant to be http:// or https://.
var mistypedScheme = lazy.Regexp(`^(https?)[:;]?/+`)

// strayPassword matches a user and password that an unescaped slash or a missing scheme hides from userInfo. A port is no password.
var strayPassword = lazy.Regexp(`^([\w+.-]+:/+)[^/@:\[]+:\d*[^\d/].*@|^[^/@:]{2,}:[^/]+@([^/:]+[:/])`)

// normalRemote returns a URL as host/path, or for a local clone, its folder.
func normalRemote(url, root string) string {
	url = mistypedScheme().ReplaceAllString(url, "$1://")
	url = strayPassword().ReplaceAllString(userInfo().ReplaceAllString(url, "://"), "$1$2")
	local, isFile := strings.CutPrefix(url, "file://")
	if m := networkURL().FindStringSubmatch(url); m != nil && !isFile {
		return strings.ToLower(m[1] + m[2] + "/" + strings.TrimSuffix(strings.Trim(m[3], "/"), ".git"))
	}
	return strings.TrimSuffix(follow(root, local), string(filepath.Separator)+".git")
}

// hostings rewrite the remotes of services whose ssh and https URLs have different hosts or paths. They apply in turn.
var hostings = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`^(?:alt)?ssh\.(github\.com|gitlab\.com|bitbucket\.org)/`), "$1/"},
	// Azure DevOps
	{regexp.MustCompile(`^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/`), "dev.azure.com/"},
	{regexp.MustCompile(`^([^./]+)\.visualstudio\.com/(?:defaultcollection/)?`), "dev.azure.com/$1/"},
	{regexp.MustCompile(`^(dev\.azure\.com/[^/]+)/_git/([^/]+)$`), "$1/$2/$2"},
	{regexp.MustCompile(`^(dev\.azure\.com/[^/]+/[^/]+)/_git/`), "$1/"},
	// Bitbucket Server, whose https URLs may start with the server's own folder
	{regexp.MustCompile(`^([^/]+)(?:/bitbucket|/stash|/git)?/scm(/[^/]+/[^/]+)$`), "$1$2"},
}

// commonForm gives the ssh and https remotes of a repository the same form.
func commonForm(remote string) string {
	if IsPath(remote) || strings.HasPrefix(remote, "gitlab.com/") { // where scm may be a group
		return remote
	}
	for _, h := range hostings {
		remote = h.pattern.ReplaceAllString(remote, h.replacement)
	}
	return remote
}

func (p Place) hasRemote(remote string) bool {
	return remote != "" && slices.Contains([]string{p.Remote, p.written, p.mirror}, commonForm(remote))
}

// repositoryName returns the last element of a remote.
func repositoryName(remote string) string {
	return strings.TrimSuffix(path.Base(portable(remote)), ".git")
}

// NamedAlike reports whether two remotes differ at most in their host or owner, as those of a fork do, or of a repository that has moved.
func NamedAlike(a, b string) bool {
	return a != "" && b != "" && repositoryName(a) == repositoryName(b)
}
