package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
)

const (
	leaveIt      = "Leave it, and tell the owner if it is in your way."
	undoYourself = "Undo your own changes by editing, or name only files that you alone changed."
)

func discardRefusal(reason, instead string) refusal {
	return refusal{rule: config.GitDiscard, reason: reason, instead: instead, fix: guardsLine("disable", string(config.GitDiscard))}
}

// refuseDiscard lets the owner's own hooks through: they stash and reset, and a
// refusal half-way would strand the edits.
func (c *check) refuseDiscard(reason, instead string) bool {
	return !c.OwnersHook && c.refuse(discardRefusal(reason, instead))
}

// discard applies git-discard.
func (c *check) discard(a *action.Action) {
	if c.outranked(config.GitDiscard) {
		return
	}
	r := c.repositoryOf(a.Git)
	if r.unknown {
		c.unknownDiscard(a)
		return
	}
	var err error
	switch a.Git.Op {
	case action.DropStash, action.DropRef, action.DropReflog, action.DropObjects, action.DropWorktree:
		if !r.scratch && (r.ours || !r.fresh) {
			err = c.dropHistory(a, r)
		}
	default:
		if !r.fresh && c.placeOf(r.root) != inScratch {
			err = c.discardFiles(a, r)
		}
	}
	if err != nil {
		c.refuseDiscard(fmt.Sprintf("what %s would drop can't be found out (%s)", subject(a), clip(err.Error())), leaveIt)
		c.treeAtRisk(r.root)
	}
	if a.Git.Op == action.DropStash {
		c.noteStep(a.Git, r)
	}
}

// treeAtRisk notes that anything in a worktree may be lost.
func (c *check) treeAtRisk(root string) {
	c.atRisk(root)
	c.verdict.StagedAtRisk = true
}

// seenLater reports whether a later layer will know what we don't. It sees the
// real arguments and folder, but not a list that git reads from its input.
func (c *check) seenLater(a *action.Action) bool {
	return c.Watched && a.Git != nil && (slices.ContainsFunc(a.Argv, hasHole) || hasHole(a.Git.Dir+a.Git.GitDir+a.Git.WorkTree))
}

// unknownDiscard judges a discard whose target is not known yet.
func (c *check) unknownDiscard(a *action.Action) {
	if !c.seenLater(a) {
		c.refuseDiscard(subject(a)+" drops work, and what it would hit can't be known before it runs",
			"List what you mean first, then name it in the command.")
		c.treeAtRisk(c.tree)
	}
}

func (c *check) discardFiles(a *action.Action, r repository) error {
	if r.gitDir == "" {
		if c.placeOf(r.root) == outside {
			c.refuseDiscard(subject(a)+" drops changes in "+c.show(r.root)+", outside the workspace", leaveIt)
		}
		return nil
	}
	if r.scratch { // a private git folder, pointed at files that are not its own
		r = c.repositoryAt(r.dir)
	}
	g := *a.Git
	known := !slices.ContainsFunc(g.Paths, hasHole)
	if !known {
		if c.seenLater(a) {
			return nil
		}
		g.Paths = widen(g.Paths)
	}
	hit, err := c.newLine(r).hits(&g)
	if err != nil {
		return err
	}
	owners, err := c.owners(r, hit.changed)
	if err != nil {
		return err
	}
	if owners = append(owners, hit.precious...); len(owners) > 0 {
		would := " would discard"
		if !known {
			would = " takes paths that can't be known, and could discard"
		}
		c.refuseDiscard(subject(a)+would+" the owner's uncommitted work in "+some(owners), undoYourself)
	}
	for _, rel := range slices.Concat(hit.changed, hit.spare) {
		c.atRisk(path.Join(r.root, rel))
	}
	c.verdict.StagedAtRisk = c.verdict.StagedAtRisk || !fromIndex(&g) && g.Op != action.CleanFiles
	return nil
}

func hasHole(text string) bool { return !action.Known(text) }

// widen replaces each pathspec that has a hole with the folder known to hold it.
func widen(specs []string) []string {
	wide := slices.Clone(specs)
	for i, spec := range specs {
		if !hasHole(spec) {
			continue
		}
		if wide[i] = ":/"; strings.Contains(action.Prefix(spec), "/") {
			wide[i] = knownDir(spec)
		}
	}
	return wide
}

// owners returns those of a repository's changed paths that are the owner's.
func (c *check) owners(r repository, paths []string) ([]string, error) {
	prefix, nested := c.names.Rel(r.root, c.tree)
	switch {
	case len(paths) == 0 || r.ours && c.madeWorktree(r.root) && r.root != c.tree:
		return nil, nil
	case c.Work == nil || !nested || r.ours && prefix != "":
		return paths, nil
	case prefix == "":
		return c.Work.Owners(c.ctx, paths)
	}
	// To the tree, a submodule or a nested repository may be one entry.
	asked := []string{prefix}
	for _, rel := range paths {
		asked = append(asked, prefix+"/"+rel)
	}
	return c.Work.Owners(c.ctx, asked)
}

// some lists the first few of names.
func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return clip(strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s and %d more", clip(strings.Join(names[:shown], ", ")), len(names)-shown)
}
