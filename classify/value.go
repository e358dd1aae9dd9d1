package classify

import (
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/action"
)

// A truth is the answer to a question that may not be decidable.
type truth uint8

const (
	maybe truth = iota
	yes
	no
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) not() truth {
	if t == maybe {
		return maybe
	}
	return truthOf(t == no)
}

func (t truth) and(u truth) truth {
	switch {
	case t == no || u == no:
		return no
	case t == yes && u == yes:
		return yes
	}
	return maybe
}

func (t truth) or(u truth) truth { return t.not().and(u.not()).not() }

// holeFor returns the hole for something computed from texts, so that what is
// made of a download stays one.
func holeFor(texts ...string) string {
	if slices.ContainsFunc(texts, action.IsDownloaded) {
		return action.Downloaded
	}
	return action.Unknown
}

// holeBytes are the bytes that holes are spelled with.
var holeBytes = action.Unknown + action.Downloaded[1:]

func hasHole(s string) bool { return !action.Known(s) }

func startsWithHole(s string) bool { return s != "" && s[0] == 0 }

// isEmpty reports whether s is the empty string.
func isEmpty(s string) truth {
	if hasHole(s) && strings.Trim(s, holeBytes) == "" {
		return maybe
	}
	return truthOf(s == "")
}

// either returns text that stands for both a and b.
func either(a, b string) string {
	if a == b {
		return a
	}
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] && a[n] != 0 {
		n++
	}
	return a[:n] + holeFor(a, b)
}

// A list is a sequence of words, such as an array or the positional parameters.
type list struct {
	items []string
	// loose means that an item with a hole may be any number of words.
	loose bool
}

var unknownList = list{items: []string{action.Unknown}, loose: true}

// at returns item i, and whether there is one.
func (l list) at(i int) (string, truth) {
	if l.loose {
		if first := slices.IndexFunc(l.items, hasHole); first >= 0 && first <= i {
			return anyOf(l.items[first:]), maybe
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
	rest := anyOf(slices.Concat(l.items[n:], m.items[n:]))
	if !hasHole(rest) {
		rest += action.Unknown
	}
	return list{append(l.items[:n:n], rest), true}
}

// anyOf returns text that stands for each of texts.
func anyOf(texts []string) string {
	if len(texts) == 0 {
		return action.Unknown
	}
	all := texts[0]
	for _, text := range texts[1:] {
		all = either(all, text)
	}
	return all
}
