// Package doctor finds out what is in force in a workspace, by trying it. Every
// trial is harmless even where the guard that it tries is missing, and none
// repairs anything.
package doctor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"agentrelay/internal/trust"
	"agentrelay/internal/workspace"
)

// A Finding is the result of one trial.
type Finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	// Fix says what to do about a finding that is not OK.
	Fix string `json:"fix,omitempty"`
}

// A Report holds every finding. It is OK if each of them is.
type Report struct {
	OK       bool      `json:"ok"`
	Findings []Finding `json:"checks"`
}

// A Subject is the installation under examination.
type Subject struct {
	Workspace *workspace.Workspace
	Record    *trust.Record
}

// A Check examines one side of an installation. Checks run at the same time.
type Check func(context.Context, Subject) []Finding

// checks is in the order of the report.
var checks = []Check{checkConfig, checkFiles, checkDaemon, checkHooks, checkPreCommit, checkShims, checkIsolation, checkAgents}

// reinstall is the fix for most findings.
const reinstall = "run `agentrelay install`"

// Examine runs every check on a workspace.
func Examine(ctx context.Context, w *workspace.Workspace) Report {
	record, err := trust.Load(w.State)
	if errors.Is(err, trust.ErrNotInstalled) {
		return Report{Findings: []Finding{failed("install", "AgentRelay is not installed in this repository", reinstall)}}
	} else if err != nil {
		return Report{Findings: []Finding{failed("install", err.Error(), "run `agentrelay trust`")}}
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	results := make([][]Finding, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() { results[i] = check(ctx, Subject{w, record}) })
	}
	group.Wait()
	findings := slices.Concat(results...)
	return Report{OK: !slices.ContainsFunc(findings, func(f Finding) bool { return !f.OK }), Findings: findings}
}

func passed(name, detail string) Finding { return Finding{Name: name, OK: true, Detail: detail} }

func failed(name, detail, fix string) Finding { return Finding{Name: name, Detail: detail, Fix: fix} }
