package postgrestest

import (
	"bytes"
	"net"
	"net/url"
	"sync/atomic"
)

// Proxy stands between thinklog and a server, and cuts connections when told to.
type Proxy struct {
	URL string // of the same database, through the proxy

	listener net.Listener
	cut      atomic.Pointer[func(toServer bool, data []byte) bool]
}

// NewProxy listens on loopback until Close.
func NewProxy(database string) (*Proxy, error) {
	u, err := url.Parse(database)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server, p := u.Host, &Proxy{listener: listener}
	u.Host = listener.Addr().String()
	p.URL = u.String()
	p.CutWhen(nil)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if to, err := net.Dial("tcp", server); err != nil {
				client.Close()
			} else {
				go p.pass(client, to, true)
				go p.pass(to, client, false)
			}
		}
	}()
	return p, nil
}

// Close takes no further connections.
func (p *Proxy) Close() { p.listener.Close() }

// CutWhen has the proxy ask cut about all data before it passes that on. True drops it, and closes the connection. cut may be nil.
func (p *Proxy) CutWhen(cut func(toServer bool, data []byte) bool) { p.cut.Store(&cut) }

// ConfirmsCommit reports whether data from the server says that a transaction is committed.
func ConfirmsCommit(data []byte) bool {
	return bytes.Contains(data, []byte("C\x00\x00\x00\x0bCOMMIT\x00"))
}

func (p *Proxy) pass(from, to net.Conn, toServer bool) {
	defer from.Close()
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if cut := *p.cut.Load(); err != nil || cut != nil && cut(toServer, buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
