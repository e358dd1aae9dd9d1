package checkpoint_test

import (
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

func TestUndoRefusesToDiscard(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ later, says string }{
		"an edit to the agent's line":    {"sed -i 20s/.*/owner/ a", "work in a"},
		"a staged edit to it":            {"sed -i 20s/.*/owner/ a; git add a; sed -i 20s/.*/agent/ a", "work in a"},
		"an edit to the agent's file":    {"echo owner >>new", "work in new"},
		"an ignored file":                {"echo b >.git/info/exclude; echo owner >b", "work in b"},
		"an ignored file in a folder":    {"echo b >.git/info/exclude; mkdir b; echo owner >b/c", "work in b/c"},
		"a later commit":                 {"git commit -q --allow-empty -m Later", "(Later) came after"},
		"a checkpoint that was reworded": {"git commit -q --amend -m Mine", "no checkpoint"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := begin(project(t), ":")
			u.done("sed -i 20s/.*/agent/ a; echo x >new; rm b")
			previewed, err := u.w.PlanUndo(t.Context(), "", false)
			u.must(err)
			u.Sh(c.later).OK()
			was := u.uncommitted() + u.Git("rev-parse", "HEAD")
			_, err = u.w.PlanUndo(t.Context(), "", false)
			u.declines(err, c.says)
			u.declines(u.w.Apply(t.Context(), previewed), "")
			u.same("state", u.uncommitted()+u.Git("rev-parse", "HEAD"), was)
		})
	}
}

func TestUndoAndRedoNextToTheOwnersLines(t *testing.T) {
	t.Parallel()
	u := begin(project(t), mixed+"; echo owner >>a")
	was := u.Read("a") + u.Git("show", ":a")
	u.done("sed -i '3s/.*/three/; 9d' a; echo agent >>a")
	u.same("committed", u.diff(u.b.Head, "HEAD"), "a: +three +agent")
	done := u.Read("a") + u.Git("show", ":a")
	u.undo()
	u.same("after undo", u.Read("a")+u.Git("show", ":a"), was)
	u.apply(u.w.PlanRedo(t.Context()))
	u.same("after redo", u.Read("a")+u.Git("show", ":a"), done)
}

func TestOnlyTheLatestUndoneAreKept(t *testing.T) {
	t.Parallel()
	u := begin(project(t), `for i in $(seq 120); do echo "create refs/agentrelay/undone/$i HEAD"; done | git update-ref --stdin
		git symbolic-ref refs/agentrelay/undone/zz refs/heads/main`)
	u.done("echo x >new")
	u.undo()
	u.Sh("git for-each-ref refs/agentrelay | wc -l").Prints("100\n")
	u.apply(u.w.PlanRedo(t.Context()))
	u.same("redone", u.diff(u.b.Head, "main"), "new: +x")
}

func TestUndoOfAFileThatWasOnlyTouched(t *testing.T) {
	t.Parallel()
	u := begin(project(t), ":")
	u.done("sed -i 20s/.*/agent/ a")
	u.Sh("touch -d yesterday a").OK()
	u.undo()
	u.Sh("git diff-index HEAD; grep -c agent a").Prints("0\n")
}

func TestUndoByRevert(t *testing.T) {
	t.Parallel()
	u := begin(project(t), mixed)
	start := u.b.Head
	u.done("sed -i 20s/.*/first/ a")
	u.again(nil)
	u.done("sed -i 20s/.*/second/ b")
	u.Git("push", "-q", "origin", "main")
	for _, want := range []string{"a: +first", ""} {
		u.undo()
		u.same("committed", u.diff(start, "HEAD"), want)
	}
	u.Git("merge-base", "--is-ancestor", "origin/main", "HEAD")
	for _, want := range []string{"a: +first", "a: +first b: +second"} {
		u.apply(u.w.PlanRedo(t.Context()))
		u.same("committed", u.diff(start, "HEAD"), want)
	}
	u.Sh("sed -i 2s/.*/owner/ b; git commit -qm Later b").OK()
	u.apply(u.w.PlanUndo(t.Context(), "", true))
	u.same("committed", u.diff(start, "HEAD"), "a: +first b: +owner")
	u.same("uncommitted", u.uncommitted(), mixedState)
}

func TestUndoKeepsBytesAndCanBeRestored(t *testing.T) {
	t.Parallel()
	u := begin(project(t), "git config core.autocrlf true; sed -i 2s/.*/owner/ a; chmod 600 a")
	was := u.Read("a")
	u.done("sed -i 20s/.*/agent/ a; echo x >new")
	u.undo()
	u.same("content", u.Read("a"), was)
	u.Sh("stat -c %a a; git reflog -1 --format=%gs | cut -d: -f1").Prints("600\nreset\n")
	_, err := u.files.Restore(t.Context(), "", nil)
	u.must(err)
	u.same("restored", u.uncommitted(), " | a: +owner +agent | new")
}

func TestAccept(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]string{
		"unsigned": ":",
		"signed": rig.Need(t, "ssh-keygen") + ` -q -N '' -t ed25519 -f ../key; git config gpg.format ssh; git config user.signingKey ~/key
			git config commit.gpgSign true; echo "owner@example.com $(cat ../key.pub)" >../signers; git config gpg.ssh.allowedSignersFile ~/signers`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			owner := begin(project(t), setup+"; git worktree add -qb agent/x ../there;"+mixed)
			start := owner.b.Head
			agent := begin(owner.In("../there"), ":")
			agent.done("sed -i 20s/.*/agent/ a")
			const facts = "--format=%T %an %(trailers)"
			want := agent.Git("log", "-1", facts)
			agent.Git("commit", "--no-gpg-sign", "-q", "--allow-empty", "-m", "Unproven")
			owner.apply(owner.w.PlanAccept(t.Context(), "agent/x"))
			owner.same("accepted", owner.Git("log", facts, start+"..HEAD"), want)
			_, err := owner.w.PlanAccept(t.Context(), "agent/x")
			owner.declines(err, "no checkpoint")

			owner.Sh("echo x >later; git add later; git commit -qm Later later").OK()
			agent.again(nil)
			agent.done("echo y >new")
			want = agent.Git("log", "-1", facts)
			owner.apply(owner.w.PlanAccept(t.Context(), "agent/x"))
			owner.same("merged", owner.Git("log", "-1", facts, "HEAD^2"), want)
			owner.same("committed", owner.diff(start, "HEAD"), "a: +agent later: +x new: +y")
			owner.same("uncommitted", owner.uncommitted(), mixedState)
			agent.same("the agent's tree", agent.uncommitted(), " |  | ")
			mark := map[string]string{"unsigned": "N", "signed": "G"}[name]
			owner.same("signatures", strings.ReplaceAll(owner.Git("log", "--format=%G?", start+"..HEAD"), "\n", ""), strings.Repeat(mark, 5))

			owner.Sh("echo z >new; git commit -qm Clash new").OK()
			agent.again(nil)
			agent.done("echo w >new")
			_, err = owner.w.PlanAccept(t.Context(), "agent/x")
			owner.declines(err, "both branches changed new")
		})
	}
}
