package gitfiles

import "strings"

// A Setting is one line of git config.
type Setting struct {
	// Key is in the form that [Key] returns.
	Key string
	// Value is "true" for a key that stands alone.
	Value string
}

// Key returns a key as git prints it: the section and the name in lower case,
// and the subsection as it is.
func Key(key string) string {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first == last {
		return strings.ToLower(key)
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// Select returns the values of key, in order. A subsection of "*" selects every
// subsection, and each value then has its subsection and a newline before it.
func Select(settings []Setting, key string) []string {
	var values []string
	key = Key(key)
	section, name, wild := strings.Cut(key, "*")
	for _, s := range settings {
		switch {
		case s.Key == key:
			values = append(values, s.Value)
		case wild && len(s.Key) >= len(key) && strings.HasPrefix(s.Key, section) && strings.HasSuffix(s.Key, name):
			values = append(values, s.Key[len(section):len(s.Key)-len(name)]+"\n"+s.Value)
		}
	}
	return values
}

// Parse reads the text of a config file, and follows no include. It stops at
// the first line that git would reject.
func Parse(text string) []Setting {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	var settings []Setting
	section := ""
	for ok := true; ok; {
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			break
		}
		switch text[0] {
		case '#', ';':
			_, text, _ = strings.Cut(text, "\n")
		case '[':
			section, text, ok = cutSection(text[1:])
		default:
			var s Setting
			if s, text, ok = cutSetting(text); ok {
				settings = append(settings, Setting{section + s.Key, s.Value})
			}
		}
	}
	return settings
}

const nameChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"

// cutSection reads a header after its "[", and returns it with a final dot.
func cutSection(text string) (section, rest string, ok bool) {
	rest = strings.TrimLeft(text, nameChars+".")
	section = strings.ToLower(text[:len(text)-len(rest)]) + "."
	if after, plain := strings.CutPrefix(rest, "]"); plain {
		return section, after, section != "."
	}
	if rest, ok = strings.CutPrefix(strings.TrimLeft(rest, " \t"), `"`); !ok {
		return "", "", false
	}
	sub := []byte(section)
	for i := 0; i < len(rest) && rest[i] != '\n'; i++ {
		if rest[i] == '"' {
			rest, ok = strings.CutPrefix(rest[i+1:], "]")
			return string(sub) + ".", rest, ok
		}
		if rest[i] == '\\' && i+1 < len(rest) && rest[i+1] != '\n' {
			i++
		}
		sub = append(sub, rest[i])
	}
	return "", "", false
}

func cutSetting(text string) (s Setting, rest string, ok bool) {
	rest = strings.TrimLeft(text, nameChars)
	s.Key = strings.ToLower(text[:len(text)-len(rest)])
	if s.Key == "" || s.Key[0] < 'a' {
		return s, "", false
	}
	if rest = strings.TrimLeft(rest, " \t"); rest == "" || rest[0] == '\n' {
		s.Value = "true"
		return s, rest, true
	}
	if rest[0] != '=' {
		return s, "", false
	}
	s.Value, rest, ok = cutValue(rest[1:])
	return s, rest, ok
}

func cutValue(text string) (value, rest string, ok bool) {
	var out []byte
	quoted, kept := false, 0 // out[kept:] is space that counts only if more follows
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n' || !quoted && (c == '#' || c == ';'):
			return string(out[:kept]), text[i:], !quoted
		case !quoted && (c == ' ' || c == '\t' || c == '\r'):
			if len(out) > 0 {
				out = append(out, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c != '\\':
			out = append(out, c)
		case i+1 == len(text) || text[i+1] == '\n':
			i++
		default:
			i++
			escape := strings.IndexByte(`ntb\"`, text[i])
			if escape < 0 {
				return "", "", false
			}
			out = append(out, "\n\t\b\\\""[escape])
		}
		kept = len(out)
	}
	return string(out[:kept]), "", !quoted
}
