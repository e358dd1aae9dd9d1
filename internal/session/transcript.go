package session

import (
	"slices"
	"strings"

	"agentrelay/internal/unit"
)

// A transcript holds the lines of each validator that the reader has been shown.
// A nil one holds nothing.
type transcript struct {
	validator string
	lines     map[string][]string
}

func (t *transcript) start(validator string) {
	if t != nil {
		t.validator = validator
	}
}

func (t *transcript) add(line string) {
	if t != nil {
		t.lines[t.validator] = append(t.lines[t.validator], line)
	}
}

// rest returns a validator's excerpt, from its first line that was not shown.
func (t *transcript) rest(validator, excerpt string) string {
	if t == nil {
		return excerpt
	}
	lines := strings.Split(excerpt, "\n")
	first := slices.IndexFunc(lines, func(line string) bool {
		return strings.Trim(line, "… \t") != "" && !slices.Contains(t.lines[validator], line)
	})
	switch {
	case first < 0:
		return ""
	case first > 0:
		return "…\n" + strings.Join(lines[first:], "\n")
	}
	return excerpt
}

// Remembering returns a desk whose [Desk.Summary] does not repeat the output that
// it has shown as progress. Use it where one reader sees both.
func (d Desk) Remembering() Desk {
	d.shown = &transcript{lines: map[string][]string{}}
	return d
}

// Summary is [unit.Outcome.Summary], less what the desk remembers showing.
func (d Desk) Summary(outcome *unit.Outcome) []string {
	told := *outcome
	told.Evidence = outcome.Evidence.Brief()
	for i, r := range told.Evidence.Results {
		told.Evidence.Results[i].Excerpt = d.shown.rest(r.Name, r.Excerpt)
	}
	return told.Summary()
}
