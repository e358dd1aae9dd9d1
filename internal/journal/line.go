package journal

import (
	"cmp"
	"strconv"
	"time"

	"agentrelay/internal/ui"
)

// AppendText appends the event as one line that is safe for a terminal. Unless
// whole is set, a long command is cut short.
func (e *Event) AppendText(line []byte, whole bool) []byte {
	const gap, labelWidth = "  ", 9
	label, text := e.describe(whole)
	line = append(e.Time.Local().AppendFormat(line, time.DateTime), gap...)
	line = append(line, label...)
	for range labelWidth - len(label) {
		line = append(line, ' ')
	}
	line = append(append(line, gap...), text...)
	if e.NoDaemon {
		line = append(line, "  (no daemon)"...)
	}
	return append(line, '\n')
}

func (e *Event) describe(whole bool) (label, text string) {
	shown := ui.Brief
	if whole {
		shown = ui.Safe
	}
	switch e.Kind {
	case Allow:
		return "allowed", shown(e.Command) + aside("snapshot ", e.Snapshot)
	case Deny:
		if e.Reason == "" {
			return "REFUSED", shown(e.Command) + aside("", e.Rule)
		}
		return "REFUSED", shown(e.Command) + aside("", e.Rule+": "+e.Reason)
	case RunStart:
		return string(e.Kind), shown(e.Command)
	case Done: // the text says whether it passed
		return "gate", ui.Safe(e.Text) + aside("unit ", e.Unit)
	}
	if e.Exit != nil {
		return ui.Safe(string(e.Kind)), "exit status " + strconv.Itoa(*e.Exit)
	}
	return ui.Safe(string(e.Kind)), ui.Safe(cmp.Or(e.Text, e.Host)) + aside("unit ", e.Unit)
}

// aside returns a remark in brackets, or nothing for an empty text.
func aside(prefix, text string) string {
	if text == "" {
		return ""
	}
	return "  (" + prefix + ui.Safe(text) + ")"
}
