package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

// BenchmarkTree holds the commands that look at the whole tree against git's own
// work in a clone of it.
func BenchmarkTree(b *testing.B) {
	generated := func(files int) func(*rig.Machine) {
		return func(m *rig.Machine) {
			for i := range files {
				m.Write(fmt.Sprintf("src/%d/%d/file%d", i/1000, i/50, i), strings.Repeat(strconv.Itoa(i)+"\n", 20))
			}
		}
	}
	b.Run("500", func(b *testing.B) { benchTree(b, generated(500)) })
	b.Run("go-cmd", func(b *testing.B) {
		benchTree(b, func(m *rig.Machine) {
			m.Exec("sh", "-c", `cp -RL "$0" src && chmod -R u+w src`, rig.GoRoot(b)+"/src/cmd").OK()
		})
	})
	b.Run("50000", func(b *testing.B) { benchTree(b, generated(50_000)) })
}

func benchTree(b *testing.B, fill func(*rig.Machine)) {
	m := rig.Installed(b, gateConfig("true"))
	fill(m)
	// Git reads a file again and again while it is as new as the index.
	m.Sh(`git config gc.auto 0 && git -c core.bigFileThreshold=1 add -A && git commit -qm Files && git clone -q -c gc.auto=0 . ../plain &&
		sleep 1 && git status -s && git -C ../plain status -s`).OK()
	plain, edits := m.In("../plain"), 0
	edit := func() {
		edits++
		m.Write("src/edited", strconv.Itoa(edits))
		plain.Write("src/edited", strconv.Itoa(edits))
	}
	git := func(name, text string) rig.Baseline {
		return rig.Baseline{Name: name, Run: plain.Quiet("sh", "-c", text)}
	}
	commit, status := git("add+commit", "git add -A && git commit -qm Edit"), git("git-status", "git status -s")
	begin, done := m.Quiet("agentrelay", "begin"), m.Quiet("agentrelay", "done")
	shimmed := func(text string) func() { return m.Shimmed().Quiet("sh", "-c", text) }

	b.Run("done", func(b *testing.B) { rig.CompareAfter(b, func() { begin(); edit() }, done, commit) })
	b.Run("undo+redo", func(b *testing.B) {
		begin()
		edit()
		done()
		commit.Run()
		rig.Compare(b, m.Quiet("sh", "-c", "agentrelay undo --yes && agentrelay undo --redo --yes"),
			git("reset-twice", "git reset -q --hard HEAD^ && git reset -q --hard ORIG_HEAD"))
	})
	b.Run("run", func(b *testing.B) { rig.Compare(b, m.Quiet("agentrelay", "run", "--", "true"), status) })
	b.Run("begin", func(b *testing.B) { rig.CompareAfter(b, done, begin, status) })
	b.Run("rm", func(b *testing.B) {
		begin()
		rig.CompareAfter(b, edit, shimmed("rm src/edited"), git("add+write-tree", "git add -A && git write-tree"))
	})
	b.Run("restore", func(b *testing.B) {
		edit()
		commit.Run()
		rig.CompareAfter(b, func() { edit(); shimmed("rm src/edited")() }, m.Quiet("agentrelay", "restore", "src/edited"), git("git-restore", "git restore src/edited"))
	})
	b.Run("checkout", func(b *testing.B) {
		begin()
		rig.CompareAfter(b, edit, shimmed("git checkout -q src/edited"), git("bare", "git checkout -q src/edited"))
	})
}

// BenchmarkAccept brings in one checkpoint and removes its worktree, on 500 files.
func BenchmarkAccept(b *testing.B) {
	m := gateProject(b, gateConfig("true"))
	m.Sh("mkdir src && cd src && seq 500 | xargs touch && git add -A && git commit -qm Files && git clone -q .. ../../plain").OK()
	plain := m.In("../plain")
	rig.CompareAfter(b, func() {
		m.Relay("run", "--worktree", "--", "sh", "-c", "echo more >> edited").OK()
		plain.Sh("git worktree add -qb side ../side && cd ../side && echo more >> edited && git add -A && git commit -qm Edit").OK()
	}, m.Quiet("agentrelay", "accept"), rig.Baseline{
		Name: "merge+remove", Run: plain.Quiet("sh", "-c", "git merge -q side && git worktree remove ../side && git branch -qd side"),
	})
}

// BenchmarkRemovingPackages measures the wait before `rm -rf node_modules`.
func BenchmarkRemovingPackages(b *testing.B) {
	m := gateProject(b, gateConfig("true"), ".gitignore", "node_modules\n")
	for i := range 10_000 {
		m.Write(fmt.Sprintf("../packages/%d/file%d", i%500, i), strconv.Itoa(i))
	}
	rig.CompareAfter(b, m.Quiet("sh", "-c", "cp -al ../packages node_modules && cp -al ../packages ../plain"),
		m.Shimmed().Quiet(m.State().Shims()+"/sh", "-c", "rm -rf node_modules"), rig.Baseline{Name: "rm", Run: m.Quiet("rm", "-rf", "../plain")})
}
