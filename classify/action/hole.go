package action

import (
	"slices"
	"strings"
)

// A hole stands for text that can't be known without running something. It is
// spelled with a NUL byte, which no argument, variable or path can contain, so
// partly known text such as "/tmp/"+Unknown travels as an ordinary string.
const (
	// Unknown is any text.
	Unknown = "\x00\x01"
	// Downloaded is any text that came from the network.
	Downloaded = "\x00\x02"
)

// Known reports whether s has no hole.
func Known(s string) bool { return strings.IndexByte(s, 0) < 0 }

// IsDownloaded reports whether any part of s came from the network.
func IsDownloaded(s string) bool { return strings.Contains(s, Downloaded) }

// Prefix returns the part of s before its first hole.
func Prefix(s string) string {
	known, _, _ := strings.Cut(s, "\x00")
	return known
}

// HoleFor returns the hole for something computed from texts, so that what is
// made of a download stays one.
func HoleFor(texts ...string) string {
	if slices.ContainsFunc(texts, IsDownloaded) {
		return Downloaded
	}
	return Unknown
}

// Either returns text that stands for both a and b.
func Either(a, b string) string {
	if a == b {
		return a
	}
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] && a[n] != 0 {
		n++
	}
	return a[:n] + HoleFor(a, b)
}

// AnyOf returns text that stands for each of texts.
func AnyOf(texts []string) string {
	if len(texts) == 0 {
		return Unknown
	}
	all := texts[0]
	for _, text := range texts[1:] {
		all = Either(all, text)
	}
	return all
}

var holeNames = strings.NewReplacer(Unknown, "<unknown>", Downloaded, "<download>", "\x00", "<unknown>")

// Show returns s for people, with its holes named.
func Show(s string) string {
	if Known(s) {
		return s
	}
	return holeNames.Replace(s)
}
