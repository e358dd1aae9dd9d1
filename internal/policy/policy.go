// Package policy says whether actions are allowed, from the trusted config and
// facts about the workspace. docs/rules.md describes the rules.
//
// A [Policy] belongs to one tree. [Policy.Check] takes the actions of one
// command line in order, since an earlier one can change what a later one would
// hit, and returns the refusal of the highest [rank].
//
// Each kind of action has a method of [check], which calls [check.refuse]. For a
// discard, a [line] replays the earlier git commands over git's status, and
// [line.hits] says which files would go; [Work] says whose they are.
//
// Facts are read afresh for each verdict. Git is started only for a command that
// discards work or touches a file on the built-in secret list, and not for the
// agent restoring files of its own.
package policy

import (
	"context"
	"path/filepath"
	"slices"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/forbid"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/hosts"
	"agentrelay/internal/realpath"
	"agentrelay/internal/scratch"
	"agentrelay/internal/trust"
	"agentrelay/internal/workspace"
)

// A Policy is the rules in force in one tree. It is safe for concurrent use.
type Policy struct {
	record *trust.Record
	guards config.Guards
	config *gitfiles.Reader
	names  realpath.Case

	tree, home        string
	scratch, writable []string
	secrets           *forbid.List
	network           hosts.List
	guarded           []guarded
}

// New returns the policy for one of the trusted repository's trees.
func New(record *trust.Record, tree string, gitConfig *gitfiles.Reader) *Policy {
	return newWithCase(record, tree, gitConfig, realpath.CaseOf(tree))
}

func newWithCase(record *trust.Record, tree string, gitConfig *gitfiles.Reader, names realpath.Case) *Policy {
	p := &Policy{
		record: record, guards: record.Config.Guards, config: gitConfig, names: names,
		tree: realpath.Resolve(tree), home: realpath.Resolve(record.Home),
		network: hosts.New(record.Allowed(nil)...).With(proxies(record.Env)...),
	}
	p.secrets = forbid.NewWithCase(p.guards, p.tree, p.home, names)
	p.scratch = scratch.All(p.home, record.Env)
	for _, dir := range p.guards.Writable {
		if dir == "~" {
			dir += "/"
		}
		p.writable = append(p.writable, realpath.Resolve(gitConfig.Expand(dir, record.Main)))
	}
	p.guarded = p.guardedPaths()
	return p
}

// Hidden reports whether the file at path is a secret, whose content must not
// find its way into an action.
func (p *Policy) Hidden(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	_, _, secret := p.secretAt(p.locate(path, false))
	return secret
}

// A Situation is what is known about where a command comes from.
type Situation struct {
	// Hosts may be reached besides those of network.allow.
	Hosts []string
	Work  Work
	// OwnersHook means that one of the owner's git hooks runs the command.
	OwnersHook bool
	// Watched means that a later layer will judge each program that the command
	// starts, with its real arguments.
	Watched bool
}

// A check is one verdict in the making.
type check struct {
	*Policy
	Situation
	ctx     context.Context
	actions []action.Action
	// at is the index of the action being judged.
	at      int
	verdict Verdict
	// settled means that the refusal is a sweeping one, which nothing replaces.
	settled bool
	// made holds the repositories and worktrees that the line has made so far.
	made []repository
	// steps holds its git commands so far, and dropped the refs that they delete.
	steps   []step
	dropped map[string]bool
	// searched holds the folders that are known to hold no secret.
	searched map[string]bool
	// linked and hooks hold the worktrees and the folders that core.hooksPath names, once read.
	linked []workspace.Tree
	hooks  []string
	// questions counts the git commands run.
	questions int
}

// Check judges the actions of one command line.
func (p *Policy) Check(ctx context.Context, actions []action.Action, s Situation) Verdict {
	c := &check{Policy: p, Situation: s, ctx: ctx, actions: actions, dropped: map[string]bool{}, searched: map[string]bool{}}
	c.verdict.Actions = actions
	for c.at = range actions {
		c.judge(&actions[c.at])
	}
	if c.verdict.Rule != "" {
		c.verdict.AtRisk, c.verdict.StagedAtRisk = nil, false
	}
	c.verdict.AtRisk, c.verdict.Unknown = sorted(c.verdict.AtRisk), sorted(c.verdict.Unknown)
	return c.verdict
}

func sorted(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

func (c *check) judge(a *action.Action) {
	switch a.Kind {
	case action.Exec:
		c.command(a)
	case action.Read:
		c.read(a)
	case action.Write, action.Delete, action.Commit:
		if a.Git != nil {
			c.changeRepository(a)
		} else if a.Path != "" {
			c.write(a)
		}
	case action.Connect:
		c.connect(a)
	case action.Push:
		c.push(a)
	case action.Discard:
		c.discard(a)
	case action.BypassHooks:
		c.bypassHooks(a)
	case action.Destroy:
		if a.Path == "" || c.placeOf(c.locate(a.Path, false).path) != inScratch {
			c.outright(a)
		}
	case action.Signal:
		c.signal(a)
	case action.Opaque:
		if len(a.Argv) > 0 {
			c.verdict.Unknown = append(c.verdict.Unknown, action.Show(filepath.Base(a.Argv[0])))
		}
	default:
		c.outright(a)
	}
}
