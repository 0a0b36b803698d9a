package project

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

// remote is the forms of a repository's remote. Each is host/path without credentials, or a folder for a local clone.
type remote struct {
	Remote  string // the form that identifies the repository
	Written string // the form before any insteadOf rule
	Mirror  string // what such a rule makes of it, unless that is Remote
	unknown bool   // git could not be asked, so the forms are "" although there may be a remote
}

// newRemote takes a URL as it is written in the repository at root, and as insteadOf rules have rewritten it.
func newRemote(url, rewritten, root string) remote {
	if url == "" {
		return remote{}
	}
	written, actual := commonForm(normalRemote(url, root)), commonForm(normalRemote(rewritten, root))
	// Other machines lack the rule that leads to a mirror, but a short name such as gh:shop means nothing without its rule.
	if written != actual && namesHost(url) {
		return remote{Remote: written, Written: written, Mirror: actual}
	}
	return remote{Remote: actual, Written: written}
}

// namesHost reports whether a URL has a host's full name.
func namesHost(url string) bool {
	m := networkURL().FindStringSubmatch(url)
	return m != nil && strings.Contains(m[1]+m[2], ".")
}

// knownAs gives p the remote that was recorded for it, if its present one cannot be known. So a folder stays in its project while git cannot be asked.
func (p Place) knownAs(w store.WorkingCopy) Place {
	if p.unknown {
		p.Remote = w.Remote
	}
	return p
}

// WithRemote gives a folder that is no longer a repository the remote that it had, and that remote's name.
func (p Place) WithRemote(url string) Place {
	if p.Top != "" || p.Root == "" || !networkURL().MatchString(url) || strings.HasPrefix(url, "file:") {
		return p
	}
	p.remote = newRemote(url, url, p.Root)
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
	m := networkURL().FindStringSubmatch(url)
	if m != nil && !isFile {
		return strings.ToLower(m[1] + m[2] + "/" + strings.TrimSuffix(strings.Trim(m[3], "/"), ".git"))
	}
	return strings.TrimSuffix(follow(root, local), string(filepath.Separator)+".git")
}

// hostings rewrite the remotes of services whose ssh and https URLs have different hosts or paths. They apply in turn.
var hostings = []struct {
	pattern     func() *regexp.Regexp
	replacement string
}{
	{lazy.Regexp(`^(?:alt)?ssh\.(github\.com|gitlab\.com|bitbucket\.org)/`), "$1/"},
	// Azure DevOps
	{lazy.Regexp(`^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/`), "dev.azure.com/"},
	{lazy.Regexp(`^([^./]+)\.visualstudio\.com/(?:defaultcollection/)?`), "dev.azure.com/$1/"},
	{lazy.Regexp(`^(dev\.azure\.com/[^/]+)/_git/([^/]+)$`), "$1/$2/$2"},
	{lazy.Regexp(`^(dev\.azure\.com/[^/]+/[^/]+)/_git/`), "$1/"},
	// Bitbucket Server, whose https URLs may start with the server's own folder
	{lazy.Regexp(`^([^/]+)(?:/bitbucket|/stash|/git)?/scm(/[^/]+/[^/]+)$`), "$1$2"},
}

// commonForm gives the ssh and https remotes of a repository the same form.
func commonForm(remote string) string {
	if IsPath(remote) || strings.HasPrefix(remote, "gitlab.com/") { // where scm may be a group
		return remote
	}
	for _, h := range hostings {
		remote = h.pattern().ReplaceAllString(remote, h.replacement)
	}
	return remote
}

// alike reports whether two remotes have the same common form. That form keeps the last element, which is much cheaper to compare.
func alike(a, b string) bool {
	return a != "" && path.Base(a) == path.Base(b) && (a == b || commonForm(a) == commonForm(b))
}

// anyAlike reports whether one of the remotes is like one of the others.
func anyAlike(remotes []string, others ...string) bool {
	return slices.ContainsFunc(remotes, func(a string) bool {
		return slices.ContainsFunc(others, func(b string) bool { return alike(a, b) })
	})
}

func (r remote) forms() []string { return []string{r.Remote, r.Written, r.Mirror} }

func (r remote) hasRemote(other string) bool { return anyAlike(r.forms(), other) }

// repositoryName returns the last element of a remote.
func repositoryName(remote string) string {
	return strings.TrimSuffix(path.Base(portable(remote)), ".git")
}

// NamedAlike reports whether two remotes differ at most in their host or owner, as those of a fork do, or of a repository that has moved.
func NamedAlike(a, b string) bool {
	return a != "" && b != "" && repositoryName(a) == repositoryName(b)
}
