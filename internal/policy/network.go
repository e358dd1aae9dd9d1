package policy

import (
	"net"
	"strconv"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
	"agentrelay/internal/config"
	"agentrelay/internal/hosts"
)

func (c *check) connect(a *action.Action) {
	if c.reachable(a.Host, a.Port) {
		return
	}
	r := refusal{
		rule: config.NetworkRule, reason: clip(a.Host) + " is not in network.allow",
		instead: "Go on without it, or ask the owner to allow the host.",
	}
	if action.Known(a.Host) {
		entry := a.Host
		if a.Port != 0 && a.Port != 80 && a.Port != 443 {
			entry = net.JoinHostPort(a.Host, strconv.Itoa(a.Port))
		}
		r.fix = c.record.Config.Network.Fix(entry)
	}
	c.refuse(r)
}

// reachable passes a host whose end is not known: the shims and the proxy see
// the real one.
func (c *check) reachable(host string, port int) bool {
	if !action.Known(host) {
		end := host[min(strings.LastIndexByte(host, 0)+2, len(host)):]
		if !strings.Contains(end, ".") || strings.Trim(end, "0123456789.") == "" {
			return true
		}
		host = "unknown" + end
	}
	return hosts.Loopback(host) || c.network.Allows(host, port) || hosts.New(c.Hosts...).Allows(host, port)
}

// proxies returns the owner's own proxies. What is asked of one is still judged.
func proxies(env []string) []string {
	var entries []string
	for _, entry := range env {
		switch name, url, _ := strings.Cut(entry, "="); strings.ToLower(name) {
		case "http_proxy", "https_proxy", "all_proxy":
			entries = append(entries, tool.ParseURL(url).Host)
		}
	}
	return entries
}
