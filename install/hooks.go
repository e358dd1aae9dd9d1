package install

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/realpath"
	"agentrelay/internal/trust"
)

// The hooks that git runs, from githooks(5).
var (
	// guardHooks ask for a verdict.
	guardHooks = []string{"pre-commit", "pre-push"}
	// standbyHooks are there even while the owner lacks them, so that a new one runs at
	// once. Each can be the first hook that a command starts.
	standbyHooks = []string{
		"applypatch-msg", "pre-merge-commit", "prepare-commit-msg", "pre-rebase", "post-checkout", "post-merge",
		"pre-receive", "pre-auto-gc", "sendemail-validate", "p4-pre-submit", "p4-prepare-changelist",
	}
	// laterHooks always follow one of those, which adds them in time.
	laterHooks = []string{
		"commit-msg", "post-commit", "post-rewrite", "pre-applypatch", "post-applypatch",
		"update", "post-receive", "post-update", "p4-changelist", "p4-post-changelist",
	}
	// Of rareHooks, the first two would start for every ref and every `git status`, and
	// the others change what git does by being there.
	rareHooks = []string{"reference-transaction", "post-index-change", "proc-receive", "push-to-checkout"}
	// optionalHooks are there only while the owner has them.
	optionalHooks = slices.Concat(laterHooks, rareHooks)

	hookNames = slices.Concat(guardHooks, standbyHooks, optionalHooks)
)

// entries holds the text of each entry that a hooks folder should have, by name.
// A link to the owner's file of that name has none.
type entries map[string]string

// planHooks writes our hooks folder, and the files that its hooks read.
func planHooks(ctx context.Context, r *trust.Record) ([]step, error) {
	s, err := loadSurvey(ctx, r)
	if err != nil {
		return nil, err
	}
	f, dirs := folderIn(r.CommonDir), s.ownerDirs(r.Main)
	home := adoptiveHome(f, dirs[0])
	wanted := wantedHooks(f, dirs)
	wanted["pre-push"] = pushHook(pushInterpreter(r))
	steps := slices.Concat(
		wantFile("", f.script(), script(r, s), 0o644),
		wantShortcut(r, s),
		wantOwners(f, dirs[0]),
		wantEntries(f.hooks(), wanted, home),
		wantLink("", f.detour(), "../hooks"),
	)
	// The hooks trust what they were told, and each other, while the survey's file is the newest.
	if len(steps) > 0 || !s.cached {
		steps = append(steps, step{do: s.save})
	}
	return steps, nil
}

// planMoved writes the hooks for a repository that is moved or copied. Nothing repairs
// them there, so they can't be added in time.
func planMoved(_ context.Context, r *trust.Record) ([]step, error) {
	f := folderIn(r.CommonDir)
	return wantEntries(f.moved(), plainHooks(guardHooks, standbyHooks, laterHooks), f.adopted()), nil
}

// planDisplaced clears [folder.displaced] of anyone else's file, on which every git
// command would fail.
func planDisplaced(_ context.Context, r *trust.Record) ([]step, error) {
	if f := folderIn(r.CommonDir); realpath.Exists(f.displaced()) && isForeign(f.displaced()) {
		return []step{adopt(f.displaced(), f.adopted())}, nil
	}
	return nil, nil
}

// wantOwners links to the owner's hooks folder, or while that is missing to the one
// that stands in for it. No link may dangle: that stops tools which walk the tree,
// such as node --test.
func wantOwners(f folder, dir string) []step {
	var steps []step
	if !realpath.Exists(dir) {
		if dir = f.adopted(); !realpath.Exists(dir) {
			steps = []step{{do: func() error { return os.MkdirAll(dir, 0o755) }}}
		}
	} else if adoptiveHome(f, dir) == dir {
		for _, name := range names(f.adopted()) {
			steps = append(steps, adopt(f.adopted()+"/"+name, dir))
		}
	}
	target, _ := filepath.Rel(filepath.Dir(f.owners()), dir) // both are absolute
	return append(steps, wantLink("", f.owners(), target)...)
}

func plainHooks(names ...[]string) entries {
	wanted := entries{}
	for _, name := range slices.Concat(names...) {
		wanted[name] = plainHook
	}
	return wanted
}

// wantedHooks includes the owner's optional hooks, and a link for each other file beside their hooks.
func wantedHooks(f folder, ownerDirs []string) entries {
	wanted := plainHooks(guardHooks, standbyHooks)
	for i, dir := range append(ownerDirs, f.adopted()) {
		for _, name := range names(dir) {
			if slices.Contains(hookNames, name) {
				wanted[name] = plainHook
			} else if i == 0 && !strings.HasSuffix(name, ".sample") && !strings.Contains(name, ".old") {
				wanted[name] = ""
			}
		}
	}
	return wanted
}

// wantEntries makes dir hold what is wanted. What others wrote there goes to home.
func wantEntries(dir string, wanted entries, home string) []step {
	var first, last []step
	missing := maps.Clone(wanted)
	for _, name := range names(dir) {
		path := dir + "/" + name
		switch text, isWanted := wanted[name]; {
		case isWanted && wantEntry(path, text) == nil:
			delete(missing, name)
		case isForeign(path):
			first = append(first, adopt(path, home))
		case !isWanted:
			last = append(last, step{do: func() error { return os.Remove(path) }})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		first = append(first, wantEntry(dir+"/"+name, missing[name])...)
	}
	return append(first, last...)
}

func wantEntry(path, text string) []step {
	name := filepath.Base(path)
	switch {
	case text == "":
		return wantLink("", path, placeholder(name))
	case slices.Contains(guardHooks, name):
		return wantFile("add the "+name+" hook", path, text, 0o755)
	case slices.Contains(optionalHooks, name):
		return wantFile("chain to your "+name+" hook", path, text, 0o755)
	}
	return wantFile("", path, text, 0o755)
}

// placeholder is the target of our link for name.
func placeholder(name string) string { return "../yours/hooks/" + name }

// isForeign reports whether someone else wrote the entry at path in our folder.
func isForeign(path string) bool {
	return !linksTo(path, placeholder(filepath.Base(path))) && !IsHook(path)
}
