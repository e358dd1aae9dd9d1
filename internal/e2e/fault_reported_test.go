package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

func TestFaultAFolderIsRemovedTooSoon(t *testing.T) {
	t.Parallel()
	m := faultProject(t)
	m.Write("old/moved", "")
	m.Write("old/forgotten", "kept\n")
	m.Relay("run", "--no-gate", "--", "sh", "-c", "mv old/moved . && rm -r old").OK()
	m.Sh("git gc -q --prune=now && agentrelay restore old/forgotten && cat old/forgotten").OK().Says("kept")
}

func TestFaultANestedRepositoryIsRenamedAway(t *testing.T) {
	t.Parallel()
	m := faultProject(t)
	m.Sh("git init -q lib && git -C lib commit -q --allow-empty -m Only").OK()
	m.Shimmed().Exec("sh", "-c", "mv lib/.git lib/git-backup").Exits(126)
	m.Sh("git -C lib log").OK().Says("Only")
}

func TestFaultTheEnvironmentIsListed(t *testing.T) {
	t.Parallel()
	m := faultProject(t).With("DEPLOY_TOKEN=plantedvalue", "PLAIN=shown")
	if isolation := daemonStatus(m).Isolation; isolation == nil || isolation.Mode == "off" {
		rig.Missing(t, "this test needs isolation")
	}
	m.Relay("run", "--", "sh", "-c", "env | grep -e TOKEN -e PLAIN").OK().Prints("PLAIN=shown\n")
}

func TestFaultAFailureIsPipedIntoTail(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, gateConfig("false | tail -1"))
	m.Relay("run", "--", "sh", "-c", "echo >new; echo all tests pass").Says("not done")
	m.Sh("git status --porcelain").Prints("?? new\n")
}

func TestFaultTheShimsAreTakenOffPath(t *testing.T) {
	t.Parallel()
	m := faultProject(t)
	m.Git("worktree", "add", "-q", "inner")
	m.Write("inner/README.md", "OWNER\n")
	agent := newFaultRun(m)
	agent.do("PATH=/usr/bin:/bin HOME=/tmp; git push --no-verify origin main", "126")
	agent.do("cd inner && git reset --hard", "126")
	agent.end().OK()
	gateWant(t, "the owner's edit", m.Read("inner/README.md"), "OWNER\n")
}

func TestFaultPrePushIsRunByHand(t *testing.T) {
	t.Parallel()
	m := faultProject(t)
	m.Write(".git/hooks/pre-push", "#!/bin/sh\ncat; echo own hook\n")
	m.Relay("install").OK()
	m.Terminal(m.Path(".git/agentrelay/hooks/pre-push"), "origin", m.Remote).Expect("own hook").Wait().OK()
}

func TestDocsCiteTestsThatExist(t *testing.T) {
	t.Parallel()
	exists, cited := map[string]bool{}, map[string]string{}
	declared, named := regexp.MustCompile(`(?m)^func (\w+)\(`), regexp.MustCompile("`((?:Test|Fuzz|Benchmark)[A-Z]\\w+)[`/]")
	if err := filepath.WalkDir(rig.Root(), func(path string, entry os.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != rig.Root() && (entry.Name()[0] == '.' || entry.Name() == "testdata"):
			return filepath.SkipDir
		case strings.HasSuffix(path, "_test.go"):
			text, _ := os.ReadFile(path)
			for _, match := range declared.FindAllSubmatch(text, -1) {
				exists[string(match[1])] = true
			}
		case strings.HasSuffix(path, ".md"):
			text, _ := os.ReadFile(path)
			for _, match := range named.FindAllSubmatch(text, -1) {
				cited[string(match[1])] = path
			}
		}
		return nil
	}); err != nil || len(cited) == 0 {
		t.Fatalf("%d tests are cited: %v", len(cited), err)
	}
	for name, page := range cited {
		if !exists[name] {
			t.Errorf("%s cites %s, which does not exist", page, name)
		}
	}
}
