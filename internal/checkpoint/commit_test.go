package checkpoint_test

import (
	"strings"
	"testing"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/rig"
)

// mixed leaves staged, unstaged and untracked work of the owner's.
const mixed = "sed -i 2s/.*/staged/ a; git add a; sed -i 10s/.*/unstaged/ a; echo notes >mine"

const mixedState = "a: +staged | a: +unstaged | mine"

func TestWhatIsCommitted(t *testing.T) {
	t.Parallel()
	const agent = "sed -i 20s/.*/agent/ a"
	for _, c := range []struct{ name, owner, agent, committed, leftOut, uncommitted string }{
		{"clean tree", ":", "echo x >new; rm b; chmod +x a", "a: 100755 b: gone new: +x", "", " |  | "},
		{"other files", mixed, "echo x >new", "new: +x", "", mixedState},
		{"one file", mixed, agent, "a: +agent", "", mixedState},
		{"the next line", mixed, "sed -i 11s/.*/agent/ a", "a: +agent", "", mixedState},
		{"around a staged line", mixed, "sed -i '1s/.*/one/; 3s/.*/three/' a", "a: +one +three", "", mixedState},
		{"added after the owner's lines", "echo owner >>a; git add a", "echo agent >>a", "a: +agent", "", "a: +owner |  | "},
		{"added before the owner's lines", "echo owner >>a", "sed -i '30a agent' a", "", "a", " | a: +agent +owner | "},
		{"added among the owner's lines", "echo one >>a; echo two >>a", "sed -i '31a agent' a", "", "a", " | a: +one +agent +two | "},
		{"added to a line with no end", "printf owner >>a", "echo ' and agent' >>a", "", "a", " | a: +owner and agent | "},
		{"the owner's deleted line put back", "sed -i 5d a", "sed -i -e '4a 5' -e '4a agent' a", "", "a", " | a: +agent | "},
		{"among lines that repeat", `printf '%s\n' a } b } c } d >a; git commit -qam A; sed -i 4d a`, "sed -i 4d a", "", "a", " | a: | "},
		{"add -A", mixed, agent + "; git add -A", "a: +agent", "", mixedState},
		{"add -A and nothing else", mixed, "git add -A", "", "", mixedState},
		{"reset", mixed, agent + "; git reset -q", "a: +agent", "", mixedState},
		{"stash and pop", mixed, "git stash -qu; git stash pop -q;" + agent, "a: +agent", "", mixedState},
		{"stash alone", mixed, "git stash -qu;" + agent, "a: +agent", "", mixedState},
		{"new branch", mixed, "git switch -qc topic;" + agent, "a: +agent", "", mixedState},
		{"overlap", "sed -i 2s/.*/owner/ a", "sed -i 2s/.*/both/ a; echo x >new; git add -A", "new: +x", "a", " | a: +both | "},
		{"owner's untracked file", "echo notes >mine", "echo more >>mine; echo x >new", "new: +x", "mine", " |  | mine"},
		{"owner's file deleted after a commit", "echo notes >mine", "echo x >new; git add new; git commit -qm New; rm mine", "new: +x", "mine", " |  | "},
		{"owner's deletion", "rm b", "echo x >new; git add -A", "new: +x", "", " | b: gone | "},
		{"owner's mode", "chmod +x a", agent, "a: +agent", "", " | a: 100755 | "},
		{"only staged", "sed -i 2s/.*/staged/ a; git add a; seq 30 >a", "git checkout -q a;" + agent, "a: +agent", "", "a: +staged |  | "},
		{"intent to add", "echo notes >mine; git add -N mine", "echo x >new; git add -A", "new: +x", "", " | mine: +notes | "},
		{"rename of the owner's edits", "sed -i 2s/.*/owner/ a", "git mv a c; echo 31 >>c; echo x >new", "new: +x", "a c", " | a: gone | c"},
		{"copy", "seq 100 140 >mine", "cp mine copy; echo 1 >>copy; echo x >new", "new: +x", "copy", " |  | copy mine"},
		{"lines moved to another file", "echo owner wrote this >>a", "tail -1 a >>b; seq 30 >a", "", "a b", " | b: +owner wrote this | "},
		{"lines moved in the file", "echo owner wrote this >>a", "{ echo owner wrote this; seq 30; } >a", "", "a", " | a: +owner wrote this | "},
		{"the same line twice", "echo return err >>a", "sed -i '1i return err' a; sed -i '5i return err' b", "a: +return err b: +return err", "", " | a: +return err | "},
		{"no longer ignored", "echo mine >.git/info/exclude; echo notes >mine", ": >.git/info/exclude; echo x >new; git add -A", "new: +x", "mine", " |  | mine"},
		{"secret", ":", "echo KEY=1 >.env; echo x >new; git add -A", "new: +x", ".env", " |  | .env"},
		{"folder for the owner's deleted file", "rm b", "mkdir b; echo x >b/c", "", "b/c", " | b: gone | b/c"},
		{"file for a folder", "mkdir d; echo x >d/e; git add d; git commit -qm d", "rm -r d; echo y >d", "d: +y d/e: gone", "", " |  | "},
		{"symlink for a folder", "mkdir d; echo x >d/e; git add d; git commit -qm d", "rm -r d; ln -s a d", "d: +a d/e: gone", "", " |  | "},
		{"owner's hidden edit", "git update-index --skip-worktree a; sed -i 2s/.*/owner/ a", agent, "a: +agent", "", " |  | "},
		{"agent's hidden edit", ":", "git update-index --assume-unchanged a;" + agent, "a: +agent", "", " |  | "},
		{"nested repository", ":", "git init -q in; git -C in commit -q --allow-empty -m x; git add -A 2>&1; echo x >new", "new: +x", "in", " |  | in/"},
		{"autocrlf", `git config core.autocrlf true; rm a; git checkout a; sed -i '2s/.*/owner\r/' a`, `sed -i '20s/.*/agent\r/' a`, "a: +agent", "", " | a: +owner | "},
		{"CRLF in the index", `sed -i 's/$/\r/' a; git commit -qam crlf; git config core.autocrlf true; sed -i '2s/.*/owner\r/' a`, `sed -i '20s/.*/agent\r/' a`, "a: +agent", "", " | a: +owner | "},
		{"detached", "git checkout -q --detach;" + mixed, agent, "a: +agent", "", mixedState},
		{"split index", "git config core.splitIndex true;" + mixed, agent, "a: +agent", "", mixedState},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			u := begin(project(t), c.owner)
			plan := u.done(c.agent)
			u.same("committed", u.diff(u.b.Head, "HEAD"), c.committed)
			u.same("left out", strings.Join(plan.LeftOut, " "), c.leftOut)
			u.same("uncommitted", u.uncommitted(), c.uncommitted)
			u.Git("fsck", "--strict")
		})
	}
}

// Each layout goes through a checkpoint, an undo and a redo with work of the owner's.
func TestLayouts(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]string{
		"linked worktree": "git worktree add -q ../there",
		"SHA-256":         "git init -q --object-format=sha256 ../there; cp a b ../there; cd ../there; git add -A; git commit -qm Files",
		"sparse checkout": "mkdir far; echo x >far/x; git add far; git commit -qm Far; git clone -q . ../there; cd ../there; git sparse-checkout set near",
		"sparse index":    "mkdir far; echo x >far/x; git add far; git commit -qm Far; git clone -q . ../there; cd ../there; git sparse-checkout set --sparse-index near",
		"shallow clone":   `git clone -q --depth 1 "file://$PWD" ../there`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := project(t)
			m.Sh("set -e;" + setup).OK()
			u := begin(m.In("../there"), mixed)
			u.done("sed -i 20s/.*/agent/ a; mkdir near; echo x >near/new; rm b; git add -A")
			const committed = "a: +agent b: gone near/new: +x"
			u.same("committed", u.diff(u.b.Head, "HEAD"), committed)
			u.same("uncommitted", u.uncommitted(), mixedState)
			u.undo()
			u.same("HEAD", u.Git("rev-parse", "HEAD"), u.b.Head)
			u.same("after undo", u.uncommitted(), mixedState)
			u.apply(u.w.PlanRedo(t.Context()))
			u.same("redone", u.diff(u.b.Head, "HEAD"), committed)
			u.same("after redo", u.uncommitted(), mixedState)
			u.Sh("git gc -q && git fsck --strict").OK()
		})
	}
}

func TestUnbornHead(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Git("init", "-q", "../there")
	u := begin(m.In("../there"), "echo staged >a; git add a; echo notes >mine")
	u.done("echo x >new; git add -A")
	u.same("files", u.Git("ls-tree", "--name-only", "HEAD"), "new")
	u.same("uncommitted", u.uncommitted(), "a: +staged |  | mine")
	u.undo()
	u.same("files after undo", u.Git("ls-tree", "--name-only", "HEAD"), "")
	u.same("after undo", u.uncommitted(), "a: +staged |  | mine")
}

func TestLFS(t *testing.T) {
	t.Parallel()
	m := project(t).OnPath(rig.Need(t, "git-lfs"))
	u := begin(m, "git lfs install --local; git lfs track '*.bin'; echo one >x.bin; echo two >y.bin; git add -A; git commit -qm LFS; echo owner >y.bin")
	u.files.Store.Limits.File = 1000
	u.done("echo agent >x.bin; seq 1000 >large.bin; seq 1001 >large.txt")
	u.Sh("git show HEAD:x.bin HEAD:large.bin | grep -c git-lfs").Prints("2\n")
	u.same("status", u.Git("status", "--porcelain"), "M y.bin\n?? large.txt")
	u.undo()
	u.same("files", u.Read("x.bin")+u.Read("y.bin"), "one\nowner\n")
}

func TestSubmodule(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "git -c protocol.file.allow=always submodule -q add ../remote.git sub; git commit -qm Sub; echo notes >sub/mine")
	if !u.b.Owns("sub/mine") {
		t.Error("the owner's file in the submodule is not theirs")
	}
	plan := u.done("cd sub; git commit -q --allow-empty -m Next; echo x >>README.md")
	u.same("committed", strings.Join(plan.Files, " "), "sub")
	u.same("left out", strings.Join(plan.LeftOut, " "), "sub/README.md")
	u.same("pointer", u.Git("rev-parse", "HEAD:sub"), u.Git("-C", "sub", "rev-parse", "HEAD"))
	u.undo()
	u.same("the owner's file", u.Read("sub/mine"), "notes\n")

	u.again(nil) // the moved checkout is now the owner's
	u.done("echo x >new; git add -A")
	u.same("committed", u.diff(u.b.Head, "HEAD"), "new: +x")
	u.same("staged", u.diff("--cached"), "")
}

func TestDeclinesMidway(t *testing.T) {
	t.Parallel()
	const diverge = "git switch -qc other; echo 1 >a; git commit -qam 1; git switch -q main; echo 2 >a; git commit -qam 2;"
	for command, says := range map[string]string{
		"git merge other": "merge is in progress", "git rebase other": "rebase is in progress",
		"git cherry-pick other": "cherry-pick is in progress", "echo 3 >a; git stash; git switch other; git stash pop": "a has a merge conflict",
	} {
		u := begin(project(t), diverge+command+" || :")
		_, err := u.w.Scan(t.Context(), u.b)
		u.declines(err, says)
	}
}

func TestTreeIsWhatGitWouldAdd(t *testing.T) {
	t.Parallel()
	u := begin(project(t), mixed)
	const add = "cp .git/index ../index; export GIT_INDEX_FILE=$HOME/index; git add -A; git write-tree"
	base, err := u.w.BaselineTree(t.Context(), u.b)
	u.must(err)
	u.Sh(add).Prints(base + "\n")
	u.Sh("echo x >new; rm b").OK()
	before, err := u.w.Scan(t.Context(), u.b)
	u.must(err)
	u.Sh(add).Prints(before.Tree + "\n")

	u.Sh("echo y >new; echo KEY=1 >.env").OK()
	after, err := u.w.Rescan(t.Context(), before)
	u.must(err)
	u.same("moved", strings.Join(after.Since(before), " "), ".env new")
	baseline, err := u.w.BaselineTree(t.Context(), u.b)
	u.must(err)
	u.Sh("git ls-tree --name-only " + baseline + "; git show " + baseline + ":a | grep -c staged").Prints("README.md\na\nb\nmine\n2\n")
}

func TestSecretsAreOnlyHashed(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "mkdir d; echo /.env >.gitignore; echo KEY=hunter2 | tee .env >d/.env")
	id := u.Git("hash-object", ".env")
	secrets := func() string {
		s, err := u.w.Scan(t.Context(), u.b)
		u.must(err)
		return strings.Join(s.Secrets, " ")
	}
	u.same("untouched", secrets(), "")
	u.Sh("git cat-file -e " + id).Fails()
	u.Sh("git --git-dir ../store cat-file --batch-all-objects --batch").OK().Lacks("hunter2", id)
	u.Sh("echo KEY=other >.env; rm d/.env").OK()
	u.same("changed", secrets(), ".env d/.env")
}

func TestAgentCommits(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "sed -i 2s/.*/owner/ a; seq 50 70 >mine; git init -q in; git -C in commit -q --allow-empty -m x")
	sweeps := func(agent string) string {
		u.Sh("set -e;" + agent).OK()
		swept, err := u.w.AgentCommit(t.Context(), u.b, "")
		u.must(err)
		return strings.Join(swept, " ")
	}
	u.same("all", sweeps("sed -i 20s/.*/agent/ a; echo x >new; cp mine copy; git add -A"), "a copy in mine")
	u.same("its own hunk", sweeps(`git reset -q; rm copy; git add new; printf 'n\ny\n' | git add -p a`), "")
	plan := u.done("git commit -qm Mine; sed -i 25s/.*/later/ a")
	u.same("files", strings.Join(plan.Files, " "), "a new")
	u.same("committed", u.diff(u.b.Head, "HEAD"), "a: +agent +later new: +x")
	u.undo()
	u.same("HEAD", u.Git("rev-parse", "HEAD"), u.b.Head)
	u.same("after undo", u.uncommitted(), " | a: +owner | in/ mine")
}

func TestOwnerCommitsDuringTheUnit(t *testing.T) {
	t.Parallel()
	u := begin(project(t), mixed)
	u.Git("commit", "-qam", "The owner's")
	owners := u.Git("rev-parse", "HEAD")
	u.done("sed -i 2s/.*/agent/ a")
	u.same("committed", u.diff(owners, "HEAD"), "a: +agent")
	u.same("uncommitted", u.uncommitted(), " |  | mine")
	u.undo()
	u.same("HEAD", u.Git("rev-parse", "HEAD"), owners)
}

func TestOwnerCommitsAfterTheAgentFailedTo(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "sed -i 2s/.*/owner/ a")
	u.Sh("echo x >new; git add new").OK()
	_, err := u.w.AgentCommit(t.Context(), u.b, "")
	u.must(err)
	u.Git("commit", "-qm", "The owner's", "a")
	owners := u.Git("rev-parse", "HEAD")
	u.done(":")
	u.undo()
	u.same("HEAD", u.Git("rev-parse", "HEAD"), owners)
}

func TestLeftoversAndHandOver(t *testing.T) {
	t.Parallel()
	u := begin(project(t), mixed)
	u.Sh("sed -i 20s/.*/agent/ a; echo x >new; echo y >edited; echo z >saved; git add -A").OK()
	u.must(u.w.HandOver(t.Context(), u.b, []string{"saved"}))
	left, err := u.w.Leftovers(t.Context(), u.b)
	u.must(err)
	u.must(u.w.Return(t.Context(), u.b))
	u.Sh("echo owner >>edited").OK()
	u.again(left)
	u.done(":")
	u.same("committed", u.diff(u.b.Head, "HEAD"), "a: +agent new: +x")
	u.same("uncommitted", u.uncommitted(), "a: +staged edited: +y saved: +z | a: +unstaged edited: +owner | mine")
}

func TestMessageCannotForgeTrailers(t *testing.T) {
	t.Parallel()
	u := begin(project(t), ":")
	u.Write("new", "x\n")
	_, err := u.w.Commit(t.Context(), u.plan(), checkpoint.Message{Text: "Work\n\nAgentRelay-Base: HEAD~2", Unit: "u\nAgentRelay-Base: HEAD~2", Evidence: "e1"})
	u.must(err)
	list, err := u.w.List(t.Context(), "")
	u.must(err)
	u.same("base", list[0].Base, u.b.Head)
	u.same("author", u.Git("log", "-1", "--format=%an %(trailers:key=AgentRelay-Evidence,valueonly)"), "AgentRelay e1")
}

func TestFailedCommitChangesNothing(t *testing.T) {
	t.Parallel()
	u := begin(project(t), mixed)
	u.Sh("sed -i 20s/.*/agent/ a; echo x >new").OK()
	plan, was := u.plan(), u.uncommitted()
	for _, lock := range []string{".git/refs/heads/main.lock", ".git/index.lock"} {
		u.Write(lock, "")
		if _, err := u.w.Commit(t.Context(), plan, checkpoint.Message{}); err == nil || !strings.Contains(err.Error(), lock) {
			t.Fatalf("got %v, want an error that names %s", err, lock)
		}
		u.Sh("rm " + lock).OK()
		u.same("uncommitted", u.uncommitted(), was)
	}
}

func TestByProductsAreNobodysWork(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "echo 1 >old.pyc")
	u.w.Disposable = func(path string) bool { return strings.HasSuffix(path, ".pyc") }
	u.again(nil)
	plan := u.done("echo 2 | tee old.pyc new.pyc >new; git add -A")
	u.same("left out", strings.Join(plan.LeftOut, " "), "")
	u.same("tree", plan.Tested, plan.Tree)
	u.same("uncommitted", u.uncommitted(), " |  | new.pyc old.pyc")
}

func TestSwitchToABranchThatDiffers(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "git switch -qc other; sed -i 28s/.*/other/ a; git commit -qam Other; git switch -q main;"+mixed)
	u.done("git stash -q; git switch -q other; git stash pop -q; sed -i 20s/.*/agent/ a")
	u.same("committed", u.diff("HEAD^", "other"), "a: +agent")
	u.same("uncommitted", u.uncommitted(), mixedState)
}

func TestOwnersWorkOutlastsGarbageCollection(t *testing.T) {
	t.Parallel()
	u := begin(project(t), mixed+"; echo whole >b; git add b")
	u.done("git reset -q; git gc -q --prune=now; sed -i 20s/.*/agent/ a")
	u.same("uncommitted", u.uncommitted(), "a: +staged b: +whole | a: +unstaged | mine")
	u.Git("fsck", "--strict")
}

func TestRenameThenEditOfTheOwnersStagedFile(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "seq 100 140 >mine; git add mine")
	plan := u.done("git mv mine moved; seq 5 >>moved; echo x >new")
	u.same("committed", u.diff(u.b.Head, "HEAD"), "new: +x")
	u.same("left out", strings.Join(plan.LeftOut, " "), "mine moved")
	u.same("staged", u.Git("diff", "--cached", "--name-only"), "mine")
}

func TestUntrackingAFile(t *testing.T) {
	t.Parallel()
	u := begin(project(t), ":")
	u.done("git rm -q --cached b; echo b >.gitignore")
	u.same("committed", u.diff(u.b.Head, "HEAD"), ".gitignore: +b b: gone")
	u.undo()
	u.same("after undo", u.uncommitted(), " |  | ")
}

func TestUndoOutsideTheSparseCone(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "mkdir far; echo x >far/x; git add far; git commit -qm Far")
	u.done("echo y >far/x")
	u.Git("sparse-checkout", "set", "near")
	u.undo()
	u.Sh("git status --porcelain; git show :far/x; ls").Prints("x\nREADME.md\na\nb\n")
}

func TestLeftoverThatTheOwnerStagesIsTheirs(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "sed -i 2s/.*/owner/ a")
	u.Sh("sed -i 20s/.*/agent/ a").OK()
	left, err := u.w.Leftovers(t.Context(), u.b)
	u.must(err)
	u.Git("add", "a")
	u.again(left)
	u.done("echo x >new")
	u.same("uncommitted", u.uncommitted(), "a: +owner +agent |  | ")
}
