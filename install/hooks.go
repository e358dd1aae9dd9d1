package install

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/trust"
)

// hookNames lists the hooks that git runs, from githooks(5).
var hookNames = []string{
	"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit",
	"prepare-commit-msg", "commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge",
	"pre-push", "pre-receive", "update", "proc-receive", "post-receive", "post-update",
	"reference-transaction", "push-to-checkout", "pre-auto-gc", "post-rewrite", "sendemail-validate",
	"p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit", "post-index-change",
}

// standbyHooks get a script even while the owner lacks them: they come with no
// pre-commit before them, and the commonest commands don't run them. Any other hook
// is chained at the start of the next commit, merge or run.
var standbyHooks = []string{
	"applypatch-msg", "pre-applypatch", "pre-merge-commit", "pre-rebase", "pre-receive", "update", "sendemail-validate",
	"post-applypatch", "post-merge", "post-rewrite", "post-receive", "post-update",
}

// planHooks fills our hooks folder. Besides the guards it holds:
//
//   - for each hook that the owner has, a script that runs it under its own path;
//   - the same for each of [standbyHooks], so that it works the moment it is added;
//   - for each other file beside their hooks, a link.
//
// No link may dangle: that stops tools which walk the tree, such as node --test.
func planHooks(ctx context.Context, r *trust.Record) ([]step, error) {
	s, err := loadSurvey(ctx, r)
	if err != nil {
		return nil, err
	}
	f, texts, dirs := folderIn(r.CommonDir), newScripts(r, s), s.ownerDirs(r.Main)
	wanted := wantedHooks(f, dirs, texts)
	ownerLink, _ := filepath.Rel(string(f), dirs[0]) // both are absolute
	var steps []step
	if exists(dirs[0]) {
		steps = wantLink("", f.owner(), ownerLink)
	} else if _, err := os.Lstat(f.owner()); err == nil {
		steps = []step{{do: func() error { return os.Remove(f.owner()) }}}
	}

	settled := map[string]bool{}
	for _, name := range names(f.hooks()) {
		path := f.hooks() + "/" + name
		want, isWanted := wanted[name]
		if isWanted && len(wantHook(f, name, want)) == 0 {
			settled[name] = true
		} else if isForeign(path) {
			steps = append(steps, adopt(path, adoptiveHome(f, dirs[0])))
			if slices.Contains(hookNames, name) && want == "" {
				want = texts.forward
			}
			wanted[name] = want
		} else if !isWanted {
			steps = append(steps, step{do: func() error { return os.Remove(path) }})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if settled[name] {
			continue
		}
		for _, change := range wantHook(f, name, wanted[name]) {
			if guard, ok := texts.guards[name]; ok && !sameGuard(f.hooks()+"/"+name, guard) {
				change.what = "add the " + name + " hook"
			} else if wanted[name] == texts.forward && !IsHook(f.hooks()+"/"+name) && !slices.Contains(standbyHooks, name) {
				change.what = "chain to your " + name + " hook"
			}
			steps = append(steps, change)
		}
	}
	// The scripts trust their own copy of the survey while its file is the newest.
	return append(steps, s.save()...), nil
}

// wantedHooks returns the text of each entry that our folder should have. A link
// has none.
func wantedHooks(f folder, ownerDirs []string, texts scripts) map[string]string {
	wanted := make(map[string]string, len(hookNames))
	for _, name := range standbyHooks {
		wanted[name] = texts.forward
	}
	// A generated folder, such as husky's, comes back with the hooks that it had.
	if !exists(ownerDirs[0]) {
		for _, name := range hookNames {
			if IsHook(f.hooks() + "/" + name) {
				wanted[name] = texts.forward
			}
		}
	}
	for i, dir := range append(ownerDirs, f.adopted()) {
		for _, name := range names(dir) {
			if slices.Contains(hookNames, name) {
				wanted[name] = texts.forward
			} else if i == 0 && !strings.HasSuffix(name, ".sample") && !strings.Contains(name, ".old") {
				wanted[name] = ""
			}
		}
	}
	maps.Copy(wanted, texts.guards)
	return wanted
}

func wantHook(f folder, name, text string) []step {
	if text == "" {
		return wantLink("", f.hooks()+"/"+name, placeholder(name))
	}
	return wantFile("", f.hooks()+"/"+name, text, 0o755)
}

// placeholder is the target of our link for name.
func placeholder(name string) string { return "../owner/" + name }

// sameGuard reports whether the script at path already guards as text does, and
// differs at most in what it knows of the owner's hooks.
func sameGuard(path, text string) bool {
	have, mode, _ := readSmall(path)
	_, guard, _ := strings.Cut(text, "\nar_shim=")
	return mode&0o100 != 0 && strings.HasPrefix(have, scriptStart) && strings.HasSuffix(have, guard)
}

// IsHook reports whether the file at path is one of our hook scripts.
func IsHook(path string) bool {
	text, _, _ := readSmall(path)
	return strings.HasPrefix(text, scriptStart) && strings.HasSuffix(text, scriptEnd)
}

// isForeign reports whether someone else wrote the entry at path in our folder.
func isForeign(path string) bool {
	return !linksTo(path, placeholder(filepath.Base(path))) && !IsHook(path)
}
