package snapshot_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/rig"
	"agentrelay/internal/snapshot"
)

func TestMain(m *testing.M) { rig.Main(m) }

type project struct {
	*rig.Machine
	*snapshot.Tree
}

func newProject(t *testing.T, setup string) project {
	t.Helper()
	m := rig.New(t)
	m.Sh("set -e;" + setup).OK()
	return project{m, &snapshot.Tree{Store: snapshot.Open(m.Home + "/store"), Repo: m.Repo(), Forbidden: func(path string) bool { return strings.HasSuffix(path, ".env") }}}
}

func (p project) save(paths ...string) *snapshot.Snapshot {
	p.T.Helper()
	snap, err := p.Save(p.T.Context(), snapshot.Request{Reason: "test", Paths: paths, Staged: true})
	if err != nil {
		p.T.Fatal(err)
	}
	return snap
}

func (p project) restore(id string, paths ...string) *snapshot.Restored {
	p.T.Helper()
	restored, err := p.Restore(p.T.Context(), id, paths)
	if err != nil {
		p.T.Fatal(err)
	}
	return restored
}

func (p project) refusesToRestore(says, id string, paths ...string) {
	p.T.Helper()
	if _, err := p.Restore(p.T.Context(), id, paths); err == nil || !strings.Contains(err.Error(), says) {
		p.T.Errorf("got %v, want an error with %q", err, says)
	}
}

func (p project) skipped(snap *snapshot.Snapshot, want string) {
	p.T.Helper()
	if got := fmt.Sprint(snap.Skipped); got != want {
		p.T.Errorf("skipped %s, want %s", got, want)
	}
}

const listing = "find . -name .git -prune -o ! -type d -printf '%p %m %l %s\\n' | sort; git status --porcelain; git diff --cached"

func TestSaveAndRestore(t *testing.T) {
	t.Parallel()
	p := newProject(t, `mkdir -p d/e; printf '\0\r\n' >d/e/bin; chmod 700 d/e/bin; ln -s /etc/passwd d/link; : >"$(printf 'bad\377')"
		echo staged >README.md; git add README.md; echo unstaged >README.md; mkfifo ../pipe`)
	was := p.Sh(listing).Stdout
	p.save(p.Project, p.Home+"/pipe", ".git")
	p.Sh("git reset -q --hard; git clean -qfd").OK()
	restored := p.restore("")
	p.Sh(listing).Prints(was)
	p.restore(restored.Saved)
	p.Sh("cat README.md; git --git-dir ../store fsck --strict 2>/dev/null").OK().Prints("# Project\n")
	if snap := p.save("missing"); snap != nil {
		t.Errorf("a snapshot of nothing: %+v", snap)
	}
}

func TestRestorePicksTheLatestThatHoldsThePath(t *testing.T) {
	t.Parallel()
	p := newProject(t, "echo a >a; echo b >b")
	p.save("a")
	p.save("b")
	p.Sh("rm a b").OK()
	p.restore("", "a")
	p.Sh("ls").Prints("README.md\na\n")
	p.refusesToRestore("no snapshot", "", "c")
	p.refusesToRestore("no snapshot", "../key")
	p.refusesToRestore("not a file of the worktree", "", "../outside")
}

func TestSymlinksLeadNowhere(t *testing.T) {
	t.Parallel()
	p := newProject(t, "mkdir d ../outside; echo mine >d/f; echo private >../outside/f")
	id := p.save("d").ID
	p.Sh("rm -r d; ln -s ../outside d").OK()
	if snap := p.save("d/f"); snap != nil && snap.Count > 0 {
		t.Errorf("read through a symlink: %+v", snap)
	}
	p.restore(id)
	p.Sh("cat d/f ../outside/f").Prints("mine\nprivate\n")
}

func TestWhatIsNotSavedIsNamed(t *testing.T) {
	t.Parallel()
	p := newProject(t, "echo KEY=hunter2 >.env; echo small >large")
	p.Store.Limits.File = 100
	small := p.save("large")
	p.Sh("seq 100 >large").OK()
	p.skipped(p.save("."), "[{.env a forbid_path} {large too large to save}]")
	p.Sh("git --git-dir ../store cat-file --batch-all-objects --batch").OK().Lacks("hunter2")
	p.refusesToRestore("too large", "", "large")
	p.refusesToRestore("can't be saved", small.ID)
	p.Sh("wc -l <large").Prints("100\n")
}

func TestManyFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t, `mkdir src node_modules data; for i in $(seq 400); do echo $i >src/$i; : >node_modules/$i; done
		git add src; git commit -qm Many; printf 'data\nset' >.git/info/exclude; mkdir set; (cd set; touch $(seq 2001))
		 echo precious >data/x; echo edit >src/1; rm src/2; echo new >src/new`)
	snap := p.save(".")
	p.skipped(snap, "[{node_modules a large folder of packages or build output} {set too large to save}]")
	if snap.Count != 3 {
		t.Errorf("stored %d files, want the 3 that are not committed", snap.Count)
	}
	p.Sh("rm -r node_modules set").OK()
	was := p.Sh(listing).Stdout
	p.Sh("rm -r src data").OK()
	p.restore("")
	p.Sh(listing).Prints(was)
}

func TestPruningSparesOpenBaselines(t *testing.T) {
	t.Parallel()
	p := newProject(t, "echo mine >mine")
	p.Store.Limits = snapshot.Limits{Bytes: 400 << 10, Snapshots: 8, File: 1 << 20}
	w := checkpoint.New(p.Tree.Repo, p.Store, p.Forbidden)
	baseline, err := w.Begin(t.Context(), "open", nil)
	if err != nil {
		t.Fatal(err)
	}
	fill := func(size int) {
		for range 12 {
			data := make([]byte, size)
			_, _ = rand.Read(data)
			p.Machine.Write("f", string(data))
			p.save("f")
		}
	}
	fill(100 << 10)
	p.Sh(`test "$(du -sb ../store/objects/*/* | awk '{n += $1} END {print n}')" -le 409600 && git --git-dir ../store fsck && rm mine`).OK()
	p.restore(baseline.Snapshots[0])
	p.Sh("cat mine").Prints("mine\n")
	if err := w.Release(baseline); err != nil {
		t.Fatal(err)
	}
	if _, err := w.Begin(t.Context(), "next", nil); err != nil {
		t.Fatal(err)
	}
	fill(1)
	if list, _ := p.List(); len(list) > 8 {
		t.Errorf("%d snapshots are left", len(list))
	}
	if _, err := p.Store.Load(baseline.Snapshots[0]); !errors.Is(err, snapshot.ErrNotFound) {
		t.Errorf("the released baseline: %v", err)
	}
	p.Machine.Write("f", strings.Repeat("x", 300<<10))
	p.skipped(p.save("f"), "[{f no room in the snapshot}]")
}

func TestStoresInParallel(t *testing.T) {
	t.Parallel()
	p := newProject(t, ":")
	var group sync.WaitGroup
	for i := range 8 {
		own, name := *p.Tree, fmt.Sprint("file", i)
		p.Machine.Write(name, "text")
		own.Store = snapshot.Open(p.Home + "/store")
		group.Go(func() {
			if _, err := own.Save(t.Context(), snapshot.Request{Paths: []string{name}}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if list, err := p.List(); len(list) != 8 {
		t.Errorf("%d snapshots, %v", len(list), err)
	}
}

func TestARepeatIsNotSavedAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, "echo one >f")
	first, repeat := p.save("f"), p.save("f")
	p.Machine.Write("f", "two\n")
	if changed := p.save("f"); repeat.ID != first.ID || changed.ID == first.ID {
		t.Errorf("got snapshots %s, %s and %s", first.ID, repeat.ID, changed.ID)
	}
}

func TestFailedSaveIsAnError(t *testing.T) {
	t.Parallel()
	p := newProject(t, "echo in the way >../store")
	if _, err := p.Save(t.Context(), snapshot.Request{Paths: []string{"README.md"}}); err == nil {
		t.Error("no error")
	}
}

func TestRecover(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		p := newProject(t, "rm -rf .git; git init -q --object-format="+format+"; git add -A; git commit -qm One; git gc -q; git tag -am v v1")
		begin := func() string {
			b, err := checkpoint.New(p.Tree.Repo, p.Store, p.Forbidden).Begin(t.Context(), "", nil)
			if err != nil {
				t.Fatal(err)
			}
			return b.Snapshots[0]
		}
		recoverFrom := func(id string) {
			if _, err := p.Recover(t.Context(), id); err != nil {
				t.Fatal(err)
			}
		}
		begin()
		p.Sh("git switch -qc topic; git commit -q --allow-empty -m Two; git gc -q; git commit -q --allow-empty -m Three; echo mine >>README.md").OK()
		const state = "git fsck --strict && git for-each-ref && git status -sb"
		was, tip, id := p.Sh(state).OK().Stdout, p.Git("rev-parse", "HEAD"), begin()
		p.Sh("rm -rf .git").OK()
		recoverFrom("")
		p.Sh(state).Prints(was)

		p.Sh("rm -rf .git; git init -q --object-format=" + format + "; git commit -q --allow-empty -m Fresh").OK()
		begin()
		recoverFrom(id)
		p.Sh("git fsck --strict && git rev-parse recovered/" + id + "/heads/topic && git log --format=%s").Prints(tip + "\nFresh\n")
	}
}

// A power cut can leave any file that was being written empty, or cut short.
func TestATornSnapshotHarmsNoOther(t *testing.T) {
	t.Parallel()
	for _, files := range []string{"objects", "refs", "usage"} {
		for _, size := range []string{"0", "20"} {
			p := newProject(t, "echo old >a; seq 1000 >b")
			p.save("a")
			p.Sh("find ../store -type f -exec touch -d yesterday {} +").OK()
			p.save("b")
			p.Sh("find ../store/" + files + " -type f -mmin -60 -exec truncate -s " + size + " {} +; rm a").OK()
			p.restore("", "a")
			p.save("b")
			p.Sh("rm b").OK()
			p.restore("", "b")
			p.Sh("cat a; wc -l <b").Prints("old\n1000\n")
		}
	}
}
