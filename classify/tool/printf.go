package tool

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"agentrelay/classify/action"
)

// maxOutput bounds what a format may grow to by being reused or padded.
const maxOutput = 1 << 20

func runEcho(_ Call, a *Args) string {
	words, end, escapes := a.Operands, "\n", false
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' && strings.Trim(words[0][1:], "neE") == "" {
		if strings.Contains(words[0], "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(words[0], "e")
		words = words[1:]
	}
	text := strings.Join(words, " ")
	if escapes {
		text = expandEscapes(text, true)
	}
	return text + end
}

// expandEscapes interprets backslashes as printf does in its format, or, with
// zeroOctal, as echo -e does. A NUL can't be held in a string here, and becomes
// a newline, which separates items as well.
func expandEscapes(text string, zeroOctal bool) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found || after == "" {
			return b.String() + text
		}
		b.WriteString(before)
		decoded, size := decodeEscape(after, zeroOctal)
		b.WriteString(strings.ReplaceAll(decoded, "\x00", "\n"))
		text = after[size:]
	}
}

// decodeEscape reads what follows a backslash, and returns how much it used.
func decodeEscape(text string, zeroOctal bool) (string, int) {
	if i := strings.IndexByte(`abefnrtv\`, text[0]); i >= 0 {
		return "\a\b\x1b\f\n\r\t\v\\"[i : i+1], 1
	}
	start, width, base := 1, 0, 16
	switch {
	case text[0] == 'x':
		width = 2
	case text[0] == 'u':
		width = 4
	case text[0] == 'U':
		width = 8
	case text[0] == '0' && zeroOctal:
		start, width, base = 0, 4, 8
	case text[0] >= '0' && text[0] <= '7':
		start, width, base = 0, 3, 8
	}
	for end := min(start+width, len(text)); end > start; end-- {
		if n, err := strconv.ParseUint(text[start:end], base, 31); err == nil && width > 3 && base == 16 {
			return string(utf8.AppendRune(nil, rune(n))), end
		} else if err == nil {
			return string([]byte{byte(n)}), end
		}
	}
	return `\`, 0
}

func runPrintf(_ Call, a *Args) string {
	words := a.Operands
	if len(words) > 0 && words[0] == "--" {
		words = words[1:]
	}
	if len(words) == 0 {
		return ""
	}
	var b strings.Builder
	for format, args := words[0], words[1:]; ; {
		left := formatOnce(&b, format, args)
		if len(left) == 0 || len(left) == len(args) {
			return b.String()
		}
		if args = left; b.Len() > maxOutput {
			return b.String() + action.Unknown
		}
	}
}

// formatOnce writes one pass over a format, and returns the unused arguments.
func formatOnce(b *strings.Builder, format string, args []string) []string {
	for {
		literal, rest, found := strings.Cut(format, "%")
		b.WriteString(expandEscapes(literal, false))
		verb := strings.TrimLeft(rest, "-+ #.*"+digits)
		if !found || verb == "" {
			return args
		}
		if verb[0] == 0 {
			b.WriteString(verb)
			return nil
		}
		plain, arg := len(verb) == len(rest), ""
		if format = verb[1:]; verb[0] != '%' && len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		switch {
		case verb[0] == '%':
			b.WriteByte('%')
		case verb[0] == 'b':
			b.WriteString(expandEscapes(arg, true))
		case verb[0] == 'q':
			b.WriteString("'" + strings.ReplaceAll(arg, "'", `'\''`) + "'")
		case plain && (verb[0] == 's' || verb[0] == 'd' && isNumber(arg)), !action.Known(arg):
			b.WriteString(arg)
		default:
			b.WriteString(action.Unknown)
		}
	}
}
