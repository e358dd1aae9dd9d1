package classify_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"agentrelay/classify/action"
)

var (
	scripts = flag.Int("scripts", 250, "how many scripts the differential test generates")
	seed    = flag.Uint64("seed", 1, "the seed of the first of them")
)

// grammar generates shell text. ‹name› is a choice from that rule, and ‹'name›
// the same in single quotes. Each rule starts with a choice that ends soon. The
// text is harmless by construction: it names no program but the stand-ins and
// wrappers, writes only to outN, with a new N each time, and has no unbounded loop.
var grammar = map[string][]string{
	"script": {"‹list›\n‹list›\n‹list›"},
	"list":   {"‹simple›", "‹command›; ‹command›", "‹command› && ‹command›", "‹command› || ‹command›", "‹setting›; ‹list›", "‹command›\n‹list›"},
	"command": {
		"‹simple›", "‹simple›", "‹simple›", "‹setting›", "‹setting›", "{ ‹list›; }", "( ‹list› )", "{ ! ‹simple›; }", "‹simple› | ‹simple›",
		"if ‹test›; then ‹list›; fi", "if ‹test›; then ‹list›; elif ‹test›; then ‹list›; else ‹list›; fi",
		"for ‹var› in ‹word› ‹word›; do ‹list›; done", "for ‹var› in ‹word› ‹word›; do ‹test› && ‹jump›; ‹list›; done",
		"for n in 1 2; do ‹setting›; ‹simple›; done", "until ok; do ‹list›; break; done", "while ‹test›; do ‹list›; break; done",
		"echo ‹word› | while read -r ‹var› ‹var›; do ‹list›; done",
		"case ‹word› in a*) ‹list›;; *b|'') ‹list›;& ?) ‹list›;; esac",
		"{ f() { local ‹var›=‹word›; ‹simple›; ‹test› && return; ‹setting›; }; f ‹word› ‹word›; }",
		"eval ‹'list›", "bash -c ‹'list› name ‹word›", "echo ‹'list› | bash", "bash <<< ‹'list›", "source <(echo ‹'list›)",
		"{ echo ‹'list› > outN; bash outN; }", "{ echo ‹'setting› > outN; . ./outN; }", "( trap ‹'simple› EXIT; ‹list› )",
		"echo ‹word› | xargs ‹program› x", "echo a b | xargs -I{} ‹program› {}‹word›", "find . -name 'e.*' -exec ‹program› {} ‹word› \\;",
		"{ cat <<E\n$(‹simple›) $x\nE\n}", ": ${‹var›:=$(‹simple›)}", "cat <(‹simple›)", "{ ‹simple› & wait; }", "( ‹test› || exit; ‹list› )",
	},
	"simple": {
		"‹program› ‹word›", "‹program› ‹word› ‹word›", "‹wrapper› ‹program› ‹word›", "‹var›=‹word› ‹program› ‹word›", "$c ‹word›",
		`"${c:-ok}" ‹word›`, "‹program› ‹word› >/dev/null 2>&1", "$(echo ‹program›) ‹word›",
	},
	"setting": {
		"‹var›=‹word›", "‹var›+=‹word›", "export ‹var›=‹word›", "unset ‹var›", "c=‹program›", "arr=(‹word› ‹word›)", "arr+=(‹word›)",
		"set -- ‹word› ‹word›", "shift", "cd sub", "cd ..//work", "cd missing", "read -r ‹var› <<< ‹word›", "i=$((i + 1))", "printf -v ‹var› %s ‹word›",
	},
	"test":    {"ok", "ko", "true", "false", `[ -n "$‹var›" ]`, `[ "$‹var›" = a ]`, "[[ $‹var› == *b ]]", "[ -f a.txt ]", "[ $# -gt 1 ]", "((i))"},
	"jump":    {"break", "continue"},
	"wrapper": {"env", "command", "nice -n 1", "env A=1", "env -u x"},
	"program": {"ok", "ko", "p", `\p`, "'ok'", `k""o`},
	"var":     {"x", "y"},
	"word": {
		"a", "b", "'a b'", `""`, "$‹var›", `"$‹var›"`, "$‹var›", `"$‹var›"`, "${‹var›:-‹word›}", `"${‹var›:+set}"`, "${‹var›%b}", "${‹var›/a/c}", "${#‹var›}",
		`"$@"`, "$1", "$#", `"${arr[@]}"`, "${arr[1]}", "{a,b}c", "*.txt", "~", "$PWD", "$GIVEN", "$((i * 2))", `$'a\tb'`,
		"$(say a b)", `"$(say b)"`, "$(echo ‹word›)", "`echo b`", `"$(‹test› && echo a)"`, "‹word›‹word›",
	},
}

var rule = regexp.MustCompile(`‹'?\w+›`)

func generate(random *rand.Rand, name string, depth int) string {
	choices := grammar[name]
	choice := choices[random.IntN(len(choices))]
	if depth > 6 && (name == "list" || name == "command") || depth > 10 {
		choice = choices[0]
	}
	choice = strings.ReplaceAll(choice, "outN", "out"+strconv.Itoa(random.Int()))
	return rule.ReplaceAllStringFunc(choice, func(reference string) string {
		name, quoted := strings.CutPrefix(strings.Trim(reference, "‹›"), "'")
		text := generate(random, name, depth+1)
		if quoted {
			return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		}
		return text
	})
}

// TestDifferential runs generated text in real bash, and looks for a command
// that was neither reported nor marked as unknown.
func TestDifferential(t *testing.T) {
	b := newBench(t)
	total, exact := 0, 0
	for n := *seed; n < *seed+uint64(*scripts); n++ {
		text := "c=p\n" + generate(rand.New(rand.NewPCG(n, 0)), "script", 0)
		actions, ran := b.compare("bash", text)
		if i := slices.IndexFunc(actions, isKind(action.Unreadable)); i >= 0 {
			t.Errorf("seed %d: %s\n%s", n, actions[i].Detail, text)
		}
		reported := started(actions)
		for _, line := range ran {
			if total++; slices.Contains(reported, line) {
				exact++
			} else if !slices.ContainsFunc(reported, func(r string) bool { return covers(r, line) }) {
				t.Errorf("seed %d: bash ran %q, which is not among %q\n%s", n, line, slices.Compact(reported), text)
				break
			}
		}
	}
	// Calling everything unknown would pass the test above.
	if t.Logf("%d commands ran, and %d were reported word for word", total, exact); exact < total*3/4 || total < *scripts {
		t.Error("too few commands were reported word for word")
	}
}

func isKind(kind action.Kind) func(action.Action) bool {
	return func(a action.Action) bool { return a.Kind == kind }
}
