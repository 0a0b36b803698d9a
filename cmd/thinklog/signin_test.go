package main_test

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// ui starts the viewer, and returns the link that signs in.
func (h home) ui() string {
	ui := h.Command("ui", "--no-open")
	stdout, err := ui.StdoutPipe()
	check(h.t, err)
	check(h.t, ui.Start())
	h.t.Cleanup(func() {
		check(h.t, ui.Process.Signal(syscall.SIGTERM))
		check(h.t, ui.Wait())
	})
	link, err := bufio.NewReader(stdout).ReadString('\n')
	check(h.t, err)
	return strings.TrimSpace(link)
}

func TestBrowserSignsInOnceByLink(t *testing.T) {
	t.Parallel()
	first, second, h := newTab(t), newTab(t), newHome(t)
	h.run("think", "--project", "reader", "Titles keep their ligatures.")
	link := h.ui()
	first.load(http.StatusOK, chromedp.Navigate(link))
	contains(t, first.text("main"), "Titles keep their ligatures.")
	second.load(http.StatusUnauthorized, chromedp.Navigate(link))
	contains(t, second.text("[role=alert]"), "used already")
	second.load(http.StatusUnauthorized, chromedp.Navigate(first.eval("location")))
	first.load(http.StatusOK, chromedp.Reload())
}

// tlsFlags returns the flags that serve the standard library's test certificate, which is for 127.0.0.1 and example.com, and a client that trusts it.
func (h home) tlsFlags() ([]string, *http.Client) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	check(h.t, err)
	return []string{
		"--tls-cert", h.file("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))),
		"--tls-key", h.file("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
	}, donor.Client()
}

// behindProxy starts a server behind a proxy that provides TLS, and returns the proxy's address.
func (h home) behindProxy(keepHost bool) string {
	server, err := url.Parse(h.serveHTTP("--behind-proxy").URL)
	check(h.t, err)
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if r.SetURL(server); keepHost {
			r.Out.Host = r.In.Host
		}
	}})
	h.t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestBrowserSignsInOverTLS(t *testing.T) {
	onlyThorough(t)
	t.Parallel()
	servers := map[string]func(home) string{
		"the server's own":                func(h home) string { flags, _ := h.tlsFlags(); return h.serveHTTP(flags...).URL },
		"a proxy's, which keeps the host": func(h home) string { return h.behindProxy(true) },
		"a proxy's, which sets the host":  func(h home) string { return h.behindProxy(false) },
	}
	for _, name := range firstOrAll(slices.Sorted(maps.Keys(servers))...) {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.run("think", "Titles keep their ligatures.")
			token, address := h.token("laptop"), servers[name](h)
			b := newTab(t, chromedp.IgnoreCertErrors)
			b.load(http.StatusUnauthorized, chromedp.Navigate(address+"/live?since=1h"))
			b.signIn(http.StatusOK, token)
			b.holds(fmt.Sprintf(`location.href === %q && document.cookie === ""`, address+"/live?since=1h"))
			kept, err := chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})
			if check(t, err); len(kept.Cookies) != 1 || !kept.Cookies[0].Secure || strings.Contains(kept.Cookies[0].Value, token) {
				t.Errorf("the browser keeps %+v", kept.Cookies)
			}
			h.run("think", "So do captions.")
			b.await(`document.querySelector("#entry-2")`)
			b.load(http.StatusUnauthorized, click(".account button"))
			b.load(http.StatusUnauthorized, chromedp.Navigate(address+"/thoughts/1"))
		})
	}
}

func TestSignInPastTheProxySaysWhyItCannotWork(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	r := send(t, h.serveHTTP("--behind-proxy"), http.StatusUnauthorized, "POST", "/signin", "", []byte("token="+h.token("laptop")),
		"Content-Type", "application/x-www-form-urlencoded", "Host", "journal.example", "Origin", "http://journal.example")
	contains(t, r.Body, "https://")
}
