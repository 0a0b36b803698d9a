package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

const (
	commitHeader = "X-Repo-Commit"
	maxRedirects = 10
)

// describe asks the hub about a file, and returns its SHA-256 if the hub gives one. The first answer fixes the commit.
func (d *Download) describe(ctx context.Context, name string) (sha256 string, err error) {
	response, err := d.request(ctx, http.MethodHead, name, 0)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	commit := response.Header.Get(commitHeader)
	if commit == "" && response.StatusCode == http.StatusOK {
		commit = d.revision() // a mirror need not name the commit that it was asked for
	}
	if d.commit == "" && commitPattern().MatchString(commit) {
		if err := d.useCommit(commit); err != nil {
			return "", err
		}
	}
	code := response.Header.Get("X-Error-Code")
	switch {
	case response.StatusCode == http.StatusNotFound && (code == "EntryNotFound" || code == "" && d.commit != ""):
		return "", fs.ErrNotExist
	case response.StatusCode == http.StatusNotFound && code == "":
		return "", fmt.Errorf("%w, or %s has no such model: check the name, or set HF_TOKEN if it is private", fs.ErrNotExist, d.endpoint.Host)
	case response.StatusCode >= http.StatusBadRequest:
		return "", d.refusal(response)
	case d.commit == "":
		return "", fmt.Errorf("%s does not answer as a hub does: check the network, HTTPS_PROXY and HF_ENDPOINT", d.endpoint.Host)
	case response.Header.Get(commitHeader) == "":
		return "", nil // the ETag of any other server can be another kind of hash
	}
	etag := cmp.Or(response.Header.Get("X-Linked-Etag"), response.Header.Get("ETag"))
	return sha256Pattern().FindString(strings.Trim(strings.TrimPrefix(etag, "W/"), `"`)), nil
}

// revision returns what to ask the hub for.
func (d *Download) revision() string { return cmp.Or(d.commit, d.repo.Revision) }

// request asks for a file from offset on. It follows redirects itself, because [http.Client] puts
// signed URLs in its errors and passes credentials to subdomains and to other ports.
// A HEAD request stops at the first answer that names a commit, since that is the hub's own.
func (d *Download) request(ctx context.Context, method, name string, offset int64) (*http.Response, error) {
	target := d.endpoint.JoinPath(d.repo.Name, "resolve", url.PathEscape(d.revision()), (&url.URL{Path: name}).EscapedPath())
	for range maxRedirects {
		response, err := d.send(ctx, method, target, offset)
		if err != nil {
			return nil, networkError(target.Host, err)
		}
		commit := response.Header.Get(commitHeader)
		if commit != "" && commit != d.revision() && commitPattern().MatchString(d.revision()) {
			response.Body.Close()
			return nil, fmt.Errorf("the hub answered with another commit than %s: try again, or check HF_ENDPOINT", d.revision())
		}
		if response.StatusCode/100 != 3 || method == http.MethodHead && commit != "" {
			return response, nil
		}
		response.Body.Close()
		next, err := response.Location()
		if err != nil || next.Scheme != "https" && next.Scheme != target.Scheme {
			return nil, fmt.Errorf("%s redirects to an address that is not valid or not HTTPS: check HF_ENDPOINT", target.Host)
		}
		target = next
	}
	return nil, errors.New("the hub redirects too many times: check HF_ENDPOINT")
}

// send makes one request.
func (d *Download) send(ctx context.Context, method string, target *url.URL, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), nil)
	if err != nil {
		return nil, errors.New("the address is not valid")
	}
	request.Header.Set("User-Agent", "thinklog")
	request.Header.Set("Accept-Encoding", "identity")
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	d.authorize(request)
	return d.transport.RoundTrip(request)
}

// authorize adds the credentials that may go to the request's host.
func (d *Download) authorize(request *http.Request) {
	target := request.URL
	switch {
	case target.Scheme != d.endpoint.Scheme || !strings.EqualFold(target.Host, d.endpoint.Host):
	case d.endpoint.User != nil:
		password, _ := d.endpoint.User.Password()
		request.SetBasicAuth(d.endpoint.User.Username(), password)
	case d.client.Token == "":
	case target.Scheme == "https", target.Hostname() == "localhost", net.ParseIP(target.Hostname()).IsLoopback():
		request.Header.Set("Authorization", "Bearer "+d.client.Token)
	}
}

// dial makes a connection that fails if the server stays silent for too long.
func (d *Download) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 15 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn, d.stall}, nil
}

type watchedConn struct {
	net.Conn
	stall time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.stall)) // it fails only if the connection is closed, and then so does the read
	n, err := c.Conn.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("nothing arrived for %v", c.stall)
	}
	return n, err
}

func networkError(host string, err error) error {
	return temporary{error: fmt.Errorf("the connection to %s failed (%w): check the network, HTTPS_PROXY or HF_ENDPOINT", host, err)}
}

// refusal explains an unwanted status. It quotes nothing that the server sent, which could repeat a secret.
func (d *Download) refusal(response *http.Response) error {
	status, code := response.StatusCode, response.Header.Get("X-Error-Code")
	answer := fmt.Sprintf("%s answered %d %s", response.Request.URL.Host, status, http.StatusText(status))
	switch {
	case code == "RevisionNotFound":
		return fmt.Errorf("the model has no revision %s: check the revision", d.revision())
	case code == "GatedRepo":
		return errors.New("the model is gated: accept its terms on its page at the hub, and set HF_TOKEN")
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return busy(answer, response)
	case response.Request.Method == http.MethodGet: // the hub has just said that the file exists
		return fmt.Errorf("%s: try again, and check that a proxy or firewall does not block that host", answer)
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusNotFound:
		return fmt.Errorf("%s, so there is no such model or it is private: check the name, or set HF_TOKEN (it is sent only over HTTPS)", answer)
	}
	return fmt.Errorf("%s: check HTTPS_PROXY and HF_ENDPOINT", answer)
}
