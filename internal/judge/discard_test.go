package judge_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"agentrelay/internal/judge"
	"agentrelay/internal/realpath"
)

// TestDiscardsAgreeWithGit makes up edits and git commands, and runs each for
// real in a repository of its own. The files whose edits git drops must be the
// ones that the verdict has at risk.
func TestDiscardsAgreeWithGit(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			f := newFixture(t)
			f.sh(`git worktree remove -f .worktrees/spike && git reset -q --hard && git clean -qffdx && git switch -qc other &&
				echo other >src/new.py && echo other >README.md && git add -A && git commit -qm Other && git switch -q feature/cart`)
			j := judge.New(f.record(""))
			for range 25 {
				edited, script := randomEdits(random)
				f.sh("git checkout -qf -B feature/cart main && git clean -qfdx && mkdir -p src web docs;" + script)
				cmd := randomDiscard(random)
				request := f.request(cmd)
				request.Work = unit{}
				v := j.Decide(t.Context(), request)
				failed := strings.HasSuffix(f.sh("("+cmd+") || echo failed"), "failed")
				for _, file := range edited {
					text, _ := os.ReadFile(f.tree + "/" + file)
					lost := !strings.Contains(string(text), "edited")
					if atRisk := realpath.Exact.WithinAny(f.tree+"/"+file, v.AtRisk); v.Rule != "" || lost && !atRisk {
						t.Errorf("after %s\n%s: %s is lost: %v, and the verdict is %q %s %q", script, cmd, file, lost, v.Rule, v.Reason, v.AtRisk)
					} else if atRisk && !lost && !failed {
						t.Errorf("after %s\n%s: %s is said to be at risk, and survives", script, cmd, file)
					}
				}
			}
		})
	}
}

func randomEdits(random *rand.Rand) (files []string, script string) {
	files = slices.DeleteFunc([]string{"README.md", "go.mod", "src/app.py", "src/new.py", "web/index.html", "web/a b.txt", "web/dist/a.js"},
		func(string) bool { return random.IntN(3) == 0 })
	for _, file := range files {
		script += fmt.Sprintf(`mkdir -p "$(dirname '%s')"; echo edited >>'%[1]s';`, file)
		if random.IntN(3) == 0 && !strings.Contains(file, "dist") {
			script += fmt.Sprintf("git add '%s';", file)
		}
	}
	return files, script
}

func randomDiscard(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	dir, paths := "", pick(".", "src", "README.md go.mod", "'*.py'", ". ':!web'")
	if random.IntN(3) == 0 {
		dir, paths = pick("cd web && ", "cd src/../web && "), pick(".", "../src", "index.html", ":/")
	}
	return dir + "git " + pick(
		"checkout "+pick("", "-- ", "HEAD ", "other -- ", "-f ")+paths,
		"restore "+pick("", "-S ", "-SW ", "-s other ", "-SW -s other ")+paths,
		"clean "+pick("-f ", "-fd ", "-fdx ", "-fdX ", "-nfd ", "-fd -e '*.txt' ")+pick("", paths),
		pick("reset --hard", "reset --hard other", "reset other", "checkout -f other", "switch --discard-changes other", "checkout-index -af"),
		"rm -f "+pick("", "--cached ")+":/src/app.py",
	)
}
