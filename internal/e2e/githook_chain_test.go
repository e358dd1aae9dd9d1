package e2e

import (
	"strings"
	"testing"

	"agentrelay/internal/config"
	"agentrelay/internal/rig"
)

const githookAllowPushes = "guards: {unsupervised_push: allow}\n"

// githookRecorder is a hook that logs how it was called, by way of a file beside it.
const githookRecorder = "#!/bin/sh\n. \"$(dirname \"$0\")/helper\"\n"

// githookWriteRecorders writes recording hooks into dir.
func githookWriteRecorders(m *rig.Machine, dir string) {
	m.Write(dir+"/helper", `{ echo "${0##*/} [$*] in ${PWD##*/} as $name"; cat; } >>"$HOME/calls"; test ! -e "$HOME/fail" || exit 7`+"\n")
	for _, name := range []string{"pre-commit", "commit-msg", "post-checkout", "post-rewrite", "pre-push"} {
		m.Write(dir+"/"+name, githookRecorder)
	}
}

// githookCalls fires the recording hooks, and returns their log.
func githookCalls(m *rig.Machine) string {
	m.T.Helper()
	m = m.With("name=inherited", "GIT_AUTHOR_DATE=2020-01-01T00:00Z", "GIT_COMMITTER_DATE=2020-01-01T00:00Z")
	m.Sh(`rm -f ~/calls; git commit -q --amend --allow-empty -m Same; rm -f ~/calls
		git commit -q --amend --allow-empty -m Same && git checkout -q HEAD &&
		git push -q --dry-run origin HEAD:refs/heads/a 'HEAD^{/Same|a b}:refs/heads/b' && git push -q --dry-run origin origin/main:main`).OK()
	return m.Read(m.Home + "/calls")
}

func TestOwnersHooksKeepRunning(t *testing.T) {
	t.Parallel()
	// Each layout writes the hooks, and returns the folder to work in.
	for name, layout := range map[string]func(*rig.Machine) string{
		"plain": func(m *rig.Machine) string { githookWriteRecorders(m, ".git/hooks"); return "." },
		"tracked": func(m *rig.Machine) string {
			githookWriteRecorders(m, ".githooks")
			m.Sh("git add .githooks && git commit -qm Hooks && git config core.hooksPath .githooks").OK()
			return "."
		},
		"global": func(m *rig.Machine) string {
			githookWriteRecorders(m, m.Home+"/hooks")
			m.Git("config", "--global", "core.hooksPath", "~/hooks")
			return "."
		},
		"linked worktree": func(m *rig.Machine) string {
			m.Sh("git worktree add -q ../linked && git config core.hooksPath own").OK()
			githookWriteRecorders(m, "../linked/own")
			return "../linked"
		},
		"worktree config": func(m *rig.Machine) string {
			m.Sh("git worktree add -q ../linked && git config extensions.worktreeConfig true && git -C ../linked config --worktree core.hooksPath ~/hooks").OK()
			githookWriteRecorders(m, m.Home+"/hooks")
			return "../linked"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.Installed(t, githookAllowPushes)
			m = m.In(layout(m))
			if name == "worktree config" {
				m.Relay("doctor").Exits(1)
				m.Relay("run", "--", "true").OK()
			}
			addedLater := githookCalls(m)
			m.Relay("uninstall").OK()
			want := githookCalls(m)
			before := installImage(t, m.Project)
			m.Relay("install", "--yes").OK()
			m.Relay("uninstall").OK()
			installUnchanged(t, m.Project, before)
			m.Relay("install", "--yes").OK()
			if got := githookCalls(m); got != want || addedLater != want || !strings.Contains(want, "pre-push [origin ") {
				t.Errorf("without AgentRelay:\n%s\nwith it:\n%s\nwith it first:\n%s", want, got, addedLater)
			}
			m.Relay("doctor").OK()
			githookRefuses(m)
			m.Sh("cat ~/calls").Prints(want)

			m.Write(m.Home+"/fail", "")
			m.Sh("git commit --allow-empty -m No").Fails()
			m.Sh(githookPush).Fails()
			m.Sh(`"$(git rev-parse --git-path hooks)/pre-push" origin url`).Exits(7)
			githookPushed(m, false)
		})
	}
}

func TestHooksThatNobodyHasStartNoProcess(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	m.With("GIT_TRACE=1").Sh("touch README.md && git status && git add -A && git tag v1 && git fetch origin main:copy").OK().Lacks("/hooks/")
	m.With("GIT_TRACE=1").Sh("git commit --allow-empty -m One && git commit --amend --allow-empty -m Two").OK().
		Says("/pre-commit").Lacks("/commit-msg", "/post-commit", "/post-rewrite")
	m.Sh("find .git -xtype l").OK().Prints("")
}

func TestNewHooksRunAtOnce(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	m.Sh("git checkout -qb side && touch new && git add new && git commit -qm New && git checkout -q main").OK()
	for _, c := range []struct{ hook, command string }{
		{"post-checkout", "git checkout -b other"},
		{"prepare-commit-msg", "git cherry-pick side"},
		{"post-commit", "git commit --no-verify --allow-empty -m Next"},
		{"commit-msg", "git commit --allow-empty -m Another"},
		{"post-rewrite", "git commit --no-verify --amend --allow-empty -m Amended"},
		{"pre-applypatch", "git revert --no-commit HEAD~2 && git diff --cached >../patch && git reset -q --hard && (git log -1 --format=email; cat ../patch) | git am"},
		{"pre-rebase", "git rebase -f main"},
		// These two wait for any other hook to fire.
		{"reference-transaction", "git checkout -q main && git tag v1"},
		{"post-index-change", "git checkout -q side && git add -A && git rm -q new"},
	} {
		m.Write(".git/hooks/"+c.hook, "#!/bin/sh\necho ran ${0##*/}\n")
		m.Sh(c.command).OK().Says("ran " + c.hook)
	}
}

// The shim interprets pre-push where it can, and must do as the shell does.
func TestPrePushWithAndWithoutAShell(t *testing.T) {
	t.Parallel()
	for dir, interpreter := range map[string]string{"project": "agentrelay-shim pre-push", "a project": "#!/bin/sh"} {
		m := rig.New(t)
		m.Sh("mv ../project ../before && mv ../before '../" + dir + "'").OK()
		m = m.In(m.Home + "/" + dir)
		m.Write(config.File, githookAllowPushes)
		m.Relay("install", "--yes").OK()
		m.Sh("head -1 .git/agentrelay/hooks/pre-push").Says(interpreter)
		githookRefuses(m)

		// More refs than a pipe holds, for a hook with no first line.
		m.Sh(`seq -f 'create refs/tags/t%g HEAD' 1000 | git update-ref --stdin && echo 'echo $1 $(wc -l) refs' >.git/hooks/pre-push && chmod +x .git/hooks/pre-push`).OK()
		m.Sh("git push --dry-run --tags -q origin").OK().Says("origin 1000 refs")
		m.Write(".git/hooks/pre-push", "#!/bin/sh\nexit 0\n")
		m.Sh("git push --dry-run --tags -q origin").OK()
		m.Write(".git/hooks/pre-push", "#!/bin/sh\nkill $$\n")
		m.Sh(githookPush).Fails()
		githookPushed(m, false)
	}
}

func TestALinkToTheOwnersHookDoesNotReplaceIt(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	m.Write(".git/hooks/commit-msg", "#!/bin/sh\necho still mine\n")
	m.Sh("ln -s ../../hooks/commit-msg .git/agentrelay/hooks/ && agentrelay install").OK()
	m.Sh("git commit --allow-empty -m Next; ls .git/hooks").Says("still mine").Lacks(".old")
}

func TestHooksWrittenIntoOurFolderAreKept(t *testing.T) {
	t.Parallel()
	const ours = `"$(git rev-parse --git-path hooks)"`
	m := rig.Installed(t, "")
	m.Write(".git/hooks/pre-commit", "#!/bin/sh\necho first\n")
	m.Write("check.sh", "#!/bin/sh\necho linked\n")
	m.Sh("echo 'echo appended' >>" + ours + "/pre-commit && ln -sf ../../../check.sh " + ours + "/commit-msg").OK()
	m.Relay("run", "--", "true").OK()
	m.Sh("git commit --allow-empty -m Next").OK().Says("first\nappended\nlinked\n")

	// A folder that other repositories share is never written.
	m.Write(m.Home+"/shared/pre-push", "#!/bin/sh\n")
	m.Git("config", "--global", "core.hooksPath", "~/shared")
	before := installImage(t, m.Home+"/shared")
	m.Sh(`printf '#!/bin/sh\necho newcomer\n' >` + ours + "/pre-push").OK()
	m.Relay("run", "--", "true").OK()
	githookRefuses(m)
	m.Terminal(strings.Fields(githookPush)...).Expect("[y/N]").Type("y\n").Wait().OK().Says("newcomer")
	m.Relay("uninstall").OK()
	installUnchanged(t, m.Home+"/shared", before)
	m.Sh(".git/hooks/pre-push").Prints("newcomer\n")
}

func TestHooksNeverChainToThemselves(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, githookAllowPushes)
	m.Write(".git/hooks/commit-msg", "#!/bin/sh\necho own hook\n")
	m.Sh(`git config core.hooksPath "$(git config core.hooksPath)" && ln -s ../agentrelay/hooks/pre-push .git/hooks/`).OK()
	m.Relay("install").OK()
	m.Sh("timeout -s KILL 20 git commit --allow-empty -m Next").OK().Says("own hook")
	m.Sh("timeout -s KILL 20 " + githookPush).OK()
}

func TestHooksAreRepairedDuringARun(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	wait := m.Start(m.Command("agentrelay", "run", "--", "/bin/sh", "-c", "touch started; until test -e stop; do git --version; sleep 0.2; done"))
	rig.Eventually(t, "the run starts", func() bool { return m.Exists("started") })
	m.Write(".git/agentrelay/hooks/pre-push", "#!/bin/sh\n")
	rig.Eventually(t, "the repair is in the journal", func() bool { return strings.Contains(m.Relay("log").Stdout, "add the pre-push hook") })
	githookRefuses(m)
	m.Write("stop", "")
	wait()
}

func TestHookManagers(t *testing.T) {
	t.Parallel()
	for _, manager := range []struct{ name, install string }{
		{"husky", `husky && for hook in pre-commit commit-msg pre-push; do echo "echo ran-$hook" >.husky/$hook; done`},
		{"lefthook", `for hook in pre-commit commit-msg pre-push; do echo "$hook: {jobs: [{run: echo ran-$hook}]}"; done >lefthook.yml && lefthook install --force`},
	} {
		for _, order := range []string{"before", "after"} {
			t.Run(manager.name+" "+order, func(t *testing.T) {
				t.Parallel()
				m := rig.New(t).OnPath(rig.NodeTool(t, manager.name), rig.Need(t, "node"))
				if order == "before" {
					m.Sh(manager.install).OK()
				}
				m.Relay("install").OK()
				m.Sh(manager.install).OK()
				if manager.name == "lefthook" {
					m.Relay("doctor").Exits(1).Says("pre-push")
					m.Relay("run", "--", "true").OK()
				}
				m.Relay("doctor").OK()
				githookRefuses(m)
				m.Sh("git add -A && git commit -m Next").OK().Says("ran-pre-commit", "ran-commit-msg")
				m.Terminal("agentrelay", "allow", "push").Wait().OK()
				m.Sh(githookPush).OK().Says("ran-pre-push")
				githookPushed(m, true)
				githookRefuses(m)

				m.Relay("uninstall").OK()
				m.Sh("git status --porcelain").Prints("")
				m.Sh("echo more >>README.md && git commit -am More && "+githookPush).OK().Says("ran-pre-commit", "ran-commit-msg", "ran-pre-push")
			})
		}
	}
}

func TestLefthookOpensNoGap(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, githookAllowPushes).OnPath(rig.NodeTool(t, "lefthook"), rig.Need(t, "node"))
	jobs := func(word string) string {
		return `for hook in pre-commit pre-push; do echo "$hook: {jobs: [{run: echo ` + word + `-$hook}]}"; done >lefthook.yml`
	}
	m.Sh(jobs("ran") + " && git add -A && git commit -qm Lefthook && git worktree add -q ../linked && lefthook install && lefthook install -f").OK()
	for _, m := range []*rig.Machine{m, m.In("../linked")} {
		m.Sh(githookPush).Fails().Says("agentrelay install")
	}
	githookPushed(m, false)

	// Any hook repairs ours.
	m.Sh("echo more >>README.md && git commit -am More").OK().Says("ran-pre-commit")
	githookRefuses(m)
	// lefthook installs itself again when its config has changed.
	m.Sh(jobs("new") + " && touch -d tomorrow lefthook.yml && " + githookPush).OK().Says("new-pre-push")
	githookPushed(m, true)
	githookRefuses(m)

	// A hook that it moves aside need not be ours.
	m.Write(".git/agentrelay/hooks/pre-push", "#!/bin/sh\necho $theirs\n")
	m.Sh("lefthook install -f; agentrelay install").OK()
	githookRefuses(m)
}

func TestPreCommitFrameworkKeepsRunning(t *testing.T) {
	t.Parallel()
	m := rig.New(t).OnPath(rig.Need(t, "pre-commit"))
	m.Write(".pre-commit-config.yaml", "repos: [{repo: local, hooks: [{id: x, name: ran-framework, entry: 'true', language: system, always_run: true}]}]\n")
	m.Sh("git add -A && pre-commit install && agentrelay install").OK()
	m.Sh("git commit -m Next").OK().Says("ran-framework")
	// Its installer refuses any core.hooksPath that it can see.
	m.Sh("GIT_CONFIG=/dev/null pre-commit install -t pre-push").OK()
	githookRefuses(m)
	m.Terminal(strings.Fields(githookPush)...).Expect("[y/N]").Type("y\n").Wait().OK().Says("ran-framework")
}

func TestGitLFSStillUploads(t *testing.T) {
	t.Parallel()
	rig.Need(t, "git-lfs")
	for name, steps := range map[string]string{
		"before":       "git lfs install && agentrelay install",
		"after":        "agentrelay install && git lfs install && test -x .git/hooks/pre-push",
		"by force":     "agentrelay install && git lfs install --force",
		"by itself":    "agentrelay install && git lfs install --skip-repo",
		"no folder":    "rm -r .git/hooks && agentrelay install && git lfs install",
		"other folder": "agentrelay install && git lfs install && git config core.hooksPath .githooks",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			m.Sh(steps + " && git lfs track '*.bin' && echo large >a.bin && git add -A && git commit -qm Large").OK()
			const uploaded = "find ../remote.git -path '*/lfs/objects/*' -type f -exec cat {} +"
			githookRefuses(m)
			m.Sh(uploaded).Prints("")
			m.Terminal(strings.Fields(githookPush)...).Expect("[y/N]").Type("y\n").Wait().OK()
			m.Sh(uploaded).Prints("large\n")
		})
	}
}
