package egress

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// toLoopback resolves every name to this machine, so no test can leave it.
func toLoopback(context.Context, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

func allowing(entries ...string) *Gateway {
	return &Gateway{Allowed: func() []string { return entries }, Resolve: toLoopback, Report: func(string, *Refusal) {}}
}

// serve runs g as a proxy on loopback.
func serve(t *testing.T, g *Gateway) *url.URL {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go g.ServeProxy(t.Context(), conn)
		}
	}()
	return &url.URL{Scheme: "http", Host: listener.Addr().String()}
}

// get returns the body at target, or the error's text.
func get(proxy *url.URL, target string) string {
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	defer client.CloseIdleConnections()
	response, err := client.Get(target)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func origins(t *testing.T) (plainPort, tlsPort string, hits *atomic.Int32) {
	hits = new(atomic.Int32)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		fmt.Fprint(w, "origin saw ", r.RequestURI, r.Header.Get("Proxy-Authorization"))
	})
	plain, secure := httptest.NewServer(handler), httptest.NewTLSServer(handler)
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	port := func(s *httptest.Server) string { return s.URL[strings.LastIndexByte(s.URL, ':')+1:] }
	return port(plain), port(secure), hits
}

func TestProxyReachesOnlyWhatIsListed(t *testing.T) {
	plain, secure, hits := origins(t)
	proxy := serve(t, allowing("named.test", "*.wild.test", "port.test:"+plain))
	for _, target := range []string{"http://named.test:" + plain, "https://NAMED.test:" + secure, "http://port.test:" + plain} {
		if got := get(proxy, target+"/a%2Fb?x=1;y"); got != "origin saw /a%2Fb?x=1;y" {
			t.Errorf("%s: %s", target, got)
		}
	}
	hits.Store(0)
	for target, want := range map[string]string{
		"http://other.test:" + plain:            "other.test is not in network.allow",
		"https://other.test:" + secure:          "other.test is not in network.allow",
		"https://port.test:" + secure:           "not in network.allow",
		"http://named.test.other.test:" + plain: "not in network.allow",
		"http://127.0.0.1:" + plain:             "not in network.allow",
		"https://localhost:" + secure:           "not in network.allow",
		"http://a.wild.test:" + plain:           "private address",
		"https://a.wild.test:" + secure:         "private address",
	} {
		if got := get(proxy, target); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
	if hits.Load() != 0 {
		t.Error("a refused request reached the origin")
	}
}

// This decides only, and connects nowhere.
func TestWildcardsStopAtPrivateAddresses(t *testing.T) {
	for address, allowed := range map[string]bool{
		"192.0.2.1": true, "2001:db8::1": true,
		"127.0.0.2": false, "10.1.2.3": false, "172.16.0.1": false, "192.168.1.1": false, "169.254.1.1": false, "100.64.0.1": false,
		"0.0.0.0": false, "::1": false, "fe80::1": false, "fd00::1": false, "::ffff:10.0.0.1": false, "64:ff9b::a00:1": false,
	} {
		g := allowing("*.wild.test")
		g.Resolve = func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("192.0.2.9"), netip.MustParseAddr(address)}, nil
		}
		_, err := g.route(t.Context(), "https", "a.wild.test:443")
		if _, refused := errors.AsType[*Refusal](err); refused == allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestUnlistedNamesAreNotLookedUp(t *testing.T) {
	g := allowing("named.test")
	g.Resolve = func(_ context.Context, host string) ([]netip.Addr, error) {
		t.Errorf("looked up %s", host)
		return nil, errors.New("no such host")
	}
	if _, err := g.route(t.Context(), "https", "data.other.test:443"); err == nil {
		t.Error("no refusal")
	}
}

func TestProxyGoesThroughTheOwnersProxy(t *testing.T) {
	plain, secure, _ := origins(t)
	var passed atomic.Int32
	owners := allowing("named.test", "direct.test")
	owners.Report = func(string, *Refusal) { passed.Add(1) }
	upstream := serve(t, owners)
	upstream.User = url.UserPassword("owner", "hunter22")

	g := allowing("named.test", "direct.test")
	g.Upstream = Upstream([]string{"http_proxy=" + upstream.String(), "HTTPS_PROXY=" + upstream.String(), "no_proxy=direct.test"})
	proxy := serve(t, g)
	for _, target := range []string{"http://named.test:" + plain, "https://named.test:" + secure, "http://direct.test:" + plain} {
		if got := get(proxy, target); got != "origin saw /" {
			t.Errorf("%s: %s", target, got)
		}
	}
	if passed.Load() != 2 {
		t.Errorf("%d requests went through the owner's proxy, want 2", passed.Load())
	}
}

func TestOnlyListedPortsAreForwarded(t *testing.T) {
	plain, secure, _ := origins(t)
	g := allowing("localhost:"+plain, "example.test:"+secure, "localhost")
	if got := Ports(g.Allowed()); fmt.Sprint(got) != "["+plain+"]" {
		t.Errorf("Ports = %v", got)
	}
	conn, err := g.DialPort(t.Context(), plain)
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.Close()
	if _, err := g.DialPort(t.Context(), secure); err == nil {
		t.Error("an unlisted port was forwarded")
	}
}
