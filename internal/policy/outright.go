package policy

import (
	"cmp"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
)

// outrightRules holds the kinds of action that are refused wherever they happen.
var outrightRules = map[action.Kind]refusal{
	action.RunDownload: {rule: config.RemoteExec, reason: "runs a download as code",
		instead: "Install it with the project's package manager, or ask the owner to."},
	action.Publish: {rule: config.Publish, reason: "publishes or deploys",
		instead: "Prepare the release and leave this step to the owner; a dry run is fine."},
	action.Destroy: {rule: config.InfraDestroy, reason: "destroys data or infrastructure",
		instead: "Tell the owner what should be removed and why; a dry run is fine."},
	action.Privilege: {rule: config.Privilege, reason: "acts on the whole machine",
		instead: "Work as the current user inside the workspace, or ask the owner to run it."},
	action.Tamper: {rule: config.GuardTamper, reason: "interferes with AgentRelay", instead: leaveGuards},
	action.Unreadable: {rule: config.Unreadable, reason: "can't be understood",
		instead: "Write it as simpler commands, with the arguments spelled out."},
}

func (c *check) outright(a *action.Action) {
	r, ok := outrightRules[a.Kind]
	if !ok {
		r = outrightRules[action.Unreadable]
	}
	if r.rule == config.Unreadable && a.Detail != "" {
		r.reason += ": " + clip(a.Detail)
	} else {
		r.reason = cmp.Or(clip(a.Detail), r.reason)
	}
	r.reason = subject(a) + " " + r.reason
	if r.rule != config.GuardTamper {
		r.fix = allowCommand(a, r.rule)
	}
	c.refuse(r)
}
