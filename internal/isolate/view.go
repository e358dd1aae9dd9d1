package isolate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"agentrelay/internal/forbid"
	"agentrelay/internal/isolate/gitview"
	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/repo"
	"agentrelay/internal/state"
)

// systemFolders are in sight, read-only. What is not listed here or found on PATH
// is not there at all, which is what keeps the host's sockets out of reach.
var systemFolders = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /gnu/store /snap
	/run/current-system /var/lib/dpkg /var/lib/ca-certificates /var/cache/fontconfig /home/linuxbrew/.linuxbrew`)

// tempFolders are private and start empty.
var tempFolders = []string{"/tmp", "/var/tmp"}

// A view is what one confined process sees. Both back ends are made from it.
type view struct {
	*layout
	spec    *Spec
	repo    *repo.Repo
	secrets *forbid.List
	// ownSystem is set when an image brings the system and the toolchains.
	ownSystem bool
	// home is the home folder, resolved.
	home string
	// goModules is the folder of the Go modules that the owner has downloaded, if any.
	goModules string
	// searched holds the folders that are searched for secrets, besides the tree.
	searched []string

	git *gitview.View
	// nested holds the roots of the nested repositories that git covers.
	nested []string
	// hidden lists the secrets that read as empty.
	hidden       []string
	placeholders placeholders
}

// newView works out the view. Close it, even after an error.
func newView(ctx context.Context, spec *Spec, ownSystem bool) (*view, error) {
	v := &view{layout: newLayout(), spec: spec, ownSystem: ownSystem}
	v.placeholders = placeholders{record: placeholderRecord(spec.Trusted.State, spec.Run.ID), locks: map[string]*flock.Flock{}}
	var err error
	if v.repo, err = spec.Trusted.Repo(spec.Run.Tree); err != nil {
		return v, err
	}
	v.git = gitview.New(v.repo, spec.folder)
	v.secrets = forbid.New(spec.Trusted.Config.Guards, spec.Run.Tree, spec.home())
	v.addSystem()
	if err := v.addWritable(); err != nil {
		return v, err
	}
	if err := v.addCaches(); err != nil {
		return v, err
	}
	if err := v.addState(); err != nil {
		return v, err
	}
	if !ownSystem {
		v.addToolchains()
		v.addGoModules()
	}
	v.addCommand()
	if err := v.reserveSecretFolders(); err != nil {
		return v, err
	}
	found := v.search()
	if err := v.hideSecrets(ctx, found); err != nil {
		return v, err
	}
	if err := v.addGit(v.owners(found.repositories)); err != nil {
		return v, err
	}
	v.addSettings()
	if err := v.protectSettings(); err != nil {
		return v, err
	}
	return v, v.makeRoomInCache()
}

func (v *view) addSystem() {
	if !v.ownSystem {
		for _, dir := range systemFolders {
			v.show(dir)
		}
	}
	for _, dir := range tempFolders {
		v.temp(dir)
	}
	// A system account's home may be / or /usr/sbin, or not exist.
	if home := v.spec.home(); filepath.Base(home) != "sbin" && filepath.Base(home) != "bin" && !slices.Contains(systemFolders, home) {
		v.home = v.temp(home)
	}
	v.home = cmp.Or(v.home, "/var/tmp")
}

func (v *view) addWritable() error {
	tree := v.spec.Run.Tree
	v.add(keeper.Mount{Kind: keeper.Writable, Path: tree, Source: tree, Dir: true})
	if realpath.Exact.Within(v.home, tree) && v.home != tree {
		delete(v.mounts, v.home) // all of the tree is the agent's to work in
	}
	for _, dir := range v.spec.folders(v.spec.Trusted.Config.Guards.Writable) {
		_ = os.MkdirAll(dir, 0o777) // it may be a file; if it is nothing, there is nothing to mount
		v.searched = append(v.searched, v.bind(keeper.Writable, dir))
	}
	for _, dir := range v.spec.folders(v.spec.Trusted.Config.Isolation.Readable) {
		v.searched = append(v.searched, v.bind(keeper.ReadOnly, dir))
	}
	for _, dir := range v.spec.folders(v.spec.Profile.State) {
		if _, err := os.Stat(dir); err != nil {
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return err
			}
		}
		v.bind(keeper.Writable, dir)
	}
	return nil
}

// addState shows of the state folder only what the shims and the agent's commands
// need, with the run's own door in the place of the common one.
func (v *view) addState() error {
	dir := v.spec.Trusted.State
	// This also covers the state of other workspaces, whatever comes into sight later.
	if all := realpath.Resolve(filepath.Dir(string(dir))); v.at(all).Path != all {
		v.temp(all)
	} else {
		v.temp(string(dir))
	}
	for _, path := range []string{dir.Bin(), dir.Shims(), dir.Program()} {
		v.show(path)
	}
	resolved, ok := v.trace(string(dir))
	if !ok {
		return fmt.Errorf("the way to %s leads through a symlink that the sandbox could change; set %s to a plain folder", dir, state.HomeVar)
	}
	dir = state.Dir(resolved)
	v.add(keeper.Mount{Kind: keeper.ReadOnly, Path: string(dir.Agent()), Source: string(v.spec.Run.Door(dir)), Dir: true})
	record, err := v.spec.Trusted.Public()
	v.add(keeper.Mount{Kind: keeper.Cover, Path: dir.Trust(), Text: record})
	return err
}

// close undoes what the view put on the host, and returns the git settings that
// did not come out of it.
func (v *view) close(ctx context.Context) ([]string, error) {
	v.placeholders.remove()
	if v.git == nil {
		return nil, nil
	}
	return v.git.Close(ctx)
}
