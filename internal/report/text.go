package report

import (
	"fmt"
	"strings"

	"agentrelay/internal/ui"
)

// Text lays the report out for a terminal, in colour if asked to.
func (r *Report) Text(colour bool) string {
	t := &terminal{colour: colour}
	t.line("%s", t.paint(bold, ui.Brief(r.Project+": "+r.Title)))
	t.line("%s", ui.Safe(r.Headline))
	if r.NeedsAttention() {
		t.line("\n%s", t.paint(yellow, "Needs your attention"))
	} else {
		t.line("\n%s", t.paint(green, "Nothing needs your attention"))
	}
	for _, f := range r.Attention {
		t.line("  - %s%s", ui.Safe(strings.TrimSpace(f.Text+" "+f.Literal)), t.mark(f.Basis))
		for _, detail := range f.Details {
			t.line("      %s", ui.Safe(detail))
		}
	}
	t.line("")
	t.facts("", r.Facts)
	for _, u := range r.Units {
		t.line("\n%s  %s%s", t.paint(bold, fmt.Sprintf("%d. %s", u.Number, ui.Brief(u.Name))), t.paint(tints[toneOf(u)], u.Status()), t.mark(u.Basis))
		t.facts("   ", u.Facts)
	}
	t.line("")
	t.facts("", append([]Fact{r.HostsFact()}, r.Notes...))
	t.line("\n%s", t.paint(faint, legend))
	return t.String()
}

// A style is a terminal's code for it.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

var tints = map[tone]style{good: green, bad: red, calm: faint, warn: yellow}

// A terminal collects lines whose texts have been made safe.
type terminal struct {
	strings.Builder
	colour bool
}

func (t *terminal) line(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

func (t *terminal) paint(s style, text string) string {
	if !t.colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t *terminal) mark(basis Basis) string {
	if basis == "" {
		return ""
	}
	return "  " + t.paint(faint, "["+string(basis)+"]")
}

func (t *terminal) facts(indent string, list []Fact) {
	width := len("Checkpoint")
	for _, f := range list {
		width = max(width, len(f.Label))
	}
	for _, f := range list {
		text := ui.Safe(f.Text)
		if f.Command {
			text = t.paint(cyan, text)
		}
		t.line("%s%-*s  %s%s", indent, width, f.Label, text, t.mark(f.Basis))
	}
}
