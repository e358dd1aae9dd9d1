package session

import (
	"fmt"

	"agentrelay/internal/config"
	"agentrelay/internal/journal"
	"agentrelay/internal/ui"
)

// Summary returns a few lines on what the journal holds of the run. It is empty
// if there is nothing to tell.
func (s *Session) Summary() []string {
	const shown = 3
	var lines []string
	refusals := 0
	reader := journal.Reader{Dir: s.Trusted.State.Journal(), At: s.Run.Journal, Kinds: []journal.Kind{journal.Deny, journal.Gap}}
	for event := range reader.Events() {
		if event.Run != s.Run.ID || event.Minor {
			continue
		}
		if event.Kind == journal.Gap {
			lines = append(lines, "not in force: "+ui.Safe(event.Text))
		} else if refusals++; refusals <= shown {
			lines = append(lines, fmt.Sprintf("refused (%s): %s", event.Rule, ui.Brief(event.Command)))
			if event.Fix != "" && event.Rule == string(config.NetworkRule) {
				lines[len(lines)-1] += "; to allow it: `" + ui.Safe(event.Fix) + "`"
			}
		}
	}
	if refusals > shown {
		lines = append(lines, fmt.Sprintf("and %d more refusals; see `agentrelay log --refused`", refusals-shown))
	}
	if err := reader.Err(); err != nil {
		lines = append(lines, "refusals not measured: "+err.Error())
	}
	isolation := s.outcome.Isolation
	return append(append(lines, isolation.Blocked(s.outcome.Status != 0)...), "ran "+isolation.String())
}
