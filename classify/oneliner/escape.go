package oneliner

import (
	"strconv"
	"strings"
)

// starts reports whether c takes the next character with it.
func (e escapeStyle) starts(c byte) bool {
	return c == '\\' && e <= raw || c == '`' && e == backticks
}

var controls = map[byte]string{'n': "\n", 't': "\t", 'r': "\r", '\n': ""}

// decode returns the text that a piece stands for.
func (e escapeStyle) decode(s string) string {
	switch {
	case e == doubled:
		return strings.ReplaceAll(s, "''", "'")
	case e == backticks:
		s = strings.ReplaceAll(s, `""`, `"`)
	case e == raw, e == verbatim, strings.IndexByte(s, '\\') < 0:
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		if !e.starts(s[0]) || len(s) == 1 {
			b.WriteByte(s[0])
			s = s[1:]
			continue
		}
		var text string
		text, s = e.escape(s)
		b.WriteString(text)
	}
	return b.String()
}

// escape decodes the escape that s starts with. The languages differ on one
// that has no meaning, such as \d; keeping its backslash gives the same shell
// words either way.
func (e escapeStyle) escape(s string) (text, rest string) {
	c := s[1]
	if c == '\\' || c == '\'' {
		return s[1:2], s[2:]
	}
	if e == quoteOnly {
		return s[:2], s[2:]
	}
	if control, ok := controls[c]; ok {
		return control, s[2:]
	}
	if e == backticks || strings.IndexByte("\"`$@/#", c) >= 0 {
		return s[1:2], s[2:]
	}
	if r, _, tail, err := strconv.UnquoteChar(s, 0); err == nil && r != 0 {
		return string(r), tail
	}
	return s[:2], s[2:]
}
