// Package bridge is the inside end of a sandbox's one way out. It listens on the
// sandbox's own loopback, and passes each connection through a door to the daemon,
// which decides where it may go.
package bridge

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"time"

	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// The ways through a door. A port's number is one too: it leads to that port of the host.
const (
	// WayProxy leads to the HTTP proxy.
	WayProxy = "proxy"
	// WayPorts is told each forwarded port, one a line, now and whenever that changes.
	WayPorts = "ports"
)

// Start listens for the proxy's clients and on the forwarded ports, and serves
// them for the life of the process. It returns the NAME=VALUE entries that point
// programs at the proxy. Ports that the owner opens later are added as they come.
func Start(door state.Door, ports []int) (env []string, err error) {
	open := map[string]bool{}
	forward := func(port string) {
		if !open[port] {
			// A port that is taken belongs to the sandbox's own server, which comes first.
			_, err := listen(door, "127.0.0.1:"+port, port)
			_, _ = listen(door, "[::1]:"+port, port)
			open[port] = err == nil
		}
	}
	for _, port := range ports {
		forward(strconv.Itoa(port))
	}
	proxy, err := listen(door, "127.0.0.1:0", WayProxy)
	if err != nil {
		return nil, fmt.Errorf("starting the network proxy: %w", err)
	}
	go followPorts(door, forward)

	url, direct := "http://"+proxy.String(), "localhost,127.0.0.1,::1,0.0.0.0,.localhost"
	return []string{
		"HTTP_PROXY=" + url, "http_proxy=" + url, "HTTPS_PROXY=" + url, "https_proxy=" + url, "ALL_PROXY=" + url, "all_proxy=" + url,
		"NO_PROXY=" + direct, "no_proxy=" + direct, "NODE_USE_ENV_PROXY=1", "YARN_HTTP_PROXY=" + url, "YARN_HTTPS_PROXY=" + url,
	}, nil
}

func followPorts(door state.Door, forward func(port string)) {
	// The pause also keeps this out of the way of a short run.
	for range time.Tick(100 * time.Millisecond) {
		if news, err := dial(door, WayPorts); err == nil {
			for lines := bufio.NewScanner(news); lines.Scan(); {
				forward(lines.Text())
			}
			_ = news.Close()
		}
	}
}

func listen(door state.Door, address, way string) (net.Addr, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			inside, err := listener.Accept()
			if err != nil {
				time.Sleep(10 * time.Millisecond) // out of descriptors, until some connection ends
				continue
			}
			go func() {
				defer inside.Close()
				if outside, err := dial(door, way); err == nil {
					Splice(inside, outside)
				}
			}()
		}
	}()
	return listener.Addr(), nil
}

// dial waits out the moment in which a run replaces a dead daemon.
func dial(door state.Door, way string) (net.Conn, error) {
	conn, err := wire.Dial(door)
	for deadline := time.Now().Add(wire.Patience * time.Second); err != nil && time.Now().Before(deadline); conn, err = wire.Dial(door) {
		time.Sleep(20 * time.Millisecond)
	}
	if err != nil {
		return nil, err
	}
	fd, err := conn.Tunnel(way)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), door.Socket())
	defer file.Close()
	return net.FileConn(file)
}

// Splice copies between two connections until both directions have ended, and
// closes them. One side may finish sending and go on reading.
func Splice(a, b net.Conn) {
	defer a.Close()
	defer b.Close()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
			_, _ = to.Close(), from.Close()
		}
	}
	done := make(chan struct{})
	go func() { pass(a, b); close(done) }()
	pass(b, a)
	<-done
}
