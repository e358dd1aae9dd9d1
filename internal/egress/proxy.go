package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"agentrelay/internal/bridge"
	"agentrelay/internal/ui"
)

// ServeProxy is an HTTP proxy to the client on conn, until that leaves or ctx ends.
func (g *Gateway) ServeProxy(ctx context.Context, conn net.Conn) {
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	defer conn.Close()
	silent := log.New(io.Discard, "", 0) // its messages would quote the agent's URLs
	hijacked := false                    // a tunnel or an upgrade has taken the connection from the server
	server := &http.Server{
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          silent,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnState: func(_ net.Conn, state http.ConnState) {
			if hijacked = state == http.StateHijacked; state == http.StateClosed {
				finish()
			}
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodConnect {
				g.tunnel(ctx, w, r)
			} else {
				g.forward(w, r, silent)
			}
			if hijacked {
				finish()
			}
		}),
	}
	_ = server.Serve(&single{conn: conn, done: ctx.Done()}) // ends with the one connection
}

func (g *Gateway) tunnel(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	way, err := g.admit(ctx, "https", r.Host)
	var outside net.Conn
	if err == nil {
		outside, err = way.dial(ctx, r.Host)
	}
	inside, buffers, hijackErr := http.NewResponseController(w).Hijack()
	if outside != nil {
		defer outside.Close()
		defer context.AfterFunc(ctx, func() { _ = outside.Close() })()
	}
	if hijackErr != nil {
		return
	}
	if err != nil {
		// Clients show a failed CONNECT's status line, if anything, and never its body.
		status, text := explain(err)
		fmt.Fprintf(inside, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%[2]s\n", status, text, len(text)+1)
		return
	}
	fmt.Fprint(inside, "HTTP/1.1 200 Connection established\r\n\r\n")
	bridge.Splice(Buffered(inside, buffers.Reader), outside)
}

func (g *Gateway) forward(w http.ResponseWriter, r *http.Request, errorLog *log.Logger) {
	fail := func(w http.ResponseWriter, _ *http.Request, err error) {
		status, text := explain(err)
		http.Error(w, text, status)
	}
	if r.URL.Scheme != "http" && r.URL.Scheme != "https" {
		fail(w, r, errors.New("this is a proxy; ask it for a whole http URL"))
		return
	}
	way, err := g.admit(r.Context(), r.URL.Scheme, hostPort(r.URL))
	if err != nil {
		fail(w, r, err)
		return
	}
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true, Proxy: http.ProxyURL(way.upstream), DialContext: dialer.DialContext}
	if way.upstream == nil {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return way.dialDirect(ctx) }
	}
	relay := httputil.ReverseProxy{
		Rewrite:   func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery },
		Transport: transport, FlushInterval: -1, ErrorHandler: fail, ErrorLog: errorLog,
	}
	relay.ServeHTTP(w, r)
}

// explain returns the HTTP status for an error, and one line about it.
func explain(err error) (status int, text string) {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return http.StatusForbidden, "AgentRelay refused this (network): " + ui.Safe(refusal.Reason) + ". Ask the owner to allow it. Do not work around this refusal."
	}
	return http.StatusBadGateway, "AgentRelay's proxy could not connect: " + ui.Safe(err.Error())
}

// single is a listener that has one connection to give.
type single struct {
	conn net.Conn
	once sync.Once
	done <-chan struct{}
}

func (l *single) Accept() (conn net.Conn, err error) {
	if l.once.Do(func() { conn = l.conn }); conn != nil {
		return conn, nil
	}
	<-l.done
	return nil, net.ErrClosed
}

func (l *single) Close() error   { return nil }
func (l *single) Addr() net.Addr { return l.conn.LocalAddr() }
