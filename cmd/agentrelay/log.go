package main

import (
	"bufio"
	"errors"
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
	reader := journal.Reader{Dir: w.State.Journal(), SkipMinor: !c.All}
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
	out, line := bufio.NewWriterSize(a.Out, 64<<10), []byte(nil)
	for event := range reader.Events() {
		if c.Output.JSON {
			line = event.AppendJSON(line[:0])
		} else {
			line = event.AppendText(line[:0], c.All)
		}
		if _, err := out.Write(line); err != nil {
			return true, err
		}
		shown = true
	}
	return shown, errors.Join(out.Flush(), reader.Err())
}
