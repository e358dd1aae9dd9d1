package policy

import (
	"path"
	"slices"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
	"agentrelay/internal/config"
	"agentrelay/internal/hosts"
	"agentrelay/internal/realpath"
)

// push applies git-push.
func (c *check) push(a *action.Action) {
	r := c.repositoryOf(a.Git)
	refused := refusal{
		rule: config.GitPush, reason: "pushing is left to the owner",
		instead: "Commit your work, and say that it is ready to push.", fix: "guards: {push: verified}",
	}
	switch {
	case r.scratch && !slices.ContainsFunc(a.Git.Remotes, c.isRealRemote):
		return
	case !r.ours:
		refused.fix = guardsLine("disable", string(config.GitPush))
	case c.guards.Push != config.PushVerified:
	case a.Git.Force:
		refused.reason, refused.fix = "this push would force or delete", ""
		refused.instead = "Push new commits to a branch, without force."
	case a.Git.SkipsHooks:
		refused.reason, refused.fix = "this push would skip the pre-push hook, which verifies it", ""
		refused.instead = "Use a plain `git push`, with hooks on."
	default:
		return
	}
	c.refuse(refused)
}

// isRealRemote reports whether a push to url would leave scratch.
func (c *check) isRealRemote(url string) bool {
	if addr, remote := tool.ParseRemote(url); remote {
		return !hosts.Loopback(addr.Host)
	}
	return path.IsAbs(url) && c.placeOf(realpath.Resolve(url)) != inScratch
}
