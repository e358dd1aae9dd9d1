package project

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"agentrelay/internal/lazy"
	"agentrelay/internal/yamltree"
)

// A Port is a TCP port that a compose service publishes on this machine.
type Port struct {
	Number  int
	Service string
}

// publishedPorts reads the compose file and its override, and sorts by number.
func publishedPorts(f files) []Port {
	var ports []Port
	for _, suffix := range []string{"", ".override"} {
		text := f.first("compose"+suffix+".yaml", "compose"+suffix+".yml", "docker-compose"+suffix+".yaml", "docker-compose"+suffix+".yml")
		documents, _ := yamltree.Parse([]byte(text)) // a broken file has none
		for _, document := range documents {
			for name, service := range document.Root.Get("services").Pairs() {
				ports = append(ports, servicePorts(name.Text(), service)...)
			}
		}
	}
	slices.SortFunc(ports, func(a, b Port) int { return cmp.Or(a.Number-b.Number, strings.Compare(a.Service, b.Service)) })
	return slices.CompactFunc(ports, func(a, b Port) bool { return a.Number == b.Number })
}

func servicePorts(name string, service yamltree.Node) (ports []Port) {
	for _, entry := range service.Get("ports").Items() {
		for _, number := range readMapping(entry).numbers() {
			ports = append(ports, Port{number, name})
		}
	}
	return ports
}

// A mapping is one entry under a service's ports.
type mapping struct{ published, protocol string }

// readMapping takes the long syntax or the short one.
func readMapping(entry yamltree.Node) mapping {
	// [ADDRESS:][HOST:]CONTAINER[/PROTOCOL]. With no HOST, Docker picks a port at random.
	short, protocol, _ := strings.Cut(withDefaults(entry.Text()), "/")
	if parts := strings.Split(short, ":"); len(parts) > 1 {
		return mapping{parts[len(parts)-2], protocol}
	}
	return mapping{withDefaults(entry.Get("published").Text()), entry.Get("protocol").Text()}
}

func (m mapping) numbers() []int {
	const longestRange = 16
	from, to, _ := strings.Cut(m.published, "-")
	first, _ := strconv.ParseUint(from, 10, 32) // 0 if it is no number
	last, _ := strconv.ParseUint(cmp.Or(to, from), 10, 32)
	if first == 0 || last > 65535 || last-first >= longestRange || cmp.Or(m.protocol, "tcp") != "tcp" {
		return nil
	}
	var numbers []int
	for n := first; n <= last; n++ {
		numbers = append(numbers, int(n))
	}
	return numbers
}

var variable = lazy.Regexp(`\$\{\w+(?::?-([^}]*)|[^}]*)\}`)

// withDefaults replaces each ${NAME:-default} by its default.
func withDefaults(text string) string { return variable().ReplaceAllString(text, "$1") }
