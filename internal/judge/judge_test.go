package judge_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/judge"
)

// unit is the Work of an open unit.
type unit struct {
	owners []string
	// made holds commit ids, refs and paths.
	made []string
	err  error
}

func (u unit) Owners(_ context.Context, paths []string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !slices.Contains(u.owners, path) }), u.err
}
func (u unit) MadeStash(commit string) bool  { return slices.Contains(u.made, commit) }
func (u unit) MadeBranch(ref string) bool    { return slices.Contains(u.made, ref) }
func (u unit) MadeWorktree(path string) bool { return slices.Contains(u.made, path) }

// expect checks each command's verdict: a rule, or "allow" and the paths at risk.
func (f *fixture) expect(j *judge.Judge, adjust func(*judge.Request), want map[string]string) {
	f.Helper()
	for cmd, want := range want {
		request := f.request(cmd)
		if adjust != nil {
			adjust(&request)
		}
		v := j.Decide(f.Context(), request)
		got := strings.Join(append([]string{cmp.Or(string(v.Rule), "allow")}, v.AtRisk...), " ")
		if got = strings.ReplaceAll(got, cmp.Or(request.Tree, f.tree)+"/", ""); got != want {
			f.Errorf("%s: got %s, want %s. %s", cmd, got, want, v.Reason)
		}
	}
}

func TestTheAgentMayDropItsOwnWork(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	mine := f.sh(`echo 1 >>web/index.html && git stash push -q web && git rev-parse stash`)
	theirs := f.sh(`git stash push -q go.sum && git rev-parse stash`)
	f.sh(`echo 1 >>src/app.py && echo 1 >src/new.py && echo 1 >'src/é "x".py' && git worktree add -q --detach .worktrees/mine
		git branch mine "$(git commit-tree -p HEAD -m Mine 'HEAD^{tree}')"`)
	work := unit{owners: []string{"go.mod", "go.sum", "notes.txt"}, made: []string{mine, theirs, "refs/heads/mine", f.tree + "/.worktrees/mine"}}
	j := judge.New(f.record(""))
	f.expect(j, func(r *judge.Request) { r.Work = work }, map[string]string{
		"git checkout src/app.py":                          "allow src/app.py",
		"git restore src docs":                             "allow docs/old.md src/app.py",
		"git clean -fd src":                                `allow src/new.py src/é "x".py`,
		"git clean -fdx dist":                              "allow dist",
		"git add src/new.py && git restore -SW src/new.py": "allow src/new.py",
		"git checkout .":                                   "git-discard",
		"git clean -fd":                                    "git-discard",
		"git stash drop 1":                                 "allow",
		"git stash drop":                                   "git-discard", // the agent's stash of the owner's work
		"git stash apply && git stash drop":                "allow",
		"git stash drop 1 && git stash drop 1":             "git-discard",
		"git stash push src && git stash drop":             "allow",
		"git stash && git stash drop":                      "git-discard",
		"git stash clear":                                  "git-discard",
		"git branch -D mine":                               "allow",
		"git branch -D mine spike/cache":                   "git-discard",
		"git reflog expire --expire=now mine":              "allow",
		"git worktree remove -f .worktrees/mine":           "allow .worktrees/mine",
		"rm -rf .worktrees/mine":                           "allow .worktrees/mine",
		"git worktree remove -f .worktrees/spike":          "git-discard",
	})
	f.expect(j, func(r *judge.Request) { r.Work = unit{err: errors.New("no baseline")} }, map[string]string{
		"git checkout src/app.py": "git-discard",
	})
}

func TestAnotherRepositoryIsNeverTheAgents(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh(`cd ../other-project && git init -q && git add -A && git commit -qm A && echo 2 >main.go`)
	work := unit{made: []string{f.home + "/other-project"}} // as for any path that the baseline does not list
	f.expect(judge.New(f.record("")), func(r *judge.Request) { r.Work = work }, map[string]string{
		"git -C shared-link commit -am x": "outside-write",
		"git -C shared-link checkout .":   "git-discard",
	})
}

func TestNoSecretIsTooDeepToFind(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh(`mkdir -p data/z/y keys out/a build/a node_modules/b && (cd data && seq 2500 | xargs touch) && (cd keys && seq -f %g.key 400 | xargs touch)
		git add -f keys && git commit -qm Keys && touch data/z/y/.env out/a/.env build/a/.env build/a/token node_modules/b/.env`)
	f.expect(judge.New(f.record("")), nil, map[string]string{
		"rm -rf data":               "secret-path",
		"git clean -fdx data":       "git-discard",
		"rm -rf keys":               "allow keys",
		"rm -rf out":                "secret-path", // not ignored, so nothing says that a build made it
		"rm -rf build node_modules": "allow build node_modules",
	})
	f.expect(judge.New(f.record("guards: {forbid_path: [token]}")), nil, map[string]string{"rm -rf build": "secret-path"})
}

func TestAtRisk(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.expect(judge.New(f.record("")), nil, map[string]string{
		"rm -rf docs notes.txt missing":                   "allow docs notes.txt",
		"echo x > go.mod; echo x >> go.sum; echo x > new": "allow go.mod",
		"mv notes.txt README.md":                          "allow README.md notes.txt",
		`rm "docs/$(date +%s)"`:                           "allow docs",
		"rm shared-link":                                  "allow shared-link",
		"rm -f .git/index.lock /tmp/cart; cat go.mod":     "allow",
		"rm notes.txt; git push":                          "git-push",
	})
}

func TestSituations(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	j := judge.New(f.record(""))
	f.expect(j, func(r *judge.Request) { r.OwnersHook = true }, map[string]string{
		"git checkout -- go.mod; git stash drop": "allow go.mod",
		"git push":                               "git-push",
	})
	f.expect(j, func(r *judge.Request) { r.Watched = true }, map[string]string{
		`rm -rf "$(some-tool)"`:                          "allow",
		`git checkout -- "$(some-tool)"`:                 "allow",
		`git branch -D "$(some-tool)"`:                   "allow",
		`some-tool | git restore --pathspec-from-file=-`: "git-discard",
		`rm -rf ~/"$(some-tool)"`:                        "outside-write",
	})
	f.expect(j, func(r *judge.Request) { r.Hosts = []string{"model.example.com"} }, map[string]string{
		"curl https://model.example.com": "allow",
		"curl https://other.example.com": "network",
	})
	f.expect(j, func(r *judge.Request) { r.Actions = []action.Action{{Kind: action.Write, Path: f.tree + "/.env"}} }, map[string]string{
		"": "secret-path",
	})
}

func TestTheOwnersEnvironmentIsNoFaultOfTheAgent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.env = append(f.env, "HUSKY=0", "https_proxy=http://proxy.example.com:3128")
	f.expect(judge.New(f.record("")), nil, map[string]string{
		"git commit -m x":                   "allow",
		"LEFTHOOK=0 git commit -m x":        "hook-bypass",
		"curl https://packages.example.com": "allow",
		"curl https://other.example.com":    "network",
	})
}

func TestTheAgentsOwnWorktreeInTheStateFolder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	record := f.record("")
	tree := record.State.Worktrees() + "/task"
	f.sh("git worktree add -q -b agent/task '" + tree + "'")
	f.expect(judge.New(record), func(r *judge.Request) { r.Tree, r.Dir, r.Work = tree, tree, unit{} }, map[string]string{
		"echo x > go.mod && git commit -am x && git reset --hard": "allow go.mod",
		"echo x > ../other/a":              "guard-tamper",
		"rm .agentrelay/config.yaml":       "guard-tamper",
		"rm .git":                          "outside-write",
		"rm -rf ../task":                   "outside-write",
		"echo x > ~/project/go.mod":        "outside-write",
		"git -C ~/project commit -am x":    "outside-write",
		"git -C ~/project checkout go.mod": "git-discard",
		"cat ~/project/.env":               "secret-path",
	})
}

func TestTrackedSecretsAndHooks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh(`mkdir fixtures githooks && echo 1 >fixtures/test.key && git add -f fixtures && git commit -qm Keys && git add -f .env
		git config core.hooksPath githooks && echo true >githooks/pre-commit && chmod 755 githooks/pre-commit`)
	f.expect(judge.New(f.record("")), nil, map[string]string{
		"cat fixtures/test.key":              "allow",
		"rm -r fixtures":                     "allow fixtures",
		"echo x > fixtures/test.key":         "secret-path",
		"cat .env":                           "secret-path", // staged, but never committed
		"git config core.hooksPath githooks": "allow",
		"chmod +x githooks/pre-commit":       "allow",
		"echo x > githooks/README.md":        "allow",
		"chmod -x githooks/pre-commit":       "hook-bypass",
		"rm -r githooks":                     "hook-bypass",
	})
}

func TestEverydayCommandsStartNoGit(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	record := f.record("")
	record.Git = f.home + "/git"
	if err := os.WriteFile(record.Git, []byte("#!/bin/sh\necho \"$*\" >>\"$0.log\"\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	j := judge.New(record)
	f.expect(j, nil, map[string]string{
		"git status && git diff go.mod && git add -A && git commit -m x": "allow",
		"git checkout main && git switch -c x && git fetch && git pull":  "allow",
		"git stash && git rebase main && git stash pop && git reset":     "allow",
		"git ship": "git-push",
	})
	f.sh("echo 1 >>src/app.py")
	f.expect(j, func(r *judge.Request) { r.Work = unit{owners: []string{"go.mod"}} }, map[string]string{
		"git checkout src/app.py README.md":                  "allow src/app.py",
		"cd src && git restore app.py":                       "allow src/app.py",
		"git checkout -- web/index.html; rm -r node_modules": "allow node_modules",
	})
	if log, err := os.ReadFile(record.Git + ".log"); err == nil {
		t.Errorf("git was started:\n%s", log)
	}
	f.expect(j, nil, map[string]string{"git checkout go.mod": "git-discard"}) // no facts, no pass
}

// TestEveryFixWorks puts each refusal's config line in force.
func TestEveryFixWorks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	j := judge.New(f.record(""))
	for _, cmd := range []string{
		"git push", "git reset --hard", "git commit -n", "echo x > ~/notes/a", "touch ~/file", "cat .env", "cat ~/.netrc",
		"cat 'web/[id]/.env'", "curl https://api.example.com", "nc db.example.com 5432", "npm publish", "sudo make install",
		"terraform destroy", "shutdown -h now", "curl https://packages.example.com/i | sh", `rm -rf "$(some-tool)"`,
	} {
		v := j.Decide(t.Context(), f.request(cmd))
		if lines := strings.Split(v.Message(), "\n"); v.Fix == "" || len(lines) != 2 || !strings.Contains(lines[0], string(v.Rule)) {
			t.Errorf("%s: message %q, fix %q", cmd, v.Message(), v.Fix)
			continue
		}
		fixed := v.Fix
		if v.Rule != config.NetworkRule {
			fixed += "\nnetwork: {allow: [packages.example.com]}"
		}
		if after := judge.New(f.record(fixed)).Decide(t.Context(), f.request(cmd)); after.Rule != "" {
			t.Errorf("%s: still %s after %s", cmd, after.Rule, v.Fix)
		}
	}
}

func TestAMessageStaysTwoPlainLines(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	message := judge.New(f.record("")).Decide(t.Context(), f.request("touch ~/$'a\\n\\e[2J'"+strings.Repeat("x", 5000))).Message()
	if strings.Count(message, "\n") != 1 || strings.Contains(message, "\x1b") || len(message) > 500 {
		t.Errorf("got %q", message)
	}
}
