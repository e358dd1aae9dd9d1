package checkpoint_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/rig"
	"agentrelay/internal/snapshot"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A unit is a scratch project with a baseline.
type unit struct {
	*rig.Machine
	w     *checkpoint.Workspace
	files *snapshot.Tree
	b     *checkpoint.Baseline
}

func isSecret(file string) bool { return path.Base(file) == ".env" }

// project has the files a and b, each with the lines 1 to 30.
func project(t *testing.T) *rig.Machine {
	t.Helper()
	m := rig.New(t)
	m.Sh("seq 30 >a; seq 30 >b; git add -A; git commit -qm Files").OK()
	return m
}

// begin starts a unit in m, after the owner's shell text.
func begin(m *rig.Machine, owner string) *unit {
	m.T.Helper()
	m.Sh("set -e; " + owner).OK()
	r, store := m.Repo(), snapshot.Open(m.Home+"/store")
	u := &unit{Machine: m, w: checkpoint.New(r, store, isSecret), files: &snapshot.Tree{Store: store, Repo: r, Forbidden: isSecret}}
	u.again(nil)
	return u
}

// again takes a new baseline, which goes through JSON as it does in the daemon.
func (u *unit) again(left *checkpoint.Leftovers) {
	u.T.Helper()
	b, err := u.w.Begin(u.T.Context(), "test", left)
	u.must(err)
	text, err := json.Marshal(b)
	u.must(err)
	u.b = nil
	u.must(json.Unmarshal(text, &u.b))
}

func (u *unit) must(err error) {
	u.T.Helper()
	if err != nil {
		u.T.Fatal(err)
	}
}

func (u *unit) plan() *checkpoint.Plan {
	u.T.Helper()
	before, err := u.w.Scan(u.T.Context(), u.b)
	u.must(err)
	after, err := u.w.Rescan(u.T.Context(), before)
	u.must(err)
	u.same("changes between two scans", strings.Join(after.Since(before), " "), "")
	plan, err := u.w.Plan(u.T.Context(), after)
	u.must(err)
	return plan
}

// done runs the agent's shell text, and makes the checkpoint.
func (u *unit) done(agent string) *checkpoint.Plan {
	u.T.Helper()
	u.Sh("set -e; " + agent).OK()
	plan := u.plan()
	if plan.Empty() {
		u.must(u.w.Return(u.T.Context(), u.b))
		return plan
	}
	_, err := u.w.Commit(u.T.Context(), plan, checkpoint.Message{Text: "Work", Unit: "u1", Evidence: "e1"})
	u.must(err)
	return plan
}

func (u *unit) apply(m *checkpoint.Move, err error) {
	u.T.Helper()
	u.must(err)
	u.must(u.w.Apply(u.T.Context(), m))
}

func (u *unit) undo() {
	u.T.Helper()
	u.apply(u.w.PlanUndo(u.T.Context(), "", false))
}

func (u *unit) declines(err error, text string) {
	u.T.Helper()
	if _, ok := errors.AsType[*checkpoint.Declined](err); !ok || !strings.Contains(err.Error(), text) {
		u.T.Fatalf("got %v, want a refusal with %q", err, text)
	}
}

func (u *unit) same(what, got, want string) {
	u.T.Helper()
	if got != want {
		u.T.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// diff sums up a diff as its changed files, modes and lines.
func (u *unit) diff(args ...string) string {
	u.T.Helper()
	var words []string
	for line := range strings.Lines(u.Git(append([]string{"diff", "--no-renames", "-U0"}, args...)...)) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "diff --git"):
			words = append(words, line[strings.LastIndex(line, " b/")+3:]+":")
		case strings.HasPrefix(line, "new mode"):
			words = append(words, line[len("new mode "):])
		case strings.HasPrefix(line, "deleted file"):
			words = append(words, "gone")
		case strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++"):
			words = append(words, line)
		}
	}
	return strings.Join(words, " ")
}

// uncommitted sums up what is staged, unstaged and untracked.
func (u *unit) uncommitted() string {
	u.T.Helper()
	untracked := strings.Fields(u.Git("ls-files", "--others", "--exclude-standard"))
	return fmt.Sprintf("%s | %s | %s", u.diff("--cached"), u.diff(), strings.Join(untracked, " "))
}
