package main

import (
	"context"
	"path/filepath"

	"github.com/alecthomas/kong"

	"agentrelay/internal/relocate"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
	"agentrelay/internal/workspace"
)

// app is what every command is run with.
type app struct {
	*ui.Terminal
	ctx context.Context
	// dir is the -C folder.
	dir string
}

func (a *app) workspace() (*workspace.Workspace, error) { return workspace.Find(a.dir) }

// installed returns the workspace and what its owner last accepted.
func (a *app) installed() (*workspace.Workspace, *trust.Record, error) {
	w, err := a.workspace()
	if err != nil {
		return nil, nil, err
	}
	record, err := trust.Load(w.State)
	return w, record, relocate.Explain(w, err)
}

// workingDir is the -C folder, absolute and free of symlinks.
func (a *app) workingDir() (string, error) {
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// jsonFlag is embedded by every command that prints data.
type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

// yesFlag is embedded by every command that asks a question.
type yesFlag struct {
	Yes bool `short:"y" help:"Answer yes in advance."`
}

// confirm asks a question, unless --yes has answered it. No is [ui.No].
func (f yesFlag) confirm(a *app, question string) error {
	if f.Yes {
		return nil
	}
	yes, err := a.Confirm(question)
	if err == nil && !yes {
		a.Say("nothing changed")
		return ui.No
	}
	return err
}

// command is the words of a passthrough argument, where kong keeps the leading "--".
type command []string

// Decode takes the words byte for byte. kong's own decoder would mend invalid UTF-8.
func (c *command) Decode(ctx *kong.DecodeContext) error { //nolint:unparam // kong.MapperValue has this form
	for !ctx.Scan.Peek().IsEOL() {
		*c = append(*c, ctx.Scan.Pop().String())
	}
	return nil
}

func (c command) words() []string {
	if len(c) > 0 && c[0] == "--" {
		return c[1:]
	}
	return c
}
