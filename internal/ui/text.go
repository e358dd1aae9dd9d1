package ui

import (
	"fmt"

	"agentrelay/internal/lazy"
)

// Count reads like "1 file" or "12 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

var colour = lazy.Regexp(`\x1b\[[0-9;]*m`)

// Uncoloured returns text without a terminal's codes for colour and style.
func Uncoloured(text string) string { return colour().ReplaceAllString(text, "") }

// Clip returns text, or its first limit characters and an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if short := fmt.Sprintf("%.*s", limit, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
