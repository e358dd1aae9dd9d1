package isolate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/isolate/settings"
	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/words"
)

// toolSettings are the files that say which registry a tool uses. One that starts
// with "+" is in the folder of XDG_CONFIG_HOME.
var toolSettings = strings.Fields(`~/.npmrc ~/.yarnrc ~/.yarnrc.yml ~/.pip/pip.conf ~/.cargo/config.toml ~/.cargo/config ~/.gemrc
	+/pip/pip.conf +/uv/uv.toml +/go/env +/mise/config.toml +/git/ignore +/git/attributes /etc/npmrc /etc/pip.conf`)

// settingsVariables name more such files.
var settingsVariables = strings.Fields("NPM_CONFIG_USERCONFIG npm_config_userconfig PIP_CONFIG_FILE UV_CONFIG_FILE GOENV")

// addSettings gives the tools the owner's settings, without the credentials.
func (v *view) addSettings() {
	for _, name := range toolSettings {
		v.copySettings(v.spec.settingsPath(name))
	}
	for _, name := range settingsVariables {
		v.copySettings(v.spec.getenv(name))
	}
	if home := v.spec.getenv("CARGO_HOME"); home != "" {
		v.putSettings(v.home+"/.cargo/config.toml", v.readSettings(home+"/config.toml"))
	}
	// Left alone, pnpm makes a store in the tree when its own is on another mount.
	pnpm := v.spec.settingsPath("+/pnpm/rc")
	v.putSettings(pnpm, v.readSettings(pnpm)+"\nstore-dir="+v.cache+"/pnpm-store\n")
	// The system's profile resets PATH, and the owner's, which may hold tokens, is not here.
	if !v.ownSystem {
		v.putSettings(v.home+"/.profile", "export PATH="+words.Quote(v.spec.getenv("PATH"))+"\n")
	}
}

func (v *view) putSettings(path, text string) {
	if path, ok := v.trace(path); ok && v.private(path) {
		v.add(keeper.Mount{Kind: keeper.File, Path: path, Text: text})
	}
}

// copySettings puts a file in the sandbox without its credentials.
func (v *view) copySettings(path string) {
	if _, info := v.find(path); info != nil && !info.IsDir() {
		v.put(path, v.readSettings(path))
	}
}

func (v *view) readSettings(path string) string {
	text, _ := os.ReadFile(path) // a file that can't be read has no settings
	return settings.WithoutCredentials(string(text), v.spec.Trusted.Config.Isolation.PassEnv...)
}

// protectSettings makes read-only what could run a command on the host later.
func (v *view) protectSettings() error {
	for _, name := range slices.Concat([]string{".agentrelay/"}, v.spec.Profile.Settings) {
		if err := v.protect(v.spec.path(name), strings.HasSuffix(name, "/")); err != nil {
			return err
		}
	}
	for _, dir := range v.spec.folders(v.spec.Profile.Private) {
		if err := v.protect(dir, true); err != nil {
			return err
		}
		v.temp(dir)
	}
	for _, file := range v.spec.folders(v.spec.Profile.Copies) {
		if err := v.addCopy(file); err != nil {
			return err
		}
	}
	return nil
}

// addCopy gives the sandbox a throwaway copy of a file, even in a writable folder.
func (v *view) addCopy(file string) error {
	if err := v.protect(file, false); err != nil {
		return err
	}
	text, err := os.ReadFile(file)
	if path := realpath.Resolve(file); err == nil && v.mounts[path].Kind == keeper.Protect {
		v.add(keeper.Mount{Kind: keeper.Cover, Path: path, Text: string(text), Scratch: true})
	} else if err == nil {
		v.put(file, string(text))
	}
	return nil
}

// protect makes path read-only, where the sandbox could change or create it.
func (v *view) protect(path string, isDir bool) error {
	if !filepath.IsAbs(path) || kernelOwned(filepath.Dir(path)) {
		return nil
	}
	dir, ok := v.trace(filepath.Dir(path))
	if !ok { // a parent is a symlink in a writable folder
		return v.protect(filepath.Dir(path), true)
	}
	if path = filepath.Join(dir, filepath.Base(path)); !v.writable(dir) || v.at(path).Kind == keeper.Cover && !isSocket(path) {
		return nil
	}
	if parent, err := os.Lstat(dir); err != nil || !parent.IsDir() {
		return v.protect(dir, true)
	}
	info, err := v.placeholders.hold(path, isDir, v.inTree(path))
	if info == nil {
		return err
	}
	switch {
	case info.Mode()&os.ModeSocket != 0:
		v.add(keeper.Mount{Kind: keeper.Cover, Path: path, Text: noSettings(path)})
	case info.Mode()&os.ModeSymlink != 0:
		return v.protectLink(path, isDir)
	case info.IsDir() && isPlaceholder(info) && v.inTree(path):
		v.add(ignoredFolder(path))
	default:
		v.add(keeper.Mount{Kind: keeper.Protect, Path: path, Dir: info.IsDir()})
	}
	return nil
}

// protectLink protects a symlink, as dotfile managers make them, and its target.
func (v *view) protectLink(path string, isDir bool) error {
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	v.add(keeper.Mount{Kind: keeper.Protect, Path: path, Source: target})
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	// A link in the tree may have come with a clone, and opens nothing.
	if _, secret := v.secrets.Find(target); !secret && !v.inTree(path) {
		v.show(target)
	}
	return v.protect(target, isDir)
}

func isSocket(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSocket != 0
}

// settingsPath expands one of [toolSettings].
func (s *Spec) settingsPath(name string) string {
	if rest, ok := strings.CutPrefix(name, "+"); ok {
		return cmp.Or(s.getenv("XDG_CONFIG_HOME"), s.home()+"/.config") + rest
	}
	return s.path(name)
}
