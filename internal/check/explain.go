package check

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/judge"
	"agentrelay/internal/ui"
	"agentrelay/internal/words"
)

// An Explanation is a verdict and its grounds, with secrets redacted.
type Explanation struct {
	Answer
	Instead string `json:"instead,omitempty"`
	// Fix is the config line that would change the verdict.
	Fix     string   `json:"fix,omitempty"`
	Actions []Action `json:"actions"`
	// AtRisk holds what would be snapshotted before the command runs.
	AtRisk []string `json:"at_risk,omitempty"`
	// Unknown names the programs that were judged by their arguments alone.
	Unknown []string `json:"unknown,omitempty"`
}

// An Action is one thing that the command would do.
type Action struct {
	Kind action.Kind `json:"kind"`
	// Target is the command, the path, the host, or a few words.
	Target string `json:"target"`
	// Refused marks the action that the verdict is about.
	Refused bool `json:"refused,omitempty"`
	// Uncertain marks one in a branch of a script that may never run.
	Uncertain bool `json:"uncertain,omitempty"`
}

const maxTarget = 300

func (c *Checker) explain(v judge.Verdict) Explanation {
	e := Explanation{
		Answer: c.answer(v), Instead: v.Instead, Fix: c.redactor.String(v.Fix),
		Actions: []Action{}, AtRisk: v.AtRisk, Unknown: v.Unknown,
	}
	for i := range v.Actions {
		a := &v.Actions[i]
		e.Actions = append(e.Actions, Action{
			Kind: a.Kind, Target: c.redactor.Clip(target(a), maxTarget), Refused: a == v.Cause, Uncertain: a.Uncertain,
		})
	}
	return e
}

func target(a *action.Action) string {
	text := cmp.Or(a.Path, a.Detail)
	switch {
	case a.Kind == action.Connect && a.Port != 0:
		text = net.JoinHostPort(a.Host, strconv.Itoa(a.Port))
	case a.Kind == action.Connect:
		text = a.Host
	case a.Git != nil && a.Kind != action.Discard && a.Kind != action.BypassHooks:
		text = "the repository at " + cmp.Or(a.Git.GitDir, a.Git.Dir)
	case a.Kind == action.Exec || text == "":
		shown := make([]string, len(a.Argv))
		for i, word := range a.Argv {
			shown[i] = action.Show(word)
		}
		text = words.Join(shown)
	case a.Recursive:
		text += " (and all beneath it)"
	}
	return action.Show(text)
}

// String lays the explanation out for a terminal. Its first word is the verdict.
func (e Explanation) String() string {
	var b strings.Builder
	line := func(format, text string) { fmt.Fprintf(&b, format+"\n", ui.Safe(text)) }
	if e.Refused() {
		line("deny ("+e.Rule+"): %s", e.Reason)
		line("%s", e.Instead)
	} else {
		line("%s", e.Verdict)
	}
	if len(e.Actions) > 0 {
		b.WriteString("\nActions:\n")
	}
	const shown = 40
	hidden := 0
	for i, a := range e.Actions {
		switch kind := fmt.Sprintf("%-12s", a.Kind); {
		case a.Refused:
			line("> "+kind+" %s", a.Target)
		case i >= shown:
			hidden++
		case a.Uncertain:
			line("  "+kind+" %s (may not run)", a.Target)
		default:
			line("  "+kind+" %s", a.Target)
		}
	}
	if hidden > 0 {
		line("  and %s more; --json lists them all", strconv.Itoa(hidden))
	}
	if len(e.AtRisk) > 0 {
		line("\nSaved in a snapshot first: %s", strings.Join(e.AtRisk, ", "))
	}
	if e.Fix != "" {
		line("\nTo allow it, merge this into "+config.File+" and run `agentrelay trust`:\n  %s", e.Fix)
	}
	return strings.TrimSuffix(b.String(), "\n")
}
