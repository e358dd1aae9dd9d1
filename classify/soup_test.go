package classify_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"agentrelay/classify/action"
)

// TestMisusedCommandsDoNotPanic gives builtins and wrappers arguments at random,
// which reaches their edge cases sooner than fuzzing bytes does.
func TestMisusedCommandsDoNotPanic(t *testing.T) {
	t.Parallel()
	commands := strings.Fields(`test [ break exit return eval . trap exec command builtin repeat cd pushd popd echo print printf read
		mapfile getopts set shopt shift unset let alias hash type declare \declare export local bash zsh fish env timeout chrt setarch
		strace flock script at sudo su sg chroot tmux screen xterm xargs parallel find fd f`)
	arguments := strings.Fields(`'' - -- -a -A -c -d -e -f -i -I -L -n -o -p -S -t -u -v -x -X -D +x +1 -1 0 2 99 x x= = x=1 x+=1 a[1] a[-9]=1 'a[' a[x]=
		$x "$@" $(u) "$(u)" ${a[@]} ${#a[@]} ${!x} ${!a[@]} ${x:-$@} ${@:2} ${@:-} ${#@} ${a[@]:1:-5} ${x:9} ${x/} ${x//$x} ${x^} ${x@P} ${a[9]:=} $((x/0))
		{} \; + \( \) ! ] , -exec -execdir -name -delete -prune -fprintf -maxdepth ::: :::: new send stuff --command --rcfile * */ ~- ~+ {1..2} <(u) >x <&x <<<$x`)
	random, dir := rand.New(rand.NewPCG(1, 0)), t.TempDir()
	for range 10_000 {
		text := `f() { local -n x=$1; shift; "$@"; }; a=(1 '')`
		for range 3 {
			text += "; " + commands[random.IntN(len(commands))]
			for range random.IntN(5) {
				text += " " + arguments[random.IntN(len(arguments))]
			}
		}
		for _, a := range classifyIn(dir, text) {
			if a.Kind == action.Unreadable && strings.HasPrefix(a.Detail, "internal error") {
				t.Errorf("%s\n%s", text, a.Detail)
			}
		}
	}
}
