// Package redact removes secrets from text before it is stored or shown.
//
// A [Redactor] knows two sorts of secret: the values it was given, such as
// those of secret-looking variables, and text that has a secret's shape.
package redact

import (
	"os"
	"slices"
	"strings"
)

// Mask stands in for a secret.
const Mask = "[redacted]"

// minLength is the length of the shortest value that is masked wherever it
// appears. Masking "1" or "true" would ruin the text and reveal the value.
const minLength = 6

// A Redactor masks secrets. The zero value knows shapes only.
type Redactor struct {
	values []string // longest first, so that no value leaves a piece of another
}

// New returns a Redactor that also knows values.
func New(values ...string) Redactor {
	return Redactor{}.With(values...)
}

// FromEnv returns a Redactor that knows the secrets in env.
func FromEnv(env []string) Redactor { return New(Values(env)...) }

// Own masks the secrets of this process's environment, which the daemon does not know.
func Own(text string) string { return FromEnv(os.Environ()).String(text) }

// With returns a Redactor that knows values as well as all that r knows.
func (r Redactor) With(values ...string) Redactor {
	known := slices.Clone(r.values)
	for _, value := range values {
		// Output is redacted line by line, and commands are shown shell-quoted.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= minLength {
				known = append(known, line, strings.ReplaceAll(line, "'", `'\''`))
			}
		}
	}
	slices.SortFunc(known, func(a, b string) int {
		if len(a) != len(b) {
			return len(b) - len(a)
		}
		return strings.Compare(a, b)
	})
	return Redactor{values: slices.Compact(known)}
}

// String returns text with every secret masked.
func (r Redactor) String(text string) string {
	for _, value := range r.values {
		text = strings.ReplaceAll(text, value, Mask)
	}
	return maskShapes(text)
}

// Clip returns the start of text, masked, in about limit bytes. Its cost does
// not grow with the rest, and the cut never exposes the start of a secret.
func (r Redactor) Clip(text string, limit int) string {
	if len(text) <= limit {
		return r.String(text)
	}
	// The cut moves back until it splits neither a word, which could lose its shape, nor a value.
	end := limit
	for before := -1; end != before; {
		before, end = end, strings.LastIndexAny(text[:end], " \t\n")+1
		for _, value := range r.values {
			from := max(0, end-len(value)+1)
			if at := strings.Index(text[from:min(len(text), end+len(value)-1)], value); at >= 0 {
				end = from + at
			}
		}
	}
	return r.String(text[:end]) + "…"
}
