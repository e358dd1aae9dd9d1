package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// suggestKey says what to do about a key that is not among its section's names.
func suggestKey(key string, names []string) string {
	for section := range reflect.TypeFor[Config]().Fields() {
		name := section.Tag.Get("yaml")
		if name == key {
			return "it belongs at the top level, without indentation"
		}
		if section.Type.Kind() != reflect.Struct {
			continue
		}
		for field := range section.Type.Fields() {
			if field.Tag.Get("yaml") == key {
				return fmt.Sprintf("it belongs under %q", name)
			}
		}
	}
	return fmt.Sprintf("did you mean %q?", nearest(key, names))
}

// nearest returns the name that takes the fewest edits to reach from text.
func nearest(text string, names []string) string {
	text = strings.ToLower(text[:min(len(text), 64)])
	return slices.MinFunc(names, func(a, b string) int { return distance(text, a) - distance(text, b) })
}

// distance is the Levenshtein distance between a and b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
