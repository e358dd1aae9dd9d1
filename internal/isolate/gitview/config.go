package gitview

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"agentrelay/internal/gitconfig"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/isolate/settings"
	"agentrelay/internal/realpath"
	"agentrelay/internal/repo"
)

// housekeeping keeps git inside from tidying up: it can't see all that the
// owner's other trees still need.
const housekeeping = "[gc]\n\tauto = 0\n\tpackRefs = false\n\tpruneExpire = never\n\tworktreePruneExpire = never\n[maintenance]\n\tauto = false\n"

// values holds the values of each key of a config.
type values map[string][]string

// syncConfig takes the inert changes out, and then the owner's changes in.
func (f *folder) syncConfig(name string, now pair) error {
	was := f.synced[name]
	if now.inside != was.inside && now.inside.exists() {
		if err := f.configOut(name); err != nil {
			return err
		}
		f.agree(name, pair{was.host, now.inside})
	}
	if now.host == was.host { // the host's has only the changes just made
		f.agree(name, pair{f.host.stamp(name), now.inside})
		return nil
	}
	if f.closing {
		return nil
	}
	v, err := f.host.open(name)
	if err != nil {
		return err
	}
	defer v.close()
	text, err := v.text()
	if err != nil {
		return err
	}
	text = []byte(settings.WithoutCredentials(string(text)) + "\n")
	if name == "config" {
		// First, so that the include of our hooks stays last.
		text = slices.Concat([]byte(housekeeping), format(f.withheld), text)
	}
	inside, err := f.inside.replace(name, now.inside, v.with(text))
	if err == nil {
		f.configBase[name] = text
		f.agree(name, pair{v.stamp, inside})
	}
	return err
}

// configOut makes each inert change of the private config in the owner's.
func (f *folder) configOut(name string) error {
	text, err := f.inside.read(name)
	if err != nil {
		return err
	}
	hostText, err := f.host.read(name)
	if err != nil {
		return err
	}
	before, after, owners := parse(f.configBase[name]), parse(text), parse(hostText)
	changed := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	changed = slices.DeleteFunc(changed, func(key string) bool { return slices.Equal(before[key], after[key]) })
	slices.Sort(changed)
	slices.Reverse(changed) // a remote comes before the branch that tracks it
	for _, key := range slices.Compact(changed) {
		f.withheld = slices.DeleteFunc(f.withheld, func(s repo.Setting) bool { return s.Key == key })
		if !f.inert(key, after, owners) {
			for _, value := range after[key] {
				f.withheld = append(f.withheld, repo.Setting{Key: key, Value: value})
			}
			continue
		}
		if err := f.set(name, key, after[key]); err != nil {
			return err
		}
		owners[key] = after[key]
	}
	f.configBase[name] = text
	return nil
}

// inertKeys may change freely. A star stands for any subsection.
var inertKeys = strings.Fields(`branch.*.merge branch.*.description branch.*.rebase submodule.*.active submodule.active
	pull.rebase pull.ff core.sparsecheckout core.sparsecheckoutcone index.sparse extensions.worktreeconfig
	lfs.repositoryformatversion`)

// newRepositoryKeys are those that git sets in a repository that it creates.
var newRepositoryKeys = strings.Fields(`core.repositoryformatversion core.filemode core.bare core.logallrefupdates
	core.ignorecase core.symlinks extensions.objectformat extensions.refstorage`)

// inert reports whether the key's values in inside can go to the owner's config:
// they run nothing, and send none of the owner's pushes and fetches elsewhere.
func (f *folder) inert(key string, inside, owners values) bool {
	section, subsection, name := gitconfig.Split(key)
	shape := section + "." + name
	if subsection != "" {
		shape = section + ".*." + name
	}
	all := func(ok func(string) bool) bool {
		return !slices.ContainsFunc(inside[key], func(value string) bool { return !ok(value) })
	}
	urlKey := section + "." + subsection + ".url"
	switch shape {
	case "remote.*.url", "submodule.*.url":
		// A sandbox is shown an origin on this machine, so it may not choose that.
		inert := all(func(url string) bool { return f.view.inertURL(url) && (key != OriginKey || LocalPath(url) == "") })
		if owners[key] == nil && inert {
			f.added = append(f.added, key)
		}
		return slices.Contains(f.added, key) && inert
	case "remote.*.fetch", "remote.*.tagopt":
		// An owner's remote that is removed inside keeps these, and none may overwrite a branch.
		return (inside[urlKey] != nil && owners[urlKey] != nil || slices.Contains(f.added, urlKey)) &&
			all(func(value string) bool { return name == "tagopt" || strings.Contains(value, ":refs/remotes/") })
	case "branch.*.remote", "branch.*.pushremote":
		// Git takes a name that is no remote's for a path.
		return all(func(remote string) bool {
			return remote == "." || owners["remote."+remote+".url"] != nil
		})
	case "core.worktree":
		return f.born && all(func(dir string) bool { return f.view.inTree(f.host.Name(), []byte(dir)) })
	}
	return slices.Contains(inertKeys, shape) || f.born && slices.Contains(newRepositoryKeys, shape)
}

// OriginKey is the setting that names the repository that this one was cloned from.
const OriginKey = "remote.origin.url"

// LocalPath returns the absolute path that a remote's URL names, or "".
func LocalPath(url string) string {
	if file := strings.TrimPrefix(url, "file://"); path.IsAbs(file) {
		return file
	}
	return ""
}

// inertURL reports whether pushing to a URL starts no program that the sandbox
// chose: a remote helper, or the hooks of a repository in the tree.
func (v *View) inertURL(url string) bool {
	if file := LocalPath(url); file != "" {
		return !realpath.Exact.Within(realpath.Resolve(file), v.repo.Root) && !strings.ContainsAny(file, "%") &&
			!strings.HasPrefix(path.Clean(file), "/proc/") && !strings.HasPrefix(path.Clean(file), "/dev/")
	}
	scheme, rest, ok := strings.Cut(url, ":")
	if strings.HasPrefix(rest, "//") {
		return slices.Contains([]string{"https", "http", "ssh", "git"}, scheme)
	}
	return ok && !strings.HasPrefix(rest, ":") && !strings.Contains(scheme, "/") && !strings.HasPrefix(scheme, "-")
}

// parse reads the text of a config, following no include.
func parse(text []byte) values {
	parsed := values{}
	for _, setting := range gitfiles.Parse(string(text)) {
		parsed[setting.Key] = append(parsed[setting.Key], setting.Value)
	}
	return parsed
}

// set gives a key these values in one of the host's config files.
func (f *folder) set(name, key string, to []string) error {
	const noSuchKey = 5
	edit := func(args ...string) error {
		_, err := f.view.repo.Output(context.Background(), append([]string{"config", "--file", f.host.path(name)}, args...)...)
		if err != nil && f.host.stamp(name+".lock").exists() {
			return fmt.Errorf("%s: %w", f.host.path(name), errBusy)
		}
		return err
	}
	if len(to) == 0 {
		if err := edit("--unset-all", "--", key); repo.Status(err) != noSuchKey {
			return err
		}
		return nil
	}
	err := edit("--replace-all", "--", key, to[0])
	for _, value := range to[1:] {
		if err == nil {
			err = edit("--add", "--", key, value)
		}
	}
	return err
}

// format writes settings as the text of a config.
func format(list []repo.Setting) []byte {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var text []byte
	for _, setting := range list {
		section, subsection, name := gitconfig.Split(setting.Key)
		if subsection != "" {
			section += ` "` + quote(subsection) + `"`
		}
		text = fmt.Appendf(text, "[%s]\n\t%s = \"%s\"\n", section, name, quote(setting.Value))
	}
	return text
}
