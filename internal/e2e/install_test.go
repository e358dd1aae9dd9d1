package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay/internal/config"
	"agentrelay/internal/doctor"
	"agentrelay/internal/rig"
	"agentrelay/internal/run"
)

// installImage returns the mode and content of everything beneath dir, by path.
func installImage(t *testing.T, dir string) map[string]string {
	t.Helper()
	image := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(path) // a folder has none
		target, _ := os.Readlink(path)  // nor has a file a target
		image[path] = info.Mode().String() + target + string(content)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return image
}

// installUnchanged checks that dir is as it was when before was taken.
func installUnchanged(t *testing.T, dir string, before map[string]string) {
	t.Helper()
	after := installImage(t, dir)
	both := maps.Clone(before)
	maps.Copy(both, after)
	for path := range both {
		if before[path] != after[path] {
			t.Errorf("%s was %.300q, and is %.300q", path, before[path], after[path])
		}
	}
}

func TestInstallThenUninstallLeavesNoTrace(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Write("go.mod", "module example\n")
	m.Write("compose.yaml", "services: {db: {ports: ['5432:5432']}}\n")
	m.Write(".git/hooks/pre-push", "#!/bin/sh\n")
	m.Sh(`git add -A && git commit -qm More && git status && printf '[alias]\n\tst = status' >>.git/config && chmod 600 .git/config`).OK()
	before := installImage(t, m.Project)

	m.Relay("install").OK().Says("go test ./...", "Next: agentrelay run -- claude")
	m.Sh("cat "+config.File).Says("run: go test ./...", "localhost:5432", "unsupervised_push: ask")
	m.Sh("git --no-optional-locks st --porcelain").OK().Prints("")
	state, installed := m.State(), installImage(t, m.Project)
	m.In(".git/hooks").Relay("install", "--yes").OK().Says("Nothing changed")
	m.Relay("doctor").OK()
	m.Relay("trust").OK().Says("already")
	installUnchanged(t, m.Project, installed)

	m.Relay("run", "--", "true").OK()
	m.Relay("uninstall").OK().Says(string(state))
	installUnchanged(t, m.Project, before)
	if _, running := run.Daemon(state); running || m.Exists(state.Shims()) || !m.Exists(state.Journal()) {
		t.Error("want the daemon and shims gone, and the journal kept")
	}
	m.Relay("uninstall").OK().Says("not installed")
	m.Git("push", "origin", "main")
}

func TestInstallFromManyRunsAtOnce(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Sh("for n in 1 2 3 4 5 6; do agentrelay install >/dev/null || echo failed & done; wait").Prints("")
	m.Sh("grep -c agentrelay .git/config").Prints("1\n")
	m.Relay("doctor").OK()
}

func TestUninstallKeepsWhatOthersChanged(t *testing.T) {
	t.Parallel()
	m, control := rig.New(t), rig.New(t)
	m.Relay("install").OK()
	const changes = "git config include.path ../shared && git config core.hooksPath .githooks && git remote remove origin && git config a.b c"
	m.Sh(changes).OK()
	control.Sh(changes).OK()
	m.Write(config.File, "agent: codex\n")
	m.Write(".git/agentrelay/hooks/pre-push", "#!/bin/sh\necho theirs\n")
	m.Relay("uninstall").OK().Says(config.File + " stays")
	m.Sh("cat .git/config").Prints(control.Read(".git/config"))
	m.Sh(".git/hooks/pre-push").Prints("theirs\n")
	m.Sh("git status --porcelain -uall").Prints("?? " + config.File + "\n")

	control.Relay("install").OK()
	control.Sh("git add -f .agentrelay && git commit -qm Share").OK()
	control.Relay("uninstall").OK()
	control.Sh("git status --porcelain").Prints("")
}

func TestInstallAsksOnceAboutPushes(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{"y\n": "allow", "\n": "ask"} {
		m := rig.New(t)
		m.Terminal("agentrelay", "install").Expect("[y/N]").Type(answer).Wait().OK()
		m.Sh("cat " + config.File).Says("unsupervised_push: " + want)
		m.Terminal("agentrelay", "install").Wait().OK().Lacks("[y/N]")
	}
	m := rig.New(t)
	m.Terminal("agentrelay", "install", "--yes").Wait().OK().Lacks("[y/N]")
	m.Sh("cat " + config.File).Says("unsupervised_push: ask")
}

func TestInstallNeverAdoptsAConfigSilently(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Write(config.File, "guards:\n  pusj: never\n")
	before := installImage(t, m.Home)
	m.Relay("install", "--yes").Exits(2).Says(config.File + ":2")
	installUnchanged(t, m.Home, before)

	m.Write(config.File, "notify: echo cloned\n")
	before = installImage(t, m.Home)
	m.Relay("install").Exits(2).Says("notify: echo cloned", "--yes")
	m.Relay("run", "--", "touch", "ran").Exits(2)
	m.Terminal("agentrelay", "install").Expect("echo cloned").Expect("[y/N]").Type("n\n").Wait().Exits(1)
	installUnchanged(t, m.Home, before)
	m.Terminal("agentrelay", "install").Expect("[y/N]").Type("y\n").Wait().OK()

	m.Write(config.File, "guards: {disable: [git-push]}\n")
	m.Relay("install", "--yes").OK().Says("Next: agentrelay trust")
	m.Relay("run", "--", "/usr/bin/git", "push", "origin", "main:other").Fails().Says("agentrelay trust", "git-push")
	m.In(m.Home).Relay("install").Exits(2).Says("not inside a git repository")
}

func TestOwnersSetupCommandsAreRefusedToAgents(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	program := rig.Bin(t) + "/agentrelay"
	for _, args := range [][]string{{"uninstall"}, {"install", "--yes"}, {"allow", "push"}} {
		m.Terminal(append([]string{"agentrelay", "run", "--", program}, args...)...).Wait().Fails().Says("guard-tamper")
	}
	m.Sh("git push origin main:other").Fails()
}

func TestInstallPicksTheShimBinary(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	built := rig.Bin(t)
	m.Sh("mkdir ../bin && cp " + built + "/agentrelay ../bin/").OK()
	m.Write("../bin/shim", "#!/bin/sh\necho someone else\n")
	m = m.With("PATH=" + m.Home + "/bin:/usr/bin:/bin")
	m.Relay("install").OK()
	m.Exec("cmp", built+"/agentrelay", m.State().Shim()).OK()
	m.Relay("doctor").OK()

	m.Exec("cp", built+"/agentrelay-shim", "../bin/shim").OK()
	m.Relay("run", "--", "true").OK()
	m.Exec("cmp", built+"/agentrelay-shim", m.State().Shim()).OK()
}

func TestDoctorNamesEachFault(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Relay("doctor").Exits(1).Says("not installed", "agentrelay install")
	m.Relay("install").OK()
	state := m.State()
	m.Relay("doctor").OK().Says("pre-push hook", "pre-commit hook", "git shim", "bash shim").Lacks("FAIL")
	m.Relay("log", "--refused").OK().Lacks("REFUSED")
	for _, c := range []struct{ damage, check string }{
		{`printf '#!/bin/sh\ntouch ran\n' >.git/agentrelay/hooks/pre-push`, "pre-push hook"},
		{"chmod -x .git/agentrelay/hooks/pre-commit", "pre-commit hook"},
		{`printf '[core]\nhooksPath = /dev/null\n' >>.git/config`, "pre-push hook"},
		{"rm " + state.Shims() + "/git", "git shim"},
		{"ln -sf /usr/bin/bash " + state.Shims() + "/bash", "bash shim"},
		{"rm .git/agentrelay/agentrelay-shim", "pre-push hook"},
		{"rm .git/agentrelay/yours/via", "pre-push hook"},
		{"rm .git/agentrelay/hook.sh", "pre-commit hook"},
		{"rm " + state.Shim(), "pre-push hook"},
		{"echo 'agent: codex' >>" + config.File, "config"},
	} {
		m.Sh(c.damage).OK()
		var report doctor.Report
		m.Relay("doctor", "--json").Exits(1).JSON(&report)
		fix := ""
		for _, finding := range report.Findings {
			if finding.Name == c.check && !finding.OK {
				fix = strings.Split(finding.Fix, "`")[1]
			}
		}
		if fix == "" || m.Exists("ran") {
			t.Fatalf("after %s, want %s to fail harmlessly: %+v", c.damage, c.check, report)
		}
		m.Sh(fix + " --yes").OK()
		m.Relay("doctor").OK()
	}
}

func TestDoctorInAnEmptyRepositoryWithAnOddName(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	odd := m.Home + `/it's a "[repo]" $HOME * \ #;é`
	m.Git("init", "-q", odd)
	m = m.In(odd).With("XDG_STATE_HOME=" + odd + " state")
	before := installImage(t, odd)
	m.Relay("install").OK()
	m.Sh("git rev-parse --git-path hooks").Prints(odd + "/.git/agentrelay/yours/via/../hooks\n")
	m.Relay("doctor").OK()
	m.Relay("uninstall").OK()
	installUnchanged(t, odd, before)
}
