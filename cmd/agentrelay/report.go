package main

import (
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/term"

	"agentrelay/internal/relocate"
	"agentrelay/internal/report"
	"agentrelay/internal/run"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
)

type reportCmd struct {
	Format string   `default:"text" enum:"text,md,json,html" placeholder:"FORMAT" help:"text, md, json or html."`
	Output jsonFlag `embed:""`
	List   bool     `help:"List the runs that there are reports of, newest first."`
	ID     string   `arg:"" optional:"" help:"An earlier run's ID, or the start of one. The default is the latest."`
}

func (*reportCmd) Help() string {
	return `It exits 1 if anything needs your attention. Each statement is marked verified, recorded or estimated.

Examples:
  agentrelay report
  agentrelay report --format html > night.html
  agentrelay report --list`
}

func (c *reportCmd) Run(a *app) error {
	switch {
	case c.Output.JSON && c.Format != "text" && c.Format != "json":
		return errors.New("--json and --format " + c.Format + " ask for two formats; give one")
	case c.Output.JSON:
		c.Format = "json"
	}
	w, err := a.workspace()
	if err != nil {
		return err
	} else if run.Confined(w.State) {
		return run.ErrSupervised // the records are out of its sight
	} else if c.List {
		return c.list(a, w.State)
	}
	trusted, err := trust.Load(w.State)
	if err != nil {
		return relocate.Explain(w, err)
	}
	r, err := report.Build(a.ctx, report.Request{Trusted: trusted, Tree: w.Root, ID: c.ID, Patches: c.Format == "html" || c.Format == "json"})
	if err == nil {
		err = c.print(a, r)
	}
	if err == nil && r.NeedsAttention() {
		return ui.No
	}
	return err
}

func (c *reportCmd) print(a *app, r *report.Report) (err error) {
	switch c.Format {
	case "json":
		err = a.JSON(r)
	case "html":
		err = r.HTML(a.Out)
	case "md":
		_, err = io.WriteString(a.Out, r.Markdown())
	default:
		colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		_, err = io.WriteString(a.Out, r.Text(colour))
	}
	return err
}

func (c *reportCmd) list(a *app, dir state.Dir) error {
	if c.ID != "" || c.Format != "text" && c.Format != "json" {
		return errors.New("--list takes no ID, and prints only text or JSON")
	}
	history := report.List(dir)
	if slices.Reverse(history.Sittings); history.Unreadable != nil {
		a.Say("this list is incomplete: %v", history.Unreadable)
	}
	if c.Format == "json" {
		return a.JSON(history.Sittings)
	} else if len(history.Sittings) == 0 {
		a.Say("nothing has run here yet")
	}
	for _, s := range history.Sittings {
		a.Print("%s", s.Line())
	}
	return nil
}
