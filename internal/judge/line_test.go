package judge_test

import (
	"strings"
	"testing"

	"agentrelay/internal/judge"
)

func TestEarlierCommandsOfTheLineCount(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh(`git checkout -q -- docs internal go.sum package-lock.json && echo 1 >new.txt && echo 1 >>src/app.py && git add new.txt src`)
	j := judge.New(f.record(""))
	const all = "allow go.mod new.txt src/app.py" // saved, should the earlier command fail after all
	f.expect(j, nil, map[string]string{
		"git commit -am x && git reset --hard":                          all,
		"git add -u && git commit -m x && git checkout -f main":         all,
		"git stash && git checkout .":                                   "allow go.mod",
		"git add go.mod && git checkout go.mod":                         "allow go.mod",
		"git commit -m x go.mod && git checkout HEAD go.mod":            "allow go.mod",
		"git add -A && git commit -m x && git clean -f":                 "allow notes.txt",
		"git commit -am x && git branch saved && git reset --hard main": all,
		"git stash pop && git commit -am x && git reset --hard":         all,
		"git merge spike/cache && git branch -D spike/cache":            "allow",
		"git tag kept spike/cache; git branch -D spike/cache":           "allow",
		"git commit -am x; git reset --hard":                            "git-discard",
		"git commit -am x || git reset --hard":                          "git-discard",
		"git commit -am x | cat && git reset --hard":                    "git-discard",
		"git commit -m x && git reset --hard":                           "git-discard",
		"git commit -p && git reset --hard":                             "git-discard",
		"git commit -am x && git clean -f":                              "git-discard",
		"git commit -am x && git reset --hard HEAD~1":                   "git-discard",
		"git commit -am x && git reset HEAD^ && git checkout .":         "git-discard",
		"git add -p go.mod && git checkout go.mod":                      "git-discard",
		"git restore --staged src && git restore src":                   "git-discard",
		"git reset src/app.py && git checkout src/app.py":               "git-discard",
		"git reset && git clean -f new.txt":                             "git-discard",
		"git rm --cached go.mod && git clean -f go.mod":                 "git-discard",
		"git merge --squash spike/cache && git branch -D spike/cache":   "git-discard",
		"git merge spike/cache; git branch -D spike/cache":              "git-discard",
		"git branch twin spike/cache && git branch -D twin spike/cache": "git-discard",
	})
	f.expect(j, func(r *judge.Request) { r.Watched = true }, map[string]string{
		"git commit -am x; git reset --hard": all,
	})
	f.sh("git stash clear")
	f.expect(j, nil, map[string]string{"git stash && git stash pop && git checkout README.md": "allow"})
}

func TestEditsThatGitIsToldToOverlookAreWorkToo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh(`git stash -q && git update-index --assume-unchanged src/app.py README.md && echo 1 >>src/app.py`)
	f.expect(judge.New(f.record("")), nil, map[string]string{
		"git checkout src/app.py":     "git-discard",
		"git reset --hard":            "git-discard",
		"git stash && git checkout .": "git-discard",
		"git checkout README.md web":  "allow",
	})
}

func TestDiscardsGoByRepositoryFacts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh(`git add go.mod && git branch twin spike/cache && git worktree add -q --detach .worktrees/clean
		(cd .worktrees/clean && echo 1 >notes.txt && git add notes.txt && git commit -qm Notes && git tag with-notes)
		git init -q lib && (cd lib && echo 1 >a && git add a && git commit -qm A && echo 2 >a) && git add lib 2>/dev/null`)
	f.expect(judge.New(f.record("")), nil, map[string]string{
		"git checkout -- go.mod":                          "allow", // staged, so the index has it
		"git checkout HEAD -- go.mod":                     "git-discard",
		"git checkout with-notes -- notes.txt":            "git-discard", // untracked here, tracked there
		"git stash && git reset --hard with-notes":        "git-discard",
		"git branch -D twin":                              "allow",
		"git branch -D twin spike/cache":                  "git-discard",
		"git branch -D twin && git branch -D spike/cache": "git-discard",
		"git worktree remove .worktrees/clean":            "git-discard",
		"git -C .worktrees/clean reset --hard":            "allow",
		"git -C lib checkout a":                           "git-discard",
		"git submodule update --force":                    "git-discard",
		"rm -rf lib/.git":                                 "outside-write",
		"echo 'exit 0' > lib/.git/hooks/pre-commit":       "hook-bypass",
		"git checkout -- ../outside-the-repository":       "git-discard",
		strings.Repeat("git checkout README.md;", 3):      "allow",
	})
}

func TestAMergeResetDropsWhatIsStaged(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	j := judge.New(f.record(""))
	f.expect(j, nil, map[string]string{"git reset --merge": "allow", "git add go.mod && git reset --merge": "git-discard"})
	f.sh("git add go.mod")
	f.expect(j, nil, map[string]string{"git reset --merge": "git-discard"})
	f.sh(`git reset -q && git switch -qc side && echo 1 >>README.md && git commit -qm Side README.md && git switch -q - && git merge -q --no-ff --no-commit side`)
	f.expect(j, nil, map[string]string{"git reset --merge": "allow README.md"})
}
