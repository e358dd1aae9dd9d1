package tool

import (
	"strconv"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/hosts"
)

// An Address is where a URL or a host argument leads.
type Address struct {
	Scheme string // lower case; "" if left out
	Host   string // as in [action.Action]; "" for a file or a socket
	Port   int    // 0 if not known
	Path   string
}

var schemePorts = map[string]int{
	"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21, "ftps": 990, "ssh": 22, "sftp": 22, "scp": 22,
	"git": 9418, "rsync": 873, "telnet": 23, "postgres": 5432, "postgresql": 5432, "mysql": 3306,
	"redis": 6379, "rediss": 6379, "mongodb": 27017,
}

// ParseURL reads [scheme://][user@]host[:port][/path] as leniently as clients
// do. Holes are kept.
func ParseURL(text string) Address {
	var addr Address
	text = strings.TrimSpace(text)
	if scheme, rest, ok := cutScheme(text); ok {
		addr.Scheme, text = scheme, rest
		if scheme == "file" || scheme == "unix" || strings.HasPrefix(scheme, "sqlite") {
			addr.Path = unescape(strings.TrimPrefix(strings.TrimPrefix(rest, "//"), "localhost"))
			return addr
		}
		if text = strings.TrimPrefix(text, "//"); addr.Scheme == "http" || addr.Scheme == "https" {
			text = strings.TrimLeft(text, "/")
		}
	}
	if i := strings.IndexAny(text, "/?#"); i >= 0 {
		text, addr.Path = text[:i], text[i:]
	}
	if i := strings.LastIndexByte(text, '@'); i >= 0 {
		if before, _, ambiguous := strings.Cut(text[:i], `\`); ambiguous && strings.Contains(before, ".") {
			text = before // browsers and Node end the host at a backslash
		} else {
			text = text[i+1:]
		}
	}
	host, port := splitPort(text)
	addr.Host, addr.Port = hosts.Normal(unescape(host)), smallNumber(port)
	if port == "" {
		addr.Port = schemePorts[addr.Scheme]
	}
	return addr
}

// ParseRemote reads a word that git, scp or rsync would take for a remote place:
// a URL with a scheme, or [user@]host:path. It returns false for a local path.
func ParseRemote(word string) (Address, bool) {
	if strings.Contains(word, "://") {
		if _, _, ok := cutScheme(word); ok {
			addr := ParseURL(word)
			return addr, addr.Host != ""
		}
	}
	end := strings.IndexByte(word, ':')
	if i := strings.Index(word, "]:"); i >= 0 && strings.Contains(word[:end], "[") {
		end = i + 1
	}
	if end <= 0 || strings.Contains(word[:end], "/") {
		return Address{}, false
	}
	addr := ParseURL(word[:end])
	addr.Scheme, addr.Port, addr.Path = "ssh", 22, word[end+1:]
	return addr, addr.Host != ""
}

// cutScheme splits "scheme:/rest". Of "git+https" it keeps the transport.
func cutScheme(text string) (scheme, rest string, ok bool) {
	i := strings.Index(text, ":/")
	if i <= 0 || strings.Trim(text[:i], letters+digits+"+-") != "" || strings.ContainsAny(text[:i], "/@. ") {
		return "", "", false
	}
	scheme = strings.ToLower(text[:i])
	if _, transport, found := strings.Cut(scheme, "+"); found && (schemePorts[transport] != 0 || transport == "file" || transport == "unix") {
		scheme = transport
	}
	_, known := schemePorts[scheme]
	return scheme, text[i+1:], known || scheme == "file" || strings.HasPrefix(text[i:], "://")
}

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

func isNumber(word string) bool { return word != "" && strings.Trim(word, digits) == "" }

func splitPort(text string) (host, port string) {
	if inner, bracketed := strings.CutPrefix(text, "["); bracketed {
		host, port, _ = strings.Cut(inner, "]")
		return host, strings.TrimPrefix(port, ":")
	}
	if strings.Count(text, ":") > 1 {
		return text, ""
	}
	host, port, _ = strings.Cut(text, ":")
	return host, port
}

// smallNumber parses a count or a port. Anything else is 0.
func smallNumber(text string) int {
	n, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int(n)
}

// unescape decodes %XX, leaving what is malformed, and NUL, as it is.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil && n != 0 {
				b.WriteByte(byte(n))
				i += 2
				continue
			}
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// Connect reports reaching a host. An empty host is none.
func (c Call) Connect(host string, port int) {
	if host = hosts.Normal(host); host != "" {
		c.Do(action.Action{Kind: action.Connect, Host: host, Port: port})
	}
}

// ConnectURL reports opening a URL: a connection, or a read for file://.
func (c Call) ConnectURL(text string) {
	addr := ParseURL(text)
	if addr.Scheme == "file" {
		c.Read(addr.Path)
	}
	c.Connect(addr.Host, addr.Port)
}

// connectIfURL is ConnectURL for a word that may also be a name or a path. It
// reports whether the word was a URL.
func (c Call) connectIfURL(word string) bool {
	if _, _, ok := cutScheme(word); !ok {
		return false
	}
	c.ConnectURL(word)
	return true
}
