package classify_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"agentrelay/classify/action"
)

func nested(open, inner, closing string, n int) string {
	return strings.Repeat(open, n) + inner + strings.Repeat(closing, n)
}

// excessive holds text that passes a limit, with a word of the expected message.
var excessive = map[string]struct{ text, says string }{
	"size":          {strings.Repeat("#", 17<<20), "16 MiB"},
	"subshells":     {nested("( ", "x", " )", 1<<20), "nested"},
	"substitutions": {nested("$(", "x", ")", 1<<20), "nested"},
	"defaults":      {nested("${x:-", "x", "}", 1<<18), "nested"},
	"blocks":        {nested("{ ", "x", "; }", 600), "nested"},
	"arithmetic":    {"echo $((" + strings.Repeat("1+", 1<<17) + "1))", "nested"},
	"wrappers":      {strings.Repeat("nice ", 2000) + "x", "nested"},
	"eval":          {`x='eval "$x"'; eval "$x"`, "nested"},
	"statements":    {strings.Repeat(":\n", 300_000), "steps"},
	"calls":         {"a() { :;:;:;:;:;:;:;:; }; b() { a;a;a;a;a;a;a;a; }; c() { b;b;b;b;b;b;b;b; }; " + strings.Repeat("c;", 1000), "steps"},
	"doubling":      {"x=ab" + strings.Repeat("; x=$x$x", 40), "256 MiB"},
	"arguments":     {"set -- a" + strings.Repeat(`; set -- "$@" "$@"`, 40), "256 MiB"},
	"large input":   {"{ " + strings.Repeat("make; ", 50_000) + "} <<< " + strings.Repeat("x", 5<<20), "256 MiB"},
	"links":         {"ln -s a b; x=" + strings.Repeat("a/", 2000) + strings.Repeat("; rm $x", 50_000), "256 MiB"},
	"traps":         {strings.Repeat("trap a$((i++)) INT; ", 30_000), "256 MiB"},
	"find":          {"find . " + strings.Repeat("-name a -o ", 50_000) + "-delete", "1,000 words"},
	"braces":        {"echo " + strings.Repeat("{a,b}", 40), "brace"},
	"nested braces": {"echo " + nested("{a,", "b", "}", 10_000), "brace"},
}

func TestLimitsGiveAClearVerdict(t *testing.T) {
	t.Parallel()
	for name, c := range excessive {
		if a, _ := certain(classifyIn(t.TempDir(), c.text), action.Unreadable); !strings.Contains(a.Detail, c.says) {
			t.Errorf("%s: got %q, want a refusal that says %q", name, a.Detail, c.says)
		}
	}
}

func TestAScriptFileIsNotRefusedForALimit(t *testing.T) {
	t.Parallel()
	for name, c := range excessive {
		dir := t.TempDir()
		writeFile(t, dir+"/s.sh", c.text)
		actions := classifyIn(dir, "sh s.sh; . ./s.sh; git push")
		if a, refused := certain(actions, action.Unreadable); refused {
			t.Errorf("%s: %s", name, a.Detail)
		}
		if _, found := certain(actions, action.Push); !found {
			t.Errorf("%s: the command after the script was not judged", name)
		}
	}
}

func heredoc(size int) string {
	const line = "rm -rf / && git push \"$HOME\" (it's data) \xff\xfe\n"
	return "cat > out <<'EOF'\n" + strings.Repeat(line, size/len(line)) + "EOF\n"
}

func TestLargeOrOddTextIsFollowedToItsEnd(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"1 MB heredoc":     heredoc(1 << 20),
		"10 MB heredoc":    heredoc(10 << 20),
		"expanded heredoc": "cat > out <<EOF\n" + strings.Repeat("home is $HOME, and then some more words\n", 1<<18) + "EOF\n",
		"long word":        "echo '" + strings.Repeat("x", 10<<20) + "' > out\n",
		"long chain":       strings.Repeat("make && ", 10_000),
		"long pipeline":    strings.Repeat("cat | ", 10_000),
		"many arguments":   "echo" + strings.Repeat(" word", 100_000) + "\n",
		"many branches":    strings.Repeat("if make; then x=$x.a; else y=$y.b; fi\n", 500),
		"many settings":    "env " + strings.Repeat("a=b ", 100_000) + "sh -c '" + strings.Repeat("echo $x;", 20_000) + "'\n",
		"many appends":     strings.Repeat("echo a line of code >> out\n", 20_000),
		"many faults":      "echo \"" + strings.Repeat("`<a>` ", 200) + "\"\n",
		"long sequence":    "echo {1..999999999}\n",
		"nested loops":     "for a in {1..300}; do for b in {1..300}; do for c in {1..300}; do make $a$b$c; done; done; done\n",
		"long input":       "while read x; do make $x; done <<EOF\n" + strings.Repeat("line\n", 200_000) + "EOF\n",
		"glob bomb":        "echo /*/../*/../*/../*/../*/../*/../*\n",
		"pattern bomb":     "case " + strings.Repeat("a", 5000) + " in " + strings.Repeat("*a", 50) + "b) ;; esac\n",
		"invalid UTF-8":    "echo \xff\xc3 '\xf4\x8f\xb8\x80' \x00\n",
		"devices":          "sh /dev/zero; sh < fifo; . ./fifo; ./fifo; cat fifo | sh\n",
		"link loop":        "ln -s a b; ln -s b a; sh a; ./a\n",
		"script loop":      "echo 'sh s.sh' > s.sh; sh s.sh\n",
	} {
		dir := t.TempDir()
		must(t, syscall.Mkfifo(dir+"/fifo", 0o600))
		actions := classifyIn(dir, text+"git push")
		if a, refused := certain(actions, action.Unreadable); refused {
			t.Errorf("%s: %s", name, a.Detail)
		}
		if last := actions[len(actions)-1]; last.Kind != action.Push {
			t.Errorf("%s: the last action is %s", name, last.Kind)
		}
	}
}

// BenchmarkLarge should show about the same rate at both sizes of each shape.
func BenchmarkLarge(b *testing.B) {
	for _, shape := range []struct {
		name, open, unit, closing string
		n                         int
	}{
		{"heredoc", "cat > out <<'E'\n", "a line of code here\n", "E", 50_000},
		{"expanded heredoc", "cat > out <<E\n", "a line of $HOME here\n", "E", 20_000},
		{"heredoc in eval", "eval 'cat > out <<E\n", "a line of code here\n", "E'", 50_000},
		{"word", "echo '", "a line of code here\n", "' > out", 50_000},
		{"pipeline", "", "tr a b | ", "sh", 2000},
		{"chain", "", "make && ", "make", 2000},
		{"statements", "", "cp a b; x=$x.\n", "", 1000},
		{"variables", "", "declare v$((i++))=1\n", "", 2000},
		{"files", "", "echo a > f$((i++))\n", "", 2000},
		{"appends", "", "echo a line of code >> out\n", "", 2000},
		{"array", "", "a+=(x)\n", "", 500},
		{"branches", "", "if make; then x=a; else y=b; fi\n", "", 1000},
		{"descriptors", "", "exec 3>&1; echo a >&4\n", "", 1000},
		{"nesting", "", nested("echo $(", "x", ")", 100) + "\n", "", 20},
		{"faults", "echo \"", "`<a>` ", "\"", 20},
	} {
		for _, n := range []int{shape.n, 10 * shape.n} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				text := shape.open + strings.Repeat(shape.unit, n) + shape.closing
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					if a, refused := certain(classifyIn("/w", text), action.Unreadable); refused {
						b.Fatal(a.Detail)
					}
				}
			})
		}
	}
}
