package classify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agentrelay/classify"
	"agentrelay/classify/action"
	"agentrelay/internal/words"
)

// snapshot is an agent's saved shell, with the owner's aliases and functions.
const snapshot = `unalias -a 2>/dev/null || true
shopt -s expand_aliases
alias gp='git push'
find() { if [[ -x $AGENT_BIN ]]; then ( exec -a bfs "$AGENT_BIN" "$@" ); else bfs-of-ours "$@"; fi; }
cd() { if hook; then builtin cd "$@"; fi; }
cleanup() { [ "$(uname)" = Darwin ] && sudo purge; }
declare -x EDITOR="vi"
`

// agentWrappers have the shapes that agents put around the model's command.
var agentWrappers = map[string]func(command string) string{
	"snapshot and eval": func(command string) string {
		return `source ./snapshot.sh 2>/dev/null || true && \builtin shopt -u extglob 2>/dev/null || true && ` +
			`{ 'eval' 'case ":${LIBS:-/}:" in *[:\;[:cntrl:]][!/]*) rest=$LIBS:; while :; do case $rest in "") break;; esac; rest=${rest#*:}; done;; esac' || :; } && ` +
			"eval " + words.Quote(command) + " < /dev/null && pwd -P >| /tmp/agent-cwd"
	},
	"saved variables and exec": func(command string) string {
		var save, restore strings.Builder
		for i := range 80 {
			fmt.Fprintf(&save, "SET_%[1]d=\"${VAR_%[1]d+x}\"\nOLD_%[1]d=\"${VAR_%[1]d-}\"\n", i)
			fmt.Fprintf(&restore, "if [ -n \"$SET_%[1]d\" ]; then export VAR_%[1]d=\"$OLD_%[1]d\"; else builtin unset VAR_%[1]d 2>/dev/null || command unset VAR_%[1]d; fi\n", i)
		}
		return save.String() + "if . ./snapshot.sh >/dev/null 2>&1; then :; fi\n" + restore.String() + "exec '/bin/bash' -c " + words.Quote(command)
	},
	"trap in a subshell": func(command string) string {
		return "shopt -u promptvars nullglob; pids=/tmp/agent/pids\n(\n trap 'jobs -p > \"$pids\"' EXIT\n" + command + "\n)\ncode=$?\nexit $code"
	},
}

func TestAgentsWrappersShowTheCommandAndNothingElse(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir+"/snapshot.sh", snapshot)
	for name, wrap := range agentWrappers {
		var got []string
		for _, a := range classify.Classify(classify.Request{
			Argv: []string{"/bin/bash", "-c", wrap(`rm "$VAR_7"; cd ~/old && find . -name x | xargs rm`)},
			Dir:  dir, Env: []string{"HOME=/home/dev", "VAR_7=/kept"},
		}) {
			ordinary := a.Kind == action.Exec || a.Kind == action.Opaque || a.Kind == action.Read || strings.HasPrefix(a.Path, "/tmp/agent")
			if text := string(a.Kind) + " " + a.Path; !ordinary && !slices.Contains(got, text) {
				got = append(got, text)
			}
		}
		if want := []string{"delete /kept", "delete /home/dev/old/./x"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if _, found := certain(classifyIn(dir, agentWrappers["snapshot and eval"]("gp origin")), action.Push); !found {
		t.Error("the snapshot's alias was not followed")
	}
}
