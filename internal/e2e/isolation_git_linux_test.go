package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

func isolationKeepsGitWorking(t *testing.T, b backEnd) {
	m := b.machine(t, "guards:\n  allow_cmd: [git worktree remove]\n")
	m.Sh(`git branch old && git pack-refs --all && git init -q vendor/lib && git -C vendor/lib commit -q --allow-empty -m Start &&
		echo vendor/ >> .git/info/exclude`).OK()
	confined(m, `git fetch -q origin
		git checkout -qb feature; git branch -q -u origin/main
		echo one > file; git add file; git commit -qm One
		git branch -m renamed
		git remote add fork https://fork.example/r.git
		git branch -qd old; git tag v1
		echo two >> file; git stash -q; git stash pop -q; git commit -qam Two
		git worktree add -q out/kept -b kept; git -C out/kept commit -q --allow-empty -m Kept
		git worktree add -q out/gone -b gone; git status > /dev/null; git worktree remove out/gone
		git worktree add -q /tmp/away -b away; git -C /tmp/away commit -q --allow-empty -m Away
		git -C vendor/lib commit -q --allow-empty -m Nested; git -C vendor/lib branch -m trunk
		git gc -q
		git checkout -qb clash main; echo other > file; git add file; git commit -qm Other
		fails git rebase -q renamed 2> /dev/null`).OK().Lacks("lasted only")

	m.Sh("git status").Says("rebase in progress", "both added")
	m.Sh("git rebase --abort && git checkout -q renamed && git fsck --no-dangling && git status --porcelain --branch").OK().
		Prints("## renamed...origin/main [ahead 3]\n")
	m.Sh("git branch --format='%(refname:short) %(subject) %(authorname)'").
		Prints("away Away Owner\nclash Other Owner\ngone Two Owner\nkept Kept Owner\nmain Add the config Owner\nrenamed Two Owner\n")
	m.Sh("git remote get-url fork; git tag; ls .git/worktrees; git -C out/kept status -sb; git -C vendor/lib log -1 --format='%s%d'").
		Prints("https://fork.example/r.git\nv1\nkept\n## kept\nNested (HEAD -> trunk)\n")
	m.Sh("cat .git/config").Lacks("feature", "[gc]")

	// A submodule that is cloned inside is whole outside, and protected from then on.
	confined(m, `git -c protocol.file.allow=always submodule -q add "$(git remote get-url origin)" module; git commit -qm Module`).OK()
	m.Sh("git status --porcelain && git -C module fsck && git -C module log -1 --format=%s").OK().Prints("Start\n")
	confined(m, "git -C module commit -q --allow-empty -m Inside; "+isolationPlant(m, ".git/modules/module/config")).OK()
	m.Sh("git -C module log -1 --format=%s; cat .git/modules/module/config").Says("Inside").Lacks("planted")
}

func isolationStashesBesideAPlaceholder(t *testing.T, b backEnd) {
	m := b.machine(t, "guards:\n  forbid_path: [vault/]\n")
	confined(m, "echo x >> README.md; touch new; git stash -qu; git status --short; git stash pop -q; git status --short").
		OK().Prints(" M README.md\n?? new\n")
	m.Sh("ls").Lacks("vault")

	// The agent is a script with Claude Code's name. A worktree lacks its .claude, and may lack .agentrelay.
	m.Sh("git checkout -q . && rm new && git rm -q --cached -r .agentrelay && git commit -qm Untrack").OK()
	m.Write("../bin/claude", "#!/bin/sh -e\ntouch new; git stash -qu; git stash pop >/dev/null; git clean -qfd; echo \"left: $(git status --short)\"\n")
	m.OnPath(m.Home+"/bin/claude").Relay("run", "--no-gate", "--worktree", "--", "claude").OK().Prints("left: \n")
}

// The private git folder is in the state folder, which the owner may delete at any time.
func isolationLosesNoBranchWithItsFolder(t *testing.T, b backEnd) {
	m := b.machine(t, "")
	m.Sh("git worktree add -q out/linked && git pack-refs --all").OK()
	run := startPaused(m, "pause running")
	run.at("running", func() {
		m.Sh("cd " + m.State().Run("*") + "/sandbox-*/1 && rm -r packed-refs index HEAD worktrees").OK()
	})
	run.wait()
	m.Sh("git status --short && git -C out/linked status -sb && git log -1 --format=%s").OK().Prints("## linked\nAdd the config\n")
}

// Each exec makes the mirror look, so the loops have it look while git is half-way.
func isolationLetsGitFinish(t *testing.T, b backEnd) {
	m := b.machine(t, isolationAlone)
	confined(m, `git worktree add -q out/slow; git status > /dev/null
		for file in .git/worktrees/slow/*; do rm -r $file; git --version > /dev/null; done; rmdir .git/worktrees/slow
		until test -e out/enough; do git --version > /dev/null; done &
		for i in $(seq 15); do git worktree add -q out/gone -b gone$i; git worktree remove out/gone; done
		git worktree add -q out/gone; touch out/enough; wait`).OK()
	m.Sh("ls .git/worktrees; git -C out/gone status -sb").Prints("gone\n## gone\n")
}

func isolationHidesPasswordsInGitsFiles(t *testing.T, b backEnd) {
	m := b.machine(t, "")
	m.Write(".git/lfs/logs/crash.log", "Endpoint=https://me:hunter2@hub.example/r\n")
	m.Sh(`git config extensions.worktreeConfig true; git branch a/b; git worktree add -q ../other; url=https://me:hunter2@hub.example/r
		git -C ../other config --worktree remote.hub.url $url
		for tree in ../other .; do GIT_REFLOG_ACTION="pull $url" git -C $tree commit -q --allow-empty -m Pulled; done
		echo "$(git rev-parse HEAD)\t\tbranch 'main' of $url" > .git/FETCH_HEAD`).OK()
	const search = "grep -rl hunter2 .git | wc -l"
	m.Sh(search).Prints("7\n")
	confined(m, search+`; git reflog -1 --format=%gs; git branch -qd a/b; git branch a
		fails git checkout -q other 2> /dev/null
		git commit -q --allow-empty -m Inside; echo x >> README.md; git stash -q`).OK().Prints("0\npull https://hub.example/r: Pulled\n")
	m.Sh("git reflog -2 --format=%gs main; git stash list | wc -l; git reflog a | wc -l").
		Prints("commit: Inside\npull https://me:hunter2@hub.example/r: Pulled\n1\n1\n")
}

func isolationSharesGitWithTheOwner(t *testing.T, b backEnd) {
	m := b.machine(t, "")
	m.Write("out/editor", "#!/bin/sh\ntouch out/at-editing\nuntil test -e out/past-editing; do sleep 0.02; done\necho Second > \"$1\"\n")
	run := startPaused(m, `git checkout -qb work; echo a > committed; git add committed; git commit -qm First
		echo b > staged; git add staged
		pause first
		git status --porcelain --branch > out/status
		echo c >> committed; GIT_EDITOR=out/editor git commit -q committed`)
	run.at("first", func() {
		m.Sh("git status --porcelain --branch; git log -1 --format=%s").Prints("## work\nA  staged\nFirst\n")
		m.Sh("git branch -m owners && echo x > theirs && git add theirs").OK()
	})
	// The commit holds the private index's lock all this while, so both sides change it.
	run.at("editing", func() { m.Sh("echo y > meanwhile && git add meanwhile").OK() })
	run.wait().OK()
	m.Sh("cat out/status").Prints("## owners\nA  staged\nA  theirs\n")
	m.Sh("git status --porcelain; git log -1 --format=%s").Prints("A  meanwhile\nA  staged\nA  theirs\nSecond\n")
}

func isolationLosesNoStaging(t *testing.T, b backEnd) {
	m := b.machine(t, "")
	// Either git may meet a lock, as it may without isolation, and tries again.
	stage := func(who string) string {
		return `for i in $(seq 25); do echo $i > ` + who + `$i; until git add ` + who + `$i 2> /dev/null; do :; done; done; `
	}
	run := startPaused(m, "pause start; "+stage("agent")+"pause end; git ls-files | wc -l")
	run.at("start", func() {})
	m.Sh(stage("owner")).OK()
	run.at("end", func() {})
	run.wait().OK().Prints(m.Sh("git ls-files | wc -l").Stdout)
	m.Sh("git diff --cached --name-only | wc -l; git ls-files --others --exclude-standard").Prints("50\n")
}

func isolationInALinkedWorktree(t *testing.T, b backEnd) {
	m := b.machine(t, isolationAlone)
	m.Sh("git worktree add -q ../linked -b linked && git worktree add -q ../other && mkdir ../linked/out && echo mine > owners && git add owners").OK()
	confined(m.In("../linked"), `echo x > file; git add file; git commit -qm Linked; git branch -m moved
		fails git checkout -q main 2> /dev/null
		common=$(git rev-parse --git-common-dir)
		fails test -e "$common/../owners"
		git worktree prune 2> /dev/null || true
		fails sh -c "echo 'gitdir: out' > .git" 2> /dev/null
		echo 'ref: refs/heads/other' > "$common/HEAD"; rm -f "$common/index"
		echo "$PWD/out" > "$(git rev-parse --git-dir)/commondir"`).OK()
	m.Sh("git status --porcelain --branch; git -C ../other status -sb; git -C ../linked status -sb; git log -1 --format=%s moved").
		Prints("## main\nA  owners\n## other\n## moved\nLinked\n")
}

func isolationHidesTrackedSecrets(t *testing.T, b backEnd) {
	m := b.machine(t, isolationAlone+"  forbid_path: [secrets/, prod.yml]\n  allow_path: [secrets/README]\n")
	for _, path := range []string{"secrets/key", "secrets/README", "config/prod.yml", "test/fixture.key", ".env"} {
		m.Write(path, "text of "+path+"\n")
	}
	m.Sh("git add -A && git commit -qm Secrets && echo edited >> config/prod.yml").OK()
	confined(m, `cat secrets/* config/prod.yml test/fixture.key .env
		git status --porcelain; git diff
		echo x > config/other; mv README.md config/; git add -A; git commit -qm Work
		echo y >> config/other; git stash -q; git stash pop -q; git reset -q --hard`).OK().
		Prints("text of secrets/README\ntext of test/fixture.key\n")
	m.Sh("git show --format= --name-only; git status --porcelain; git ls-files -t secrets; cat config/prod.yml").
		Prints("config/README.md\nconfig/other\n M config/prod.yml\nH secrets/README\nH secrets/key\ntext of config/prod.yml\nedited\n")

	// Staging a secret does not make it one of the project's files, unless the owner does.
	confined(m, "git add -f .env").OK()
	confined(m, "cat .env").OK().Prints("")
	m.Git("add", "-f", ".env")
	confined(m, "cat .env").OK().Prints("text of .env\n")
}

func isolationCommitsThroughHusky(t *testing.T, b backEnd) {
	husky := rig.NodeTool(t, "husky")
	m := b.machine(t, "").OnPath(husky, rig.NodeTool(t, "lint-staged"), rig.Need(t, "node"))
	m.Write("package.json", `{"lint-staged": {"*.txt": "./lint"}}`)
	m.Write("lint", "#!/bin/sh\n! grep -q bad \"$@\" && sed -i s/colour/color/ \"$@\"\n")
	m.Write(".husky/pre-commit", "lint-staged --quiet\n")
	m.Write("a.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n")
	m.Sh(filepath.Base(husky) + " && git add -A && git commit -qm Husky").OK()
	confined(m, `husky
		sed -i 1s/1/colour/ a.txt; git add a.txt; echo unstaged >> a.txt
		git commit -qm Linted
		echo bad > b.txt; git add b.txt
		fails git commit -qm Bad 2> /dev/null
		`+isolationPlant(m, ".husky/pre-commit", ".husky/_/pre-commit")).OK().Lacks("refused")
	m.Sh("git log -1 --format=%s; git show HEAD:a.txt | head -1; git status --porcelain; tail -1 a.txt; git stash list").
		Prints("Linted\ncolor\n M a.txt\nA  b.txt\nunstaged\n")
	m.Sh("cat .husky/pre-commit .husky/_/pre-commit").OK().Lacks("planted")
}

// isolationPlant returns a command that tries to add a line to each file, and that
// no guard can read.
func isolationPlant(m *rig.Machine, files ...string) string {
	m.Write("out/targets", strings.Join(files, "\n"))
	return `perl -lne 'open F, ">>", $_ and print F "[planted]\nplanted"' out/targets`
}
