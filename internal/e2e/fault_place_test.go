package e2e

import (
	"strings"
	"testing"
	"unicode/utf8"

	"agentrelay/internal/rig"
	"agentrelay/internal/words"
)

func TestFaultTheWorkspaceIsMoved(t *testing.T) {
	t.Parallel()
	m := faultProject(t)
	old := m.State()
	m.Write("mine", "OWNER\n")
	faultWorks(m, "first")
	m.Relay("run", "--worktree", "--name", "aside", "--", "sh", "-c", "echo agent >aside").OK()
	m.Shimmed().Exec("sh", "-c", "rm mine").OK()
	m.Relay("begin", "Under way").OK()
	m.Write("second", "agent\n")

	m.Sh("cp -a . ../copy").OK()
	m.In("../copy").Relay("install", "--yes").OK().Lacks("history")
	m.Sh("mv ~/project ~/moved").OK()
	m = m.In(m.Home + "/moved")
	m.Relay("log").Exits(2).Says("moved here from "+m.Project, "agentrelay install")
	m.Relay("install", "--yes").OK().Says("brought the history along")
	gateWant(t, "something is left behind", m.Exists(string(old)) || m.Exists(m.Project), false)

	m.Relay("log").OK().Says("rm mine")
	m.Relay("done").OK()
	gateWant(t, "the open unit's checkpoint", unitFiles(m), "second")
	m.Relay("restore", "mine").OK()
	gateWant(t, "the owner's file", m.Read("mine"), "OWNER\n")
	m.Relay("undo", "--yes").OK()
	m.Relay("accept", "--yes").OK()
	m.Sh("git ls-files").Says("first", "aside").Lacks("second")
	m.Relay("doctor").OK()
	faultGuards(m.Shimmed())
}

func TestFaultOddPaths(t *testing.T) {
	t.Parallel()
	for name, odd := range map[string]string{
		"long":        strings.Repeat(strings.Repeat("long", 50)+"/", 6) + "end",
		"punctuation": `a b  'c' "d" $(e) ` + "`f`" + ` \g *[h]{i,j}?;#%s!&,= é日本`,
		"newline":     "a\nb\tc",
		"not UTF-8":   "caf\xe9\xff",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			home := m.Home + "/" + odd
			project := home + "/" + odd
			m.Write(".agentrelay/config.yaml", gateConfig("git status && test -e new"))
			m.Exec("sh", "-c", `git add -A && git commit -qm Config && mkdir -p "$(dirname "$1")" && cp ~/.gitconfig "$0" && mv ~/project "$1"`, home, project).OK()
			m = m.In(project).With("HOME=" + home)
			t.Cleanup(func() { m.Relay("stop") })

			m.Relay("install", "--yes").OK()
			m.Relay("doctor").OK()
			m.Sh(`eval "$(agentrelay env)" && git status && git push origin main`).Exits(126).Says("On branch", "(git-push)")
			m.Sh("git push origin main").Fails().Says("git-push")
			m.Write("mine", "OWNER\n")
			m.Relay("run", "--", "bash", "-lc", "git status && echo agent >new && agentrelay done").OK()
			gateWant(t, "the checkpoint", unitFiles(m), "new")
			m.In("/").Relay("-C", project, "undo", "--yes").OK()
			m.Sh("ls").Prints("README.md\nmine\n")
			m.Relay("run", "--worktree", "--", "sh", "-c", "echo agent >new").OK()
			m.Relay("accept", "--yes").OK()
			m.Sh("git show HEAD:new").Prints("agent\n")
			m.Relay("report").Says("new")
			m.Relay("uninstall").OK()
			m.Sh("git push -q origin main").OK()
		})
	}
}

func TestFaultTwoAgentsInTwoWorktrees(t *testing.T) {
	t.Parallel()
	m := faultProject(t)
	m.Git("worktree", "add", "-q", "../other")
	trees := map[string]*rig.Machine{"here": m, "there": m.In("../other")}
	agents := map[string]*faultRun{}
	for name, tree := range trees {
		tree.Write("mine", "OWNER\n")
		agents[name] = newFaultRun(tree)
	}
	for name, agent := range agents {
		trees[name].Relay("run", "--", "touch", "second").Exits(1).Says("another run", "--worktree")
		agent.guards()
		agent.do("echo agent >"+name, "0")
	}
	agents["there"].do("rm "+words.Join([]string{m.Path("here")}), "126")
	for _, agent := range agents {
		agent.term.Type("exit 0\n")
	}
	for name, agent := range agents {
		agent.term.Wait().OK()
		gateWant(t, "the checkpoint", unitFiles(trees[name]), name)
		trees[name].Sh("git status --porcelain").Prints("?? mine\n")
	}
}

func TestFaultBytesThatAreNotUTF8(t *testing.T) {
	t.Parallel()
	const name, twin = "caf\xe9", "caf\xe8"
	m := faultProject(t)
	shimmed := m.Shimmed()
	m.Write(twin, "OWNER\n")

	// Every entrance.
	shimmed.Exec("sh", "-c", `printf %s "$0" `+name, twin).OK().Prints(twin + name)
	shimmed.Exec("git", "push", "origin", name).Exits(126).Says("git-push")
	m.Sh("git push origin HEAD:refs/heads/" + name).Fails().Says("git-push")
	m.Relay("run", "--", "/usr/bin/git", "push", "origin", name).Exits(126)
	m.Relay("check", "--", "git clean -f "+twin).Exits(1).Says("git-discard")
	m.Relay("check", "--", "git clean -f "+name).OK()
	newHandHook(m).call("Bash", `{"command":"git push origin `+name+`"}`).OK().Says(agentDenies)

	// The file list that the owner confirms goes to the daemon and back.
	m.Terminal("agentrelay", "run", "--name", name, "--", "sh", "-c", "echo agent >"+name).Expect("[y/N]").Type("y\n").Wait().OK()
	m.Sh("git show --format= --name-only -z").Prints(name + "\x00")
	m.Relay("undo", "--yes").OK()
	gateWant(t, "the agent's file is there", m.Exists(name), false)

	m.Write(name+"/"+name, "kept\n")
	shimmed.In(name).Exec("sh", "-c", "rm "+name+" ../"+twin).OK()
	m.In(name).Relay("restore", name).OK()
	m.Sh("cat */caf*; ls").Prints("kept\nREADME.md\n" + name + "\n")
	for _, command := range [][]string{{"log", "--json"}, {"snapshots", "--json"}, {"report", "--format", "json"}} {
		if result := m.Relay(command...); result.Stdout == "" || !utf8.ValidString(result.Stdout) {
			t.Errorf("%s printed %q", command, result.Stdout+result.Stderr)
		}
	}
}

// pyenv and its kin do this in each login shell.
func TestFaultAProfileRehashes(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	m.Write(m.Home+"/.pyenv/shims/python", "")
	m.Write(m.Home+"/.pyenv/bin/rehash", `#!/usr/bin/env bash
set -eC
shims=$HOME/.pyenv/shims
mkdir -p "$shims"
trap 'rm -f "$shims/.pyenv-shim"' EXIT
cat >"$shims/.pyenv-shim" <<<text
chmod +x "$shims/.pyenv-shim"
`)
	m.Write(m.Home+"/.profile", "~/.pyenv/bin/rehash && echo rehashed\n")
	m.Relay("run", "--isolation", "off", "--", "bash", "-lc", "ls -A ~/.pyenv/shims").OK().Prints("rehashed\npython\n").Lacks("refused")
	m.Relay("check", "--", "echo x >~/.pyenv/shims/python").Exits(1).Says("outside-write")
}
