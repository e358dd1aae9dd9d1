package ui

import "regexp"

var colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// Uncoloured returns text without a terminal's codes for colour and style.
func Uncoloured(text string) string { return colour.ReplaceAllString(text, "") }
