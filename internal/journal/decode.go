package journal

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// decode reads one line, and reports whether it is an event.
func decode(line []byte) (*Event, bool) {
	e := new(Event)
	if utf8.Valid(line) && e.scan(string(line)) {
		return e, true
	}
	*e = Event{}
	return e, json.Unmarshal(line, e) == nil && e.V != 0
}

// scan reads a line that is just as [Event.AppendJSON] makes it, several times faster than
// encoding/json. It reports false for any other, which may still be an event.
func (e *Event) scan(line string) bool {
	rest, ok := strings.CutPrefix(line, `{"v":1`)
	for e.V = 1; ok && rest != "}\n"; {
		var name string
		if rest, ok = strings.CutPrefix(rest, `,"`); !ok {
			return false
		}
		end := strings.IndexByte(rest, '"')
		if end < 0 {
			return false
		}
		name = rest[:end]
		if rest, ok = strings.CutPrefix(rest[end:], `":`); ok {
			rest, ok = e.scanField(name, rest)
		}
	}
	return ok
}

// scanField reads the value at the start of text into the named field.
func (e *Event) scanField(name, text string) (rest string, ok bool) {
	var value string
	switch name {
	case "minor":
		e.Minor = true
		return strings.CutPrefix(text, "true")
	case "no_daemon":
		e.NoDaemon = true
		return strings.CutPrefix(text, "true")
	case "unknown":
		e.Unknown = nil
		for mark := "["; strings.HasPrefix(text, mark); mark = "," {
			if value, text, ok = scanString(text[1:]); !ok {
				return "", false
			}
			e.Unknown = append(e.Unknown, value)
		}
		rest, closed := strings.CutPrefix(text, "]")
		return rest, ok && closed
	}
	value, rest, ok = scanString(text)
	switch field := e.textField(name); {
	case field != nil:
		*field = value
	case name == "time":
		var err error
		e.Time, err = time.Parse(time.RFC3339, value)
		ok = ok && err == nil
	default:
		ok = false
	}
	return rest, ok
}

func (e *Event) textField(name string) *string {
	switch name {
	case "kind":
		return (*string)(&e.Kind)
	case "run":
		return &e.Run
	case "unit":
		return &e.Unit
	case "entrance":
		return &e.Entrance
	case "command":
		return &e.Command
	case "dir":
		return &e.Dir
	case "snapshot":
		return &e.Snapshot
	case "rule":
		return &e.Rule
	case "reason":
		return &e.Reason
	case "fix":
		return &e.Fix
	case "host":
		return &e.Host
	case "text":
		return &e.Text
	}
	return nil
}

// scanString reads the string at the start of text.
func scanString(text string) (value, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, `"`); !ok {
		return "", "", false
	}
	var room [256]byte
	unescaped := room[:0]
	for end := strings.IndexByte(text, '"'); end >= 0; {
		at := strings.IndexByte(text[:end], '\\')
		if at < 0 && len(unescaped) == 0 {
			return text[:end], text[end+1:], true
		} else if at < 0 {
			return string(append(unescaped, text[:end]...)), text[end+1:], true
		}
		// The escapes that a Writer makes mean the same in Go.
		r, _, tail, err := strconv.UnquoteChar(text[at:], '"')
		if err != nil {
			break
		}
		unescaped = utf8.AppendRune(append(unescaped, text[:at]...), r)
		if end, text = end-(len(text)-len(tail)), tail; end < 0 {
			end = strings.IndexByte(text, '"')
		}
	}
	return "", "", false
}

// kindOf returns a line's kind without decoding it, or nil.
func kindOf(line []byte) []byte {
	_, rest, _ := bytes.Cut(line, []byte(`"kind":"`))
	kind, _, _ := bytes.Cut(rest, []byte(`"`))
	return kind
}
