package project

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"agentrelay/internal/lazy"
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
		var compose struct {
			Services map[string]struct{ Ports []mapping }
		}
		text := f.first("compose"+suffix+".yaml", "compose"+suffix+".yml", "docker-compose"+suffix+".yaml", "docker-compose"+suffix+".yml")
		_ = yaml.Unmarshal([]byte(text), &compose) // the services that did decode still count
		for name, service := range compose.Services {
			for _, m := range service.Ports {
				for _, number := range m.numbers() {
					ports = append(ports, Port{number, name})
				}
			}
		}
	}
	slices.SortFunc(ports, func(a, b Port) int { return cmp.Or(a.Number-b.Number, strings.Compare(a.Service, b.Service)) })
	return slices.CompactFunc(ports, func(a, b Port) bool { return a.Number == b.Number })
}

// A mapping is one entry under a service's ports, in the long or the short syntax.
type mapping struct{ Published, Protocol string }

func (m *mapping) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		type long mapping
		return node.Decode((*long)(m))
	}
	// [ADDRESS:][HOST:]CONTAINER[/PROTOCOL]. With no HOST, Docker picks a port at random.
	short, protocol, _ := strings.Cut(withDefaults(node.Value), "/")
	if parts := strings.Split(short, ":"); len(parts) > 1 {
		*m = mapping{parts[len(parts)-2], protocol}
	}
	return nil
}

func (m mapping) numbers() []int {
	const longestRange = 16
	from, to, _ := strings.Cut(withDefaults(m.Published), "-")
	first, _ := strconv.ParseUint(from, 10, 32) // 0 if it is no number
	last, _ := strconv.ParseUint(cmp.Or(to, from), 10, 32)
	if first == 0 || last > 65535 || last-first >= longestRange || cmp.Or(m.Protocol, "tcp") != "tcp" {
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
