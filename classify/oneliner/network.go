package oneliner

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func isURL(s string) bool {
	scheme, _, ok := strings.Cut(s[:min(len(s), 16)], "://")
	return ok && slices.Contains([]string{"http", "https", "ftp", "ftps", "ws", "wss", "tcp", "ssl", "udp"}, strings.ToLower(scheme))
}

// fetch requests a URL and returns the reply.
func (r *reader) fetch(url string) value {
	if path, ok := strings.CutPrefix(url, "file://"); ok {
		return r.read(path)
	}
	if !isURL(url) || !r.afford(len(url)) {
		return text(action.Downloaded)
	}
	return text(r.host.Fetch(url))
}

// connect reaches a host, which may have its port in it.
func (r *reader) connect(scheme string, host, port value) value {
	if action.Prefix(host.text) == "" || host.text[0] == '/' {
		return text(action.Downloaded)
	}
	if strings.Count(host.text, ":") > 1 && host.text[0] != '[' {
		host.text = "[" + host.text + "]"
	}
	if port.text != "" && isDigit(port.text[0]) && action.Known(port.text) {
		host.text += ":" + port.text
	}
	return r.fetch(scheme + "://" + host.text)
}

// fetches requests the URL in its first argument, or the host in its options.
func fetches(c call) value {
	if url, ok := c.option("url", "uri", "Uri"); ok {
		return c.fetch(url.text)
	}
	if host, ok := c.option("hostname", "host"); ok && !isURL(c.arg(0).text) {
		port, _ := c.option("port")
		return c.connect("https", host, port)
	}
	return c.fetch(c.arg(0).text)
}

// newClient returns an HTTP client, whose text is its base URL.
func newClient(c call) value {
	if _, mocked := c.option("transport", "app"); mocked { // as in a test of a web application
		return unknown
	}
	if base, ok := c.option("base_url", "baseURL", "prefixUrl"); ok {
		return objectOf(clientType, base.text)
	}
	return objectOf(clientType, "")
}

// requests is the effect of a client's method whose URL is argument n.
func requests(n int) effect {
	return func(c call) value {
		if base := c.arg(0).text; isURL(base) && !isURL(c.arg(n, "url").text) {
			return c.fetch(base)
		}
		return fetches(c.from(n))
	}
}

// downloads saves the URL in its first argument to the file in its second.
func downloads(c call) value {
	reply, file := fetches(c), c.arg(1, "filename", "out")
	c.write(file.text, reply.text)
	return listOf([]value{text(file.text)})
}

// connects is an effect that reaches a host and a port, given apart, as a pair
// or as options.
func connects(scheme string) effect {
	return func(c call) value {
		host, port := c.arg(0, "address"), c.arg(1)
		if pair := words(host); host.shape == list && len(pair) > 1 {
			host, port = text(pair[0]), text(pair[1])
		}
		if v, ok := c.option("host", "hostname", "PeerAddr", "PeerHost"); ok {
			host = v
		}
		if v, ok := c.option("port", "PeerPort"); ok {
			port = v
		}
		if isURL(host.text) {
			return c.fetch(host.text)
		}
		return c.connect(scheme, host, port)
	}
}
