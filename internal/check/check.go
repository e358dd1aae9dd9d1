// Package check answers "would this be refused, and why?" for people and for
// scripts. It runs nothing of the command, and writes nothing to the journal.
package check

import (
	"context"
	"errors"
	"path/filepath"

	"agentrelay/internal/config"
	"agentrelay/internal/judge"
	"agentrelay/internal/redact"
	"agentrelay/internal/trust"
	"agentrelay/internal/unit"
	"agentrelay/internal/workspace"
)

// A Checker judges commands as they would be judged in one tree.
type Checker struct {
	// Note is something that the user should know about the config used, or "".
	Note string

	judge    *judge.Judge
	base     judge.Request
	redactor redact.Redactor
}

// New returns a checker for commands that run in dir with env. It uses the
// trusted config. Before there is one it uses the workspace's file, which is
// safe since a check enforces nothing.
func New(ctx context.Context, w *workspace.Workspace, dir string, env []string) (*Checker, error) {
	c := &Checker{base: judge.Request{Dir: dir, Env: env, Tree: w.Root}, redactor: redact.FromEnv(env)}
	record, err := trust.Load(w.State)
	if errors.Is(err, trust.ErrNotInstalled) {
		c.Note = "not installed here, so nothing is enforced; this is the verdict after `agentrelay install`"
		record, err = untrusted(ctx, w)
	} else if err == nil && record.Edited() {
		c.Note = config.File + " has changed; this verdict is by the config in force until `agentrelay trust`"
	}
	if err != nil {
		return nil, err
	}
	c.judge, c.base.Work = judge.New(record), unit.WorkIn(record, w.Root)
	return c, nil
}

func untrusted(ctx context.Context, w *workspace.Workspace) (*trust.Record, error) {
	text, err := config.Read(w.Main)
	if err != nil {
		return nil, err
	}
	record, err := trust.Capture(ctx, w, text)
	if err != nil {
		return nil, err
	}
	record.GitPrograms, record.GitConfined = nil, nil // the owner has accepted none
	return record, nil
}

// Explain judges shell text, and says how the verdict came about.
func (c *Checker) Explain(ctx context.Context, text string) Explanation {
	return c.explain(c.decide(ctx, text, ""))
}

// decide judges text in cwd, which may be relative to the checker's folder.
func (c *Checker) decide(ctx context.Context, text, cwd string) judge.Verdict {
	request := c.base
	request.Script = text
	if filepath.IsAbs(cwd) {
		request.Dir = filepath.Clean(cwd)
	} else {
		request.Dir = filepath.Join(request.Dir, cwd)
	}
	return c.judge.Decide(ctx, request)
}

// An Answer is a verdict in brief. Rule and Reason are empty for "allow".
type Answer struct {
	Verdict string `json:"verdict"`
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
}

// Refused reports whether the verdict is "deny".
func (a Answer) Refused() bool { return a.Rule != "" }

func (c *Checker) answer(v judge.Verdict) Answer {
	if v.Rule == "" {
		return Answer{Verdict: "allow"}
	}
	return Answer{Verdict: "deny", Rule: string(v.Rule), Reason: c.redactor.String(v.Reason)}
}
