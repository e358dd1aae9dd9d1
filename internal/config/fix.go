package config

import (
	"slices"
	"strconv"
	"strings"
)

// Fix returns the line of YAML that also allows entry.
func (n Network) Fix(entry string) string {
	entries := append(slices.Clone(n.Allow), entry)
	for i, entry := range entries {
		if strings.Trim(entry, "abcdefghijklmnopqrstuvwxyz0123456789.-") != "" {
			entries[i] = strconv.Quote(entry)
		}
	}
	return "network: {allow: [" + strings.Join(entries, ", ") + "]}"
}
