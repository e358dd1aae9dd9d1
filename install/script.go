package install

import (
	"cmp"
	_ "embed" // for the hook scripts
	"strings"

	"agentrelay/internal/trust"
	"agentrelay/internal/words"
)

// The hooks are shell scripts, not links to the shim, because git passes over a
// dangling link in silence. A script can refuse, and say why.
var (
	//go:embed hook/head.sh
	headScript string
	//go:embed hook/forward.sh
	forwardScript string
	//go:embed hook/guard.sh
	guardScript string
	//go:embed hook/pre-commit.sh
	preCommitScript string
	//go:embed hook/pre-push.sh
	prePushScript string
)

// Each of our scripts starts with scriptStart and ends with scriptEnd.
const (
	scriptStart = "#!/bin/sh\n# Written by AgentRelay, hook format "
	scriptEnd   = "# End of AgentRelay's hook.\n"
)

// scripts holds the texts of one repository's hooks.
type scripts struct {
	// guards holds the hooks that ask for a verdict, by name.
	guards map[string]string
	// forward only runs the owner's hook of the same name.
	forward string
}

func newScripts(r *trust.Record, s *survey) scripts {
	f := folderIn(r.CommonDir)
	known := r.CommonDir
	if s.Varies {
		known = ""
	}
	head := strings.NewReplacer(
		"@HOOKS@", words.Quote(cmp.Or(s.Paths[0], f.plainHooks())),
		"@KNOWN@", words.Quote(known),
		"@WATCHED@", words.Join(s.watched()),
		"@RELATIVE@", words.Quote(f.relativeHooks(r.Main)),
		"@PINNED@", words.Quote(f.hooks()),
	).Replace(headScript)
	guard := head + strings.Replace(guardScript, "@SHIM@", words.Quote(r.State.Shim()), 1)
	return scripts{
		guards:  map[string]string{"pre-commit": guard + preCommitScript + scriptEnd, "pre-push": guard + prePushScript + scriptEnd},
		forward: head + forwardScript + scriptEnd,
	}
}
