package classify

import (
	"strings"
	"unicode/utf8"

	"agentrelay/classify/action"
)

// The parser rejects invalid UTF-8, drops the NUL that starts a hole, and takes
// a carriage return for a space. Such a byte b travels through it as the
// private-use rune escapeBase+b.
const (
	escapeBase   = 0x10FE00
	escapePrefix = "\xf4\x8f" // starts the UTF-8 of all those runes
)

// encode prepares text for the parser. A CRLF is left to be read as a newline,
// since a file that has them was meant that way.
func encode(text string) string {
	if utf8.ValidString(text) && !hasHole(text) && !strings.Contains(text, "\r") && !strings.Contains(text, escapePrefix) {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	for i := 0; i < len(text); {
		rest := text[i:]
		r, size := utf8.DecodeRuneInString(rest)
		endsLine := strings.HasPrefix(rest, "\r\n") && (i == 0 || text[i-1] != '\\')
		switch {
		case r == 0 && !strings.HasPrefix(rest, action.Unknown) && !strings.HasPrefix(rest, action.Downloaded):
			// Shells skip a stray NUL.
		case r == 0 || r == utf8.RuneError && size == 1 || r == '\r' && !endsLine || isEscape(r):
			for _, c := range []byte(rest[:size]) {
				b.WriteRune(escapeBase + rune(c))
			}
		default:
			b.WriteString(rest[:size])
		}
		i += size
	}
	return b.String()
}

func isEscape(r rune) bool { return r >= escapeBase && r <= escapeBase+0xff }

// decode undoes encode for a piece of the syntax tree.
func decode(text string) string {
	if !strings.Contains(text, escapePrefix) {
		return text
	}
	decoded := make([]byte, 0, len(text))
	for _, r := range text {
		if isEscape(r) {
			decoded = append(decoded, byte(r-escapeBase))
		} else {
			decoded = utf8.AppendRune(decoded, r)
		}
	}
	return string(decoded)
}
