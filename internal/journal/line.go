package journal

import (
	"cmp"
	"fmt"
	"time"

	"agentrelay/internal/ui"
)

// Line returns the event as one line for a terminal. Unless whole is set, a long
// command is cut short.
func (e *Event) Line(whole bool) string {
	command := ui.Brief(e.Command)
	if whole {
		command = ui.Safe(e.Command)
	}
	label, text := string(e.Kind), ui.Safe(cmp.Or(e.Text, e.Host))
	if e.Unit != "" {
		text += "  (unit " + ui.Safe(e.Unit) + ")"
	}
	switch e.Kind {
	case Allow:
		label, text = "allowed", command
		if e.Snapshot != "" {
			text += "  (snapshot " + ui.Safe(e.Snapshot) + ")"
		}
	case Deny:
		label, text = "REFUSED", fmt.Sprintf("%s  (%s: %s)", command, ui.Safe(e.Rule), ui.Safe(e.Reason))
	case Done:
		label = "gate" // the text says whether it passed
	case RunStart:
		text = command
	case RunEnd:
		if e.Exit != nil {
			text = fmt.Sprintf("exit status %d", *e.Exit)
		}
	}
	return fmt.Sprintf("%s  %-9s  %s", e.Time.Local().Format(time.DateTime), ui.Safe(label), text)
}
