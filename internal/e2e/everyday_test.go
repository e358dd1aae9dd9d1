package e2e

import (
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

func TestOwnersGitDuringARunStands(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ owner, agent, status string }{
		"staged":       {owner: "git add mine", status: "M  mine\n"},
		"stashed":      {owner: "git stash -q"},
		"agent staged": {owner: "true", agent: "/usr/bin/git add -A;", status: " M mine\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := gateProject(t, gateConfig("true"))
			m.Sh("echo one > mine; git add mine; git commit -qm Mine; echo two >> mine; echo '*.flag' >> .git/info/exclude").OK()
			wait := m.Start(m.Command("agentrelay", "run", "--", "sh", "-c",
				"git status -s;"+c.agent+"touch up.flag; until test -e go.flag; do sleep 0.05; done; echo agent > new"))
			rig.Eventually(t, "the agent is up", func() bool { return m.Exists("up.flag") })
			m.Sh(c.owner + " && touch go.flag").OK()
			wait().OK().Says("holds new").Lacks("left out")
			m.Sh("git status --short").Prints(c.status)
			m.Sh("git show --format= --name-only").Prints("new\n")
		})
	}
}

func TestFailedGateSaysEachThingOnce(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("test ! -e broken || { cat broken; false; }"))
	for _, command := range []string{`agentrelay run -- sh -c "echo error: the cause > broken"`, "agentrelay done"} {
		said := m.Sh(command + " 2>&1").Says("`agentrelay done`").Stdout
		if strings.Count(said, "error: the cause") != 1 {
			t.Errorf("%s must show the cause once:\n%s", command, said)
		}
	}
	m.Sh("agentrelay done 2>/dev/null").Exits(1).Says("error: the cause")
}

func TestRefusedUndoNamesAWayOutThatWorks(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("test ! -e bad"))
	m.Relay("run", "--", "sh", "-c", "echo good > 'a b'").OK()
	m.Relay("run", "--", "sh", "-c", "echo bad > 'a b'; touch bad").OK()
	refusal := m.Relay("undo", "--yes").Exits(1).Says("the last unit was not done").Stderr
	m.Sh(strings.Split(refusal, "`")[1]).OK()
	m.Relay("undo", "--yes").OK()
	m.Sh("ls").Prints("README.md\nbad\n")
}

func TestLogLeavesOutRoutine(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("test validator"))
	m.Relay("doctor")
	m.Relay("run", "--name", "Tidy up", "--", "touch", "new").OK()
	m.Relay("log").OK().Says("Tidy up  (unit ").Lacks("--help", "test validator")
	m.Relay("log", "--all").OK().Says("git --help", "test validator")
}

func TestUsageErrorNamesTheCommandsHelp(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Relay("allow", "push", "--frob").Exits(2).Says("`agentrelay allow push --help`")
	m.Relay("frob").Exits(2).Says("`agentrelay --help`")
}

func TestHooksAddedLaterRunInAMerge(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	m.Sh("git checkout -qb side && git commit -q --allow-empty -m Side && git checkout -q main").OK()
	m.Write(".git/hooks/commit-msg", "#!/bin/sh\necho vetoed; exit 1\n")
	m.Write(".git/hooks/post-merge", "#!/bin/sh\necho merged\n")
	m.Sh("git merge --no-ff --no-edit side").Fails().Says("vetoed")
	m.Sh("git merge --abort && git merge side").OK().Says("merged")
}

func TestDoctorSaysHowToSetUpPreCommit(t *testing.T) {
	t.Parallel()
	m := rig.New(t).OnPath(rig.Need(t, "pre-commit"))
	m.Write(".pre-commit-config.yaml", "repos: []\n")
	m.Relay("install").OK().Says("pre-commit install")
	_, advice, _ := strings.Cut(m.Relay("doctor").Says("pre-commit tool").Stdout, "pre-commit tool")
	m.Sh(strings.Split(advice, "`")[1]).OK()
	m.Relay("doctor").Lacks("pre-commit tool")
}

func TestPythonProjectIsTestedInItsVirtualEnv(t *testing.T) {
	t.Parallel()
	rig.Need(t, "pytest")
	m := rig.New(t)
	m.Write(".gitignore", ".venv\n")
	m.Write("test_a.py", "import dependency\ndef test_a(): pass\n")
	m.Sh(`git add -A && git commit -qm Test && python3 -m venv --without-pip --system-site-packages .venv &&
		cd .venv/lib/python*/site-packages && touch dependency.py`).OK()
	m.Relay("run", "--", "sh", "-c", "echo 'def test_b(): pass' >>test_a.py").OK().Says("done (2 passed)")
}

func TestColonInAConfigValueIsExplained(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Write(".agentrelay/config.yaml", "agent: claude\nsetup: echo \"step: one\"\n")
	m.Relay("install", "--yes").Exits(2).Says("config.yaml:2", "single quotes")
}

func TestWorktreeWithNoCheckpointIsNotOffered(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("test ! -e bad"))
	m.Relay("run", "--worktree", "--", "touch", "bad").OK().Says("no checkpoint yet").Lacks("agentrelay accept")
	m.Relay("run", "--worktree", "--name", "good", "--", "touch", "good").OK().Says("agentrelay accept agent/good")
	m.Relay("accept", "agent/god").Exits(1).Says("no branch agent/god")
}

func TestFirstRunSaysThatPushesAsk(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Relay("run", "--", "true").OK().Says("agentrelay allow push")
	m.Relay("run", "--", "true").OK().Lacks("agentrelay allow push")
}
