// Package hosts matches a host and port against network.allow.
//
// An entry is a host, "*.domain" (any name beneath the domain, not the domain
// itself), "*" or an address range such as 10.0.0.0/8. All but a range may end
// in ":port". Hosts are compared in the spelling that [Normal] gives.
package hosts

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// A List is a set of hosts that may be reached. The zero List is empty.
type List struct{ entries []entry }

type entry struct {
	host   string
	port   int // 0 for any
	subnet netip.Prefix
}

// New returns the list of the given entries. Groups must be spelled out.
func New(entries ...string) List { return List{}.With(entries...) }

// With returns a list that also holds the given entries.
func (l List) With(entries ...string) List {
	all := slices.Clip(l.entries)
	for _, text := range entries {
		all = append(all, parse(text))
	}
	return List{all}
}

func parse(text string) entry {
	if subnet, err := netip.ParsePrefix(text); err == nil {
		return entry{subnet: subnet}
	}
	if i := strings.LastIndexByte(text, ':'); i > 0 && (text[i-1] == ']' || strings.IndexByte(text, ':') == i) {
		if port, err := strconv.Atoi(text[i+1:]); err == nil {
			return entry{host: Normal(text[:i]), port: port}
		}
	}
	return entry{host: Normal(text)}
}

// Normal returns the one spelling of a host by which it is compared: in lower
// case, without brackets or a final dot, and an address in its usual form.
func Normal(host string) string {
	host = strings.TrimSuffix(strings.ToLower(strings.Trim(host, "[]")), ".")
	if strings.Contains(host, ":") {
		if addr, err := netip.ParseAddr(host); err == nil {
			return addr.Unmap().String()
		}
	} else if addr, ok := parseIPv4(host); ok {
		return addr.String()
	}
	return host
}

// parseIPv4 reads every spelling that inet_aton does, such as 127.1, 0x7f.1 and
// 2130706433. The last number fills the bytes that are left.
func parseIPv4(host string) (netip.Addr, bool) {
	if host == "" || host[0] < '0' || host[0] > '9' {
		return netip.Addr{}, false
	}
	parts := strings.SplitN(host, ".", 4)
	var ip uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil || strings.ContainsAny(part, "_o") || strings.HasPrefix(part, "0b") { // Go reads more than C
			return netip.Addr{}, false
		}
		ip = ip<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(ip >> 24), byte(ip >> 16), byte(ip >> 8), byte(ip)}), true
}

// Allows reports whether an entry covers the host. Port 0 is a port that is not
// known, which only an entry without a port covers. Loopback is not special
// here, except that "localhost" covers its addresses; see [Loopback].
func (l List) Allows(host string, port int) bool {
	host = Normal(host)
	return slices.ContainsFunc(l.entries, func(e entry) bool {
		return (e.port == 0 || e.port == port) && e.covers(host)
	})
}

func (e entry) covers(host string) bool {
	switch {
	case e.subnet.IsValid():
		addr, err := netip.ParseAddr(host)
		return err == nil && e.subnet.Contains(addr)
	case e.host == "*":
		return true
	case strings.HasPrefix(e.host, "*."):
		return strings.HasSuffix(host, e.host[1:])
	case e.host == "localhost":
		return Loopback(host)
	}
	return host != "" && e.host == host
}

// Loopback reports whether connecting to host stays on this machine.
func Loopback(host string) bool {
	host = Normal(host)
	switch host {
	case "localhost", "localhost.localdomain", "ip6-localhost", "ip6-loopback":
		return true
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || addr.IsUnspecified()
	}
	return strings.HasSuffix(host, ".localhost")
}
