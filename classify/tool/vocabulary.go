package tool

import (
	"slices"
	"strings"
	"unicode"
)

// A vocabulary is a set of words, separated by spaces.
type vocabulary string

func (v vocabulary) has(word string) bool {
	for known := range strings.SplitSeq(string(v), " ") {
		if known == word {
			return word != ""
		}
	}
	return false
}

// hasAny also finds a word in the plural.
func (v vocabulary) hasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return v.has(word) || v.has(strings.TrimSuffix(word, "s")) })
}

// wordParts splits "delete-table", "delete_table" and "DeleteTable" alike.
func wordParts(word string) []string {
	var spaced strings.Builder
	for i, r := range word {
		if unicode.IsUpper(r) && i > 0 && unicode.IsLower(rune(word[i-1])) {
			spaced.WriteByte('-')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == '-' || r == '_' || r == ':' })
}
