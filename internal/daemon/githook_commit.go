package daemon

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"agentrelay/hooks"
	"agentrelay/internal/config"
	"agentrelay/internal/forbid"
	"agentrelay/internal/judge"
	"agentrelay/internal/shim"
	"agentrelay/internal/wire"
	"agentrelay/internal/words"
)

// judgePreCommit decides on a commit. If it answers [wire.Ask], the hook asks again
// with the staged files.
func (s *Server) judgePreCommit(ctx context.Context, h gitHook) wire.Verdict {
	if h.Words == nil {
		s.repairHooks(ctx, h.caller)
		if !h.inWorkspace() || !h.supervised() {
			return allowed
		}
		return wire.Verdict{Decision: wire.Ask}
	}
	files, err := hooks.ParseStaged(h.Input)
	if err != nil {
		return shim.Unjudged(err)
	}
	h.event.Command = "git commit"
	for _, verdict := range []judge.Verdict{commitsSecret(h, files), commitsOwnersWork(ctx, s, h, files)} {
		if verdict.Rule != "" && !slices.Contains(h.Config.Guards.Disable, verdict.Rule) {
			return h.refuse(verdict)
		}
	}
	return allowed
}

// commitsSecret objects to a forbid_path. Taking a file on the built-in list out
// of git is fine: that is how a committed .env is mended.
func commitsSecret(h gitHook, files []hooks.StagedFile) judge.Verdict {
	tree := h.TreeOf(h.Dir)
	list := forbid.New(h.Config.Guards, tree, h.Home)
	var secrets []string
	for _, file := range files {
		if match, ok := list.Match(tree+"/"+file.Path, false); ok && (file.Blob != "" || !match.BuiltIn) {
			secrets = append(secrets, file.Path)
		}
	}
	if len(secrets) == 0 {
		return judge.Verdict{}
	}
	reason := "the commit includes " + secrets[0] + ", a forbidden path"
	if len(secrets) > 1 {
		reason += fmt.Sprintf(", and %d more", len(secrets)-1)
	}
	return judge.Verdict{
		Rule: config.SecretPath, Reason: reason,
		Instead: "Unstage it with `git reset -- " + words.Quote(secrets[0]) + "`, and commit the other files by name.",
		Fix:     "guards: {allow_path: [" + strconv.Quote(secrets[0]) + "]}",
	}
}
