package journal

import (
	"fmt"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"
)

// AppendJSON appends the event as a line of the journal. Unlike encoding/json it
// uses no reflection, for which a refusal would wait, and it spells out every
// character that could act on a terminal.
func (e *Event) AppendJSON(line []byte) []byte {
	text := func(key, value string) {
		if value != "" {
			line = appendString(append(line, key...), value)
		}
	}
	line = strconv.AppendInt(append(line, `{"v":`...), int64(e.V), 10)
	line = e.Time.AppendFormat(append(line, `,"time":"`...), time.RFC3339Nano)
	line = appendString(append(line, `","kind":`...), string(e.Kind))
	text(`,"run":`, e.Run)
	text(`,"unit":`, e.Unit)
	text(`,"entrance":`, e.Entrance)
	text(`,"command":`, e.Command)
	text(`,"dir":`, e.Dir)
	if e.Minor {
		line = append(line, `,"minor":true`...)
	}
	if e.NoDaemon {
		line = append(line, `,"no_daemon":true`...)
	}
	if len(e.Unknown) > 0 {
		line = append(line, `,"unknown":[`...)
		for _, name := range e.Unknown {
			line = append(appendString(line, name), ',')
		}
		line[len(line)-1] = ']'
	}
	text(`,"snapshot":`, e.Snapshot)
	text(`,"rule":`, e.Rule)
	text(`,"reason":`, e.Reason)
	text(`,"fix":`, e.Fix)
	text(`,"host":`, e.Host)
	text(`,"text":`, e.Text)
	if e.Exit != nil {
		line = strconv.AppendInt(append(line, `,"exit":`...), int64(*e.Exit), 10)
	}
	return append(line, "}\n"...)
}

// appendString appends text as a JSON string. A byte that is not UTF-8 becomes U+FFFD.
func appendString(line []byte, text string) []byte {
	line = append(line, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			line = append(line, '\\', byte(r))
		case ' ' <= r && r <= '~':
			line = append(line, byte(r))
		case r == '\n':
			line = append(line, `\n`...)
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			line = fmt.Appendf(line, `\u%04x`, r)
		default:
			line = utf8.AppendRune(line, r)
		}
	}
	return append(line, '"')
}
