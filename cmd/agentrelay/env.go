package main

import (
	"fmt"
	"os"
	"strings"

	"agentrelay/internal/shim"
	"agentrelay/internal/words"
)

type envCmd struct {
	Output jsonFlag `embed:""`
}

func (*envCmd) Help() string {
	return `Use it where "agentrelay run" does not fit. It gives the shims, but no isolation.

Example:
  eval "$(agentrelay env)"`
}

func (c *envCmd) Run(a *app) error {
	w, _, err := a.installed()
	if err != nil {
		return err
	}
	var script strings.Builder
	variables := map[string]string{}
	for _, entry := range shim.Exports(w.State, os.Environ()) {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
		fmt.Fprintf(&script, "export %s=%s\n", name, words.Quote(value))
	}
	if c.Output.JSON {
		return a.JSON(variables)
	}
	_, err = fmt.Fprint(a.Out, script.String())
	return err
}
