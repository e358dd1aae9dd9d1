package oneliner

import (
	"strconv"
	"strings"
)

func formats(c call) value { return c.format(c.arg(0).text, c.from(1).args) }

// format fills in {}, {0} and {name}.
func (r *reader) format(layout string, args []value) value {
	c := call{r, args}
	var parts []string
	for next := 0; c.editable(layout) && len(parts) < maxItems && r.mayCopy(len(args)); next++ {
		before, rest, _ := strings.Cut(layout, "{")
		name, rest, ok := strings.Cut(rest, "}")
		if !ok {
			return text(r.concat(append(parts, layout)...))
		}
		if i := strings.IndexAny(name, ":!"); i >= 0 {
			name = name[:i]
		}
		i, err := strconv.Atoi(name)
		switch {
		case name == "":
			i = next
		case err != nil:
			i = -1
		}
		parts, layout = append(parts, before, c.arg(i, name).text), rest
	}
	return derived(text(layout), listOf(args))
}

func printsFormat(c call) value { return c.printf(c.arg(0).text, c.from(1).args) }

// printf fills in %s and its kin.
func (r *reader) printf(layout string, args []value) value {
	c := call{r, args}
	var parts []string
	for next := 0; c.editable(layout) && len(parts) < maxItems && r.mayCopy(len(args)); {
		before, rest, _ := strings.Cut(layout, "%")
		name := ""
		if strings.HasPrefix(rest, "(") {
			name, rest, _ = strings.Cut(rest[1:], ")")
		}
		rest = strings.TrimLeft(rest, "0123456789.-+ #")
		switch {
		case rest == "" && len(parts) == 0:
			return derived(text(layout)) // a remainder
		case rest == "" || rest[0] == 0:
			return text(r.concat(append(parts, before, rest)...))
		case rest[0] == '%':
			parts = append(parts, before, "%")
		default:
			parts = append(parts, before, c.arg(next, name).text)
			next++
		}
		layout = rest[1:]
	}
	return derived(text(layout), listOf(args))
}
