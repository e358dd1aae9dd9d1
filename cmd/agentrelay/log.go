package main

import (
	"time"

	"agentrelay/internal/journal"
	"agentrelay/internal/relocate"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
)

type logCmd struct {
	Follow  bool     `short:"f" help:"Start near the end, and keep showing new events."`
	Refused bool     `help:"Show only refusals."`
	All     bool     `help:"Also show the agent's own housekeeping, the validators' steps, and commands in full."`
	Output  jsonFlag `embed:""`
}

func (*logCmd) Help() string {
	return `Example:
  agentrelay log --refused`
}

func (c *logCmd) Run(a *app) error {
	w, err := a.workspace()
	if err != nil {
		return err
	}
	if relocate.Former(w) != nil {
		return relocate.Explain(w, trust.ErrNotInstalled)
	}
	reader := journal.Reader{Dir: w.State.Journal()}
	if c.Refused {
		reader.Kinds = []journal.Kind{journal.Deny}
	}
	if c.Follow {
		const recent = 8 << 10
		reader.At = journal.Tail(reader.Dir, recent)
	}
	shown, err := c.show(a, &reader)
	for err == nil && c.Follow {
		time.Sleep(100 * time.Millisecond)
		_, err = c.show(a, &reader)
	}
	if reader.Damaged > 0 {
		a.Say("passed over %s in %s", ui.Count(reader.Damaged, "damaged line"), reader.Dir)
	}
	if err == nil && !shown && !c.Output.JSON {
		a.Say("nothing to show yet")
	}
	return err
}

// show prints the events that reader has not yet passed.
func (c *logCmd) show(a *app, reader *journal.Reader) (shown bool, err error) {
	out, flush := a.Buffered()
	defer flush()
	for event := range reader.Events() {
		if event.Minor && !c.All {
			continue
		}
		if shown = true; !c.Output.JSON {
			out.Print("%s", event.Line(c.All))
		} else if err := out.JSON(event); err != nil {
			return shown, err
		}
	}
	return shown, reader.Err()
}
