package classify

import (
	"slices"
	"strconv"

	"agentrelay/classify/action"
)

// A list is a sequence of words, such as an array or the positional parameters.
type list struct {
	items []string
	// loose means that an item with a hole may be any number of words.
	loose bool
}

func scalar(text string) list { return list{items: []string{text}} }

var unknownList = list{items: []string{action.Unknown}, loose: true}

// at returns item i, and whether there is one.
func (l list) at(i int) (string, truth) {
	if l.loose {
		if first := slices.IndexFunc(l.items, hasHole); first >= 0 && first <= i {
			return action.AnyOf(l.items[first:]), maybe
		}
	}
	if i < 0 || i >= len(l.items) {
		return "", no
	}
	return l.items[i], yes
}

// from returns the list without its first n items.
func (l list) from(n int) list {
	n = min(n, len(l.items))
	if first := slices.IndexFunc(l.items[:n], hasHole); l.loose && first >= 0 {
		n = first
	}
	return list{l.items[n:], l.loose}
}

func (l list) count() string {
	if l.loose && slices.ContainsFunc(l.items, hasHole) {
		return action.Unknown
	}
	return strconv.Itoa(len(l.items))
}

func (l list) equal(m list) bool { return l.loose == m.loose && slices.Equal(l.items, m.items) }

// either returns a list that stands for both l and m.
func (l list) either(m list) list {
	if l.equal(m) {
		return l
	}
	n := 0
	for n < len(l.items) && n < len(m.items) && l.items[n] == m.items[n] && !hasHole(l.items[n]) {
		n++
	}
	rest := action.AnyOf(slices.Concat(l.items[n:], m.items[n:]))
	if !hasHole(rest) {
		rest += action.Unknown
	}
	return list{append(l.items[:n:n], rest), true}
}
