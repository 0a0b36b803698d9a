// Package hub downloads a model's files from Hugging Face's hub or a mirror of it.
//
// A download that is cut resumes where it stopped, even in another process. The caller
// lets only one process use a directory at a time, and deletes the directory afterwards.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

const (
	defaultEndpoint = "https://huggingface.co"
	maxFileBytes    = 4 << 30
)

var (
	namePattern     = lazyPattern(`^\w[\w.-]{0,95}/\w[\w.-]{0,95}$`)
	revisionPattern = lazyPattern(`^\w[\w./+-]{0,199}$`)
	commitPattern   = lazyPattern(`^[0-9a-f]{40}$`)
	sha256Pattern   = lazyPattern(`^[0-9a-f]{64}$`)
	tokenPattern    = lazyPattern(`^[!-~]*$`)
)

// lazyPattern compiles on first use, so that no start of thinklog pays for it.
func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Client says which hub to use. Its zero value uses Hugging Face's, without a token.
type Client struct {
	// Endpoint is the hub's URL. A user and password in it are sent in place of Token.
	Endpoint string
	// Token is sent only to the endpoint's own host, and only over HTTPS or to a loopback address.
	Token string
	// Progress, if not nil, is called as a file arrives. The total is -1 if it is unknown.
	Progress func(file string, done, total int64)
	// Waiting, if not nil, is told why an attempt has failed, and how long it is until the next.
	Waiting func(why error, wait time.Duration)
}

// Repo is one revision of a model.
type Repo struct {
	Name     string // owner/name
	Revision string // a branch, tag or commit; "" means main
	// SHA256, if not nil, lists the only files that exist, each with its hash in lower-case hex.
	SHA256 map[string]string
}

// Download fetches files that all come from one commit. It is not safe for concurrent use.
type Download struct {
	client    Client
	repo      Repo
	dir       string
	endpoint  *url.URL
	transport *http.Transport
	commit    string          // empty until the hub has named it
	fetched   map[string]bool // the files that this Download has verified

	stall    time.Duration // how long a server may stay silent
	pause    time.Duration // the wait before the first retry, which doubles for each later one
	maxBytes int64         // of one file
}

// Download prepares to fetch files of repo into dir. It uses neither the network nor the disk.
func (c Client) Download(repo Repo, dir string) (*Download, error) {
	repo.Revision = cmp.Or(repo.Revision, "main")
	c.Token = strings.TrimSpace(c.Token)
	endpoint, err := url.Parse(strings.TrimRight(cmp.Or(c.Endpoint, defaultEndpoint), "/"))
	switch {
	case !namePattern().MatchString(repo.Name):
		return nil, fmt.Errorf("%.200q is not a model's name: write it as owner/name", repo.Name)
	case !revisionPattern().MatchString(repo.Revision):
		return nil, fmt.Errorf("%.200q is not a revision: give a branch, a tag or a commit", repo.Revision)
	case !tokenPattern().MatchString(c.Token):
		return nil, errors.New("the hub's token has a character that no token has: check HF_TOKEN")
	// The endpoint is not quoted, because it can hold a password. An unescaped slash in a password leaves an @ in the path.
	case err != nil, endpoint.Scheme != "https" && endpoint.Scheme != "http", endpoint.Hostname() == "",
		strings.ContainsAny(c.Endpoint, "?#"), strings.Contains(endpoint.Path, "@"):
		return nil, errors.New("the hub's address is not valid: set HF_ENDPOINT to a URL such as " + defaultEndpoint)
	}
	d := &Download{
		client: c, repo: repo, dir: dir, endpoint: endpoint, fetched: map[string]bool{},
		stall: time.Minute, pause: firstPause, maxBytes: maxFileBytes,
	}
	// A transport with its own dialer speaks only HTTP/1, so a retry never reuses a connection that stalled.
	// It does not compress, because a range counts the bytes of the file itself.
	d.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: d.dial, DisableCompression: true}
	return d, nil
}

// Folder returns the folder that holds the fetched files under their own names.
// Once a Fetch has succeeded, the folder holds nothing from another model or commit.
func (d *Download) Folder() string { return filepath.Join(d.dir, "files") }

// Revision returns the commit that the files come from. It can be empty until a file has been fetched.
func (d *Download) Revision() string { return d.commit }

// Fetch downloads the file with the given slash-separated name, unless it is already there, and returns its path.
// The error wraps [fs.ErrNotExist] only if the model lacks the file. A pinned file that the hub lacks is another error.
func (d *Download) Fetch(ctx context.Context, name string) (path string, err error) {
	local, err := filepath.Localize(name)
	if err != nil || name == "." || strings.Contains(name, `\`) {
		return "", fmt.Errorf("download %s: %.200q is not the name of a file in a model's folder", d.repo.Name, name)
	}
	path = filepath.Join(d.Folder(), local)
	if d.fetched[name] {
		return path, nil
	}
	defer d.transport.CloseIdleConnections()
	if err := d.retry(ctx, func() error { return d.fetch(ctx, name, path) }); err != nil {
		return "", fmt.Errorf("download %s of %s: %w", name, d.repo.Name, cmp.Or(ctx.Err(), err))
	}
	d.fetched[name] = true
	return path, nil
}

// fetch makes one attempt to put the verified file at path.
func (d *Download) fetch(ctx context.Context, name, path string) error {
	pinned, ok := d.repo.SHA256[name]
	if !ok && d.repo.SHA256 != nil {
		return fs.ErrNotExist
	}
	if ok && !sha256Pattern().MatchString(pinned) {
		return errors.New("its pinned hash is not a SHA-256 in lower-case hex")
	}
	announced, err := d.describe(ctx, name)
	if ok && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s lacks this file at revision %s: check HF_ENDPOINT", d.endpoint.Host, d.repo.Revision)
	}
	if err != nil {
		return err
	}
	if ok && announced != "" && announced != pinned {
		return fmt.Errorf("the hub's SHA-256 is %s, but %s is pinned: check HF_ENDPOINT", announced, pinned)
	}
	return d.save(ctx, name, path, cmp.Or(pinned, announced))
}

// useCommit fixes the commit of all later requests, and deletes whatever another download left in the directory.
func (d *Download) useCommit(commit string) error {
	record := filepath.Join(d.dir, "source")
	source := fmt.Sprintln(d.repo.Name, commit, d.repo.SHA256)
	if old, err := os.ReadFile(record); err != nil || string(old) != source {
		err = cmp.Or(os.RemoveAll(record), os.RemoveAll(d.Folder()), os.RemoveAll(d.partsFolder()), os.MkdirAll(d.dir, 0o700))
		if err == nil {
			err = os.WriteFile(record, []byte(source), 0o600)
		}
		if err != nil {
			return diskError(err)
		}
	}
	d.commit = commit
	return nil
}

// diskError does not wrap err, so that a missing local folder is never taken for a file that the model lacks.
func diskError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(err.Error() + ": check that the disk is not full and that the folder is writable")
}
