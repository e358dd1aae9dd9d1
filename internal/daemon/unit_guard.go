package daemon

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agentrelay/hooks"
	"agentrelay/internal/config"
	"agentrelay/internal/gate"
	"agentrelay/internal/journal"
	"agentrelay/internal/judge"
	"agentrelay/internal/run"
	"agentrelay/internal/unit"
	"agentrelay/internal/words"
)

// saveAtRisk snapshots what an allowed command would destroy. Its verdict has no
// Rule if the command may go on.
func (s *Server) saveAtRisk(ctx context.Context, q *question, root string, v judge.Verdict) judge.Verdict {
	if s.journal == nil || len(v.AtRisk) == 0 {
		return judge.Verdict{}
	}
	tree, err := s.unitsIn(q.caller, root)
	var saved unit.Saved
	if err == nil {
		command := q.event.Command
		if command == "" {
			command = commandText(q.Argv)
		}
		saved, err = tree.SaveAtRisk(ctx, s.redactor(q.Env).Clip(command, 200), v.AtRisk, v.StagedAtRisk)
	}
	if err != nil {
		return judge.Verdict{
			Rule: config.GitDiscard, Reason: "the files that this would destroy could not be saved first: " + err.Error(),
			Instead: "Leave them as they are, and tell the owner.",
		}
	}
	if q.event.Snapshot = saved.ID; len(saved.Unsaved) > 0 {
		s.record(journal.Event{Kind: journal.Gap, Run: q.runID(), Text: "the snapshot before a command left out " + gate.List(saved.Unsaved)})
	}
	return judge.Verdict{}
}

// commitsOwnersWork objects to a commit that would sweep in the owner's uncommitted work.
func commitsOwnersWork(ctx context.Context, s *Server, h gitHook, files []hooks.StagedFile) judge.Verdict {
	tree, err := s.unitsIn(h.caller, h.TreeOf(h.Dir))
	var swept []string
	if err == nil {
		err = s.leaveSaves(ctx, h.caller, tree.Root)
	}
	if err == nil {
		swept, err = tree.AgentCommit(ctx, files)
	}
	switch {
	case err != nil:
		return judge.Verdict{
			Rule: config.GitDiscard, Reason: "it is not known whether this commit holds the owner's work: " + err.Error(),
			Instead: "Run `agentrelay done`, which commits your changes alone.",
		}
	case len(swept) == 0:
		return judge.Verdict{}
	}
	const most = 20
	return judge.Verdict{
		Rule: config.GitDiscard, Reason: "the commit would include the owner's uncommitted work in " + gate.List(swept),
		Instead: fmt.Sprintf("Leave out %s by naming your own files, as in `git commit -- FILE…`, or run `agentrelay done`, which commits your changes alone.",
			words.Join(swept[:min(len(swept), most)])),
	}
}

// verifyPush decides on an agent's push under push: verified.
func (s *Server) verifyPush(ctx context.Context, h gitHook, push hooks.GitPush) error {
	if s.journal == nil || h.run != nil && h.run.Chore {
		return unit.Refusal("this push can't be verified from here")
	}
	tree, err := s.unitsIn(h.caller, h.TreeOf(h.Dir))
	if err != nil {
		return err
	}
	return tree.VerifyPushes(ctx, push)
}

// endOrphanedUnits ends the units of runs that died while there was no daemon.
// The journal's last write is the last time that they can have been seen alive.
func (s *Server) endOrphanedUnits() {
	open, _ := unit.ListOpen(s.dir) // a damaged one is reported when its tree is used
	for _, u := range open {
		if u.Run == "" || slices.ContainsFunc(run.List(s.dir), func(r run.Record) bool { return r.ID == u.Run && r.Alive() }) {
			continue
		}
		lastSeen := u.Began
		files, _ := os.ReadDir(s.dir.Journal())
		if len(files) > 0 {
			if info, err := os.Stat(filepath.Join(s.dir.Journal(), files[len(files)-1].Name())); err == nil {
				lastSeen = info.ModTime()
			}
		}
		s.endUnit(run.Record{ID: u.Run, Tree: u.Tree}, lastSeen)
	}
}

// endUnit ends the unit that a run has left open. See [unit.Ending.LastSeen].
func (s *Server) endUnit(r run.Record, lastSeen time.Time) {
	t, err := s.inForce()
	if err != nil || r.Chore {
		return
	}
	tree, err := s.unitsIn(caller{trusted: t}, r.Tree)
	if err != nil {
		return // the worktree is gone
	}
	_ = s.leaveSaves(context.WithoutCancel(s.life), caller{trusted: t}, r.Tree) // the unit must end all the same
	if _, err := tree.End(context.WithoutCancel(s.life), unit.Ending{Run: r.ID, CutShort: true, Why: "its run was cut short", LastSeen: lastSeen}); err != nil {
		s.log.Error("a run's unit could not be ended", "run", r.ID, "error", err)
	}
}
