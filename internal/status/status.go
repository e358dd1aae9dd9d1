// Package status finds out what is in force in a workspace, by trying it.
package status

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"agentrelay/internal/api"
	"agentrelay/internal/config"
	"agentrelay/internal/isolate"
	"agentrelay/internal/run"
	"agentrelay/internal/shim"
	"agentrelay/internal/supervise"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
	"agentrelay/internal/workspace"
)

// Status is the state of a workspace.
type Status struct {
	Workspace string `json:"workspace"`
	// PID is the daemon's, or 0 if none could be reached.
	PID    int    `json:"pid"`
	Socket string `json:"socket"`
	// State and Shims are folders.
	State string `json:"state"`
	Shims string `json:"shims"`
	// Tools are those that have a working shim.
	Tools []string `json:"tools"`
	// UnderShims tells whether the caller's own PATH leads to them.
	UnderShims bool `json:"under_shims"`
	// ConfigEdited is set while the config file differs from the one in force.
	ConfigEdited bool `json:"config_edited"`
	// Isolation is what a run would get. It is nil if that was not measured.
	Isolation *isolate.Report `json:"isolation"`
	Runs      []Run           `json:"runs"`
	Problems  []string        `json:"problems"`
}

// A Run is a run in progress.
type Run struct {
	ID   string `json:"id"`
	PID  int    `json:"pid"`
	Tree string `json:"tree"`
}

// Take returns the workspace's status. What goes wrong is listed in Problems.
func Take(ctx context.Context, w *workspace.Workspace, trusted *trust.Record) Status {
	s := Status{
		Workspace: w.Main, Socket: w.State.Agent().Socket(), State: string(w.State), Shims: w.State.Shims(),
		Tools: []string{}, Runs: []Run{}, Problems: []string{},
		UnderShims:   strings.HasPrefix(os.Getenv("PATH"), w.State.Shims()+":"),
		ConfigEdited: trusted.Edited(),
	}
	for _, name := range shim.Tools {
		if _, err := os.Stat(s.Shims + "/" + name); err == nil && shim.IsShim(s.Shims+"/"+name) {
			s.Tools = append(s.Tools, name)
		}
	}
	if len(s.Tools) == 0 {
		s.Problems = append(s.Problems, "the shims are missing; run `agentrelay install`")
	}
	if s.ConfigEdited {
		s.Problems = append(s.Problems, config.File+" has edits that are not in force; review them with `agentrelay trust`")
	}
	daemon, err := api.Status.Call(ctx, w.State, api.None{}, nil)
	if err != nil {
		s.Problems = append(s.Problems, err.Error())
	}
	if daemon.JournalError != "" {
		s.Problems = append(s.Problems, "events are not being recorded: "+daemon.JournalError)
	}
	s.PID = daemon.PID
	for _, r := range daemon.Runs {
		if !r.Chore {
			s.Runs = append(s.Runs, Run{ID: r.ID, PID: r.PID, Tree: r.Tree})
		}
	}
	if err == nil && run.RequireOwner(w.State) == nil {
		s.tryIsolation(ctx, trusted, w.Root)
	}
	return s
}

func (s *Status) tryIsolation(ctx context.Context, trusted *trust.Record, tree string) {
	report, err := supervise.Try(ctx, trusted, tree)
	if err != nil {
		s.Problems = append(s.Problems, err.Error())
		return
	}
	if s.Isolation = &report; report.Fix() != "" {
		s.Problems = append(s.Problems, strings.Join(report.Reasons, "; ")+"; to fix: "+report.Fix())
	}
}

// Lines returns the status for people.
func (s Status) Lines() []string {
	var lines []string
	add := func(label, format string, args ...any) {
		lines = append(lines, fmt.Sprintf("%-10s %s", label, ui.Safe(fmt.Sprintf(format, args...))))
	}
	add("Workspace", "%s", s.Workspace)
	if s.PID != 0 {
		add("Daemon", "running, pid %d", s.PID)
	} else {
		add("Daemon", "not reachable")
	}
	where := "for each run; `agentrelay env` puts a shell under them"
	if s.UnderShims {
		where = "on this shell's PATH"
	}
	add("Shims", "%s (%s)", cmp.Or(strings.Join(s.Tools, ", "), "none"), where)
	if s.Isolation != nil {
		add("Isolation", "%s", s.Isolation)
	} else {
		add("Isolation", "not measured")
	}
	add("State", "%s", s.State)
	for _, r := range s.Runs {
		add("Run", "%s, pid %d, in %s", r.ID, r.PID, r.Tree)
	}
	for _, problem := range s.Problems {
		add("Attention", "%s", problem)
	}
	return lines
}
