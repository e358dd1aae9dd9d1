package install

import (
	"cmp"
	_ "embed" // for the hook script
	"strings"

	"agentrelay/internal/trust"
	"agentrelay/internal/words"
)

//go:embed hook.sh
var scriptTemplate string

// script returns the shell script behind every hook of one repository. The hooks
// are not links to the shim, because git passes over a dangling link in silence.
func script(r *trust.Record, s *survey) string {
	f := folderIn(r.CommonDir)
	return strings.NewReplacer(
		"@SHIM@", words.Quote(r.State.Shim()),
		"@OPTIONAL@", words.Join(optionalHooks),
		"@HOOKS@", words.Quote(cmp.Or(s.Paths[0], f.plainHooks())),
		"@KNOWN@", words.Quote(s.holdsFor()),
		"@WATCHED@", words.Join(s.watched()),
		"@RELATIVE@", words.Quote(f.relativeHooks(r.Main)),
		"@PINNED@", words.Quote(f.pinnedHooks()),
	).Replace(scriptTemplate)
}

// Each of our hooks has hookMark on its second line, and ends with hookEnd.
const (
	hookMark = "# Written by AgentRelay, hook format "
	hookEnd  = "# End of AgentRelay's hook.\n"
	hookHead = hookMark + `2. Edits here are undone.
# Your own hooks run from here: leave them where they were.
# To remove it: ` + "`agentrelay uninstall`" + `, or delete the agentrelay folder in .git.
`
	readScript = `. "${0%/*}/../hook.sh"; exit 1` + "\n"
)

// plainHook is every hook but pre-push.
const plainHook = "#!/bin/sh\n" + hookHead + readScript + hookEnd

// pushHook returns pre-push, with an interpreter for its first line.
//
// lefthook finds our folder whatever we do, and renames a hook that is in its way
// to NAME.old. So this text is valid git config too, and our config includes that
// name: until the next repair, `git push` alone stops at the setting, and quotes it.
func pushHook(interpreter string) string {
	return "#!" + interpreter + "\n" + hookHead + `# This is a shell script and git config at once. Renamed to pre-push.old, it stops pushes.
[agentrelay]shell= 2>&-; ` + readScript +
		"[push] followTags = \"another installer replaced AgentRelay's pre-push hook; run `agentrelay install`, which keeps both\"\n" + hookEnd
}

// cutHook returns what was appended to one of our hooks, and whether text is one.
func cutHook(text string) (appended string, ok bool) {
	_, rest, _ := strings.Cut(text, "\n")
	_, appended, ok = strings.Cut(rest, hookEnd)
	return appended, ok && strings.HasPrefix(rest, hookMark)
}

// IsHook reports whether the file at path is one of our hooks, as we wrote it.
func IsHook(path string) bool {
	text, _, _ := readSmall(path)
	appended, ok := cutHook(text)
	return ok && appended == ""
}
