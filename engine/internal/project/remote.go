package project

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// remotes returns the forms of the repository's remote, the one that all its clones share first.
// The URL as it is written counts too, because a clone on another machine may lack the rule that rewrites it.
func (c *config) remotes(root string) []string {
	written, longest := cmp.Or(c.origin, c.first), ""
	if written == "" {
		return nil
	}
	for prefix := range c.insteadOf {
		if strings.HasPrefix(written, prefix) && len(prefix) > len(longest) {
			longest = prefix
		}
	}
	used := normalRemote(c.insteadOf[longest]+written[len(longest):], root)
	forms := []string{commonForm(used), used}
	// A short name such as gh:shop means nothing without the rule.
	if m := networkURL.FindStringSubmatch(written); longest != "" && m != nil && strings.Contains(m[1]+m[2], ".") {
		forms = append(forms, normalRemote(written, root))
	}
	return slices.Compact(forms)
}

// networkURL matches scheme://user@host:port/path and user@host:path.
var networkURL = regexp.MustCompile(`^(?:[\w+]+://(?:.*@)?([^/:]+)(?::\d*)?/|(?:[^/]*@)?([^/:]{2,}):)([^?#]*)`)

// normalRemote returns a URL as host/path, or for a local clone, its folder.
func normalRemote(url, root string) string {
	local, isFile := strings.CutPrefix(url, "file://")
	if m := networkURL.FindStringSubmatch(url); m != nil && !isFile {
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
	// Bitbucket Server, whose https URLs may start with a folder of their own
	{regexp.MustCompile(`^([^/]+)(?:/[^/]+)?/scm(/[^/]+/[^/]+)$`), "$1$2"},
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
