package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

// Upstream returns the [Gateway.Upstream] that the usual proxy variables describe.
// In env, later entries win.
func Upstream(env []string) func(*url.URL) (*url.URL, error) {
	get := func(name string) (value string) {
		for _, entry := range env {
			if key, rest, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) && rest != "" {
				value = rest
			}
		}
		return value
	}
	all := get("all_proxy")
	settings := httpproxy.Config{HTTPProxy: cmp.Or(get("http_proxy"), all), HTTPSProxy: cmp.Or(get("https_proxy"), all), NoProxy: get("no_proxy")}
	return settings.ProxyFunc()
}

// dial connects to address by the route.
func (r route) dial(ctx context.Context, address string) (net.Conn, error) {
	switch {
	case r.upstream == nil:
		return r.dialDirect(ctx)
	case !strings.HasPrefix(r.upstream.Scheme, "socks"):
		return r.dialThroughHTTP(ctx, address)
	}
	socks, err := proxy.FromURL(r.upstream, &dialer)
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
}

// dialDirect tries each address, and does not wait long for any but the last.
func (r route) dialDirect(ctx context.Context) (net.Conn, error) {
	errs := []error{errors.New("no address answered")}
	for i, address := range r.addresses {
		d := dialer
		if i < len(r.addresses)-1 {
			d.Timeout = 3 * time.Second
		}
		conn, err := d.DialContext(ctx, "tcp", address.String())
		if err == nil {
			return conn, nil
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...)
}

func (r route) dialThroughHTTP(ctx context.Context, address string) (net.Conn, error) {
	connect := dialer.DialContext
	if r.upstream.Scheme == "https" {
		connect = (&tls.Dialer{NetDialer: &dialer}).DialContext
	}
	conn, err := connect(ctx, "tcp", hostPort(r.upstream))
	if err != nil {
		return nil, err
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user := r.upstream.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	_ = conn.SetDeadline(time.Now().Add(dialer.Timeout))
	in := bufio.NewReader(conn)
	var response *http.Response
	if err = request.Write(conn); err == nil {
		response, err = http.ReadResponse(in, request)
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the owner's proxy answered %d", response.StatusCode)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	_ = conn.SetDeadline(time.Time{})
	return Buffered(conn, in), nil
}

// hostPort returns a URL's host, with its port spelled out.
func hostPort(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
}

// Buffered returns conn, with what in has read ahead of it put back.
func Buffered(conn net.Conn, in *bufio.Reader) net.Conn {
	ahead, _ := in.Peek(in.Buffered())
	if len(ahead) == 0 {
		return conn
	}
	return &bufferedConn{Conn: conn, ahead: slices.Clone(ahead)}
}

type bufferedConn struct {
	net.Conn
	ahead []byte
}

func (c *bufferedConn) Read(p []byte) (int, error) {
	if len(c.ahead) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.ahead)
	c.ahead = c.ahead[n:]
	return n, nil
}

func (c *bufferedConn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}
