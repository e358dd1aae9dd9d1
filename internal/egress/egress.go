// Package egress is the outside end of a sandbox's one way out: an HTTP and
// CONNECT proxy, and forwarded ports, that reach only what network.allow lists.
//
// It sees hosts and ports, never the inside of TLS. The host's own loopback is a
// place like any other here, and must be listed.
package egress

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"agentrelay/internal/hosts"
)

// A Gateway makes the connections of one run.
type Gateway struct {
	// Allowed returns the entries in force now, with the groups spelled out.
	Allowed func() []string
	// Upstream returns the owner's own proxy for a URL, or nil. It may be nil.
	Upstream func(*url.URL) (*url.URL, error)
	// Report is told of each connection, with nil or the [Refusal].
	Report func(address string, refusal *Refusal)
	// Resolve looks a name up. The default is the system's resolver.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
}

// A Refusal is the error for an address that may not be reached.
type Refusal struct {
	// Entry is what network.allow would have to list.
	Entry  string
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// Ports returns the host's ports that entries forward into a sandbox.
func Ports(entries []string) []int {
	var ports []int
	for _, entry := range entries {
		host, port, err := split(entry)
		if err == nil && hosts.Loopback(host) && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

func split(address string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || number == 0 || host == "" {
		return "", 0, fmt.Errorf("%q is not a host and a port", address)
	}
	return strings.ToLower(host), int(number), nil
}

// DialPort connects to one of the host's forwarded ports.
func (g *Gateway) DialPort(ctx context.Context, port string) (net.Conn, error) {
	for _, entry := range g.Allowed() {
		if host, number, err := split(entry); err == nil && hosts.Loopback(host) && strconv.Itoa(number) == port {
			g.Report(entry, nil)
			return dialer.DialContext(ctx, "tcp", entry)
		}
	}
	refusal := &Refusal{Entry: "localhost:" + port, Reason: "port " + port + " of the host is not in network.allow"}
	g.Report(refusal.Entry, refusal)
	return nil, refusal
}

var dialer = net.Dialer{Timeout: 30 * time.Second}

// A route is how an allowed address is reached: through the owner's proxy, or at
// the very addresses that were checked, so that a second look-up can't differ.
type route struct {
	upstream  *url.URL
	addresses []netip.AddrPort
}

// admit decides on a connection to address for a URL scheme, and reports it.
func (g *Gateway) admit(ctx context.Context, scheme, address string) (route, error) {
	r, err := g.route(ctx, scheme, address)
	if refusal, refused := errors.AsType[*Refusal](err); refused || err == nil {
		g.Report(address, refusal)
	}
	return r, err
}

func (g *Gateway) route(ctx context.Context, scheme, address string) (r route, err error) {
	host, port, err := split(address)
	if err != nil {
		return r, err
	}
	host = hosts.Normal(host) // what is dialled is what was allowed, however it was spelled
	refuse := func(reason string) error {
		if hosts.Loopback(host) {
			return &Refusal{Entry: address, Reason: reason}
		}
		return &Refusal{Entry: host, Reason: reason}
	}
	// The name is not even looked up before this: a query can carry data out.
	entries := g.Allowed()
	if !(hosts.List{}).With(entries...).Allows(host, port) {
		return r, refuse(host + " is not in network.allow")
	}
	named := hosts.List{}.With(slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return strings.HasPrefix(entry, "*") })...)
	if g.Upstream != nil {
		if r.upstream, err = g.Upstream(&url.URL{Scheme: scheme, Host: address}); err != nil {
			return r, errors.New("the owner's proxy setting is not a URL") // err would quote its password
		}
	}
	if r.upstream != nil && named.Allows(host, port) {
		return r, nil
	}
	found, err := g.resolve(ctx, host)
	if err != nil && r.upstream == nil { // behind a proxy, outside names often don't resolve
		return r, err
	}
	for _, addr := range found {
		if addr = addr.Unmap(); !public(addr) && !named.Allows(host, port) {
			return r, refuse(fmt.Sprintf("%s leads to the private address %s, which a wildcard does not allow", host, addr))
		}
		r.addresses = append(r.addresses, netip.AddrPortFrom(addr, uint16(port)))
	}
	return r, nil
}

func (g *Gateway) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if g.Resolve != nil {
		return g.Resolve(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

// public reports whether addr is on the internet at large.
func public(addr netip.Addr) bool {
	// NAT64 carries an IPv4 address in its last bytes.
	if bytes := addr.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(addr) {
		addr = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	for _, reserved := range []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "fec0::/10"} {
		if netip.MustParsePrefix(reserved).Contains(addr) {
			return false
		}
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate()
}

// Seen remembers what has been reported, so that retries don't flood a journal.
type Seen struct {
	mu   sync.Mutex
	keys map[string]bool
}

// First reports whether key is new.
func (s *Seen) First(key string) bool {
	const limit = 4096
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keys[key] {
		return false
	}
	if s.keys == nil || len(s.keys) == limit {
		s.keys = map[string]bool{}
	}
	s.keys[key] = true
	return true
}
