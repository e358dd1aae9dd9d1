// Package scratch lists the folders outside a workspace that hold nothing of
// value: temp folders, tool caches, and the agents' own working files.
//
// The lists are plain absolute paths that may not exist. The workspace and the
// home folder are never scratch, even beneath one of them; that is for the
// caller to see to.
package scratch

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/realpath"
)

// Temp returns the temp folders, given the owner's home and environment.
func Temp(home string, env []string) []string {
	dirs := []string{"/tmp", "/var/tmp", "/dev/shm", "/var/folders"}
	return append(dirs, fromEnv(home, env, "TMPDIR", "TMP", "TEMP")...)
}

// Caches returns the folders that build tools and package managers fill, and
// can fill again.
func Caches(home string, env []string) []string {
	dirs := under(home,
		".cache", "Library/Caches", ".npm", ".pnpm-store", ".local/share/pnpm/store", "Library/pnpm/store",
		".yarn/berry/cache", ".bun/install/cache", ".node-gyp", "go/pkg", ".cargo/registry", ".cargo/git",
		".m2/repository", ".gradle/caches", ".gradle/daemon", ".gradle/wrapper", ".ivy2/cache",
		".nuget/packages", ".composer/cache", ".bundle/cache", ".pub-cache", ".ccache")
	return append(dirs, fromEnv(home, env,
		"XDG_CACHE_HOME", "GOCACHE", "GOMODCACHE", "npm_config_cache", "NPM_CONFIG_CACHE", "YARN_CACHE_FOLDER",
		"PIP_CACHE_DIR", "UV_CACHE_DIR", "CARGO_TARGET_DIR", "CCACHE_DIR")...)
}

// Agents returns the folders where coding agents keep their shell snapshots,
// notes and private repositories. Their settings and logins are not in them.
func Agents(home string, env []string) []string {
	dirs := under(home, ".gemini/tmp", ".gemini/history", ".copilot/session-state")
	for _, dir := range append(fromEnv(home, env, "CLAUDE_CONFIG_DIR"), home+"/.claude") {
		dirs = append(dirs, under(dir, "shell-snapshots", "session-env", "projects", "plans", "todos", "tasks", "rm-guard")...)
	}
	for _, dir := range append(fromEnv(home, env, "CODEX_HOME"), home+"/.codex") {
		dirs = append(dirs, under(dir, "shell_snapshots", "tmp", ".tmp", "memories")...)
	}
	for _, dir := range append(fromEnv(home, env, "XDG_DATA_HOME"), home+"/.local/share") {
		dirs = append(dirs, under(dir+"/opencode", "snapshot", "tool-output", "plans")...)
	}
	return dirs
}

// All returns the three lists together, with symlinks resolved.
func All(home string, env []string) []string {
	dirs := slices.Concat(Temp(home, env), Caches(home, env), Agents(home, env))
	for i, dir := range dirs {
		dirs[i] = realpath.Resolve(dir)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func under(dir string, names ...string) []string {
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

// fromEnv returns the folders that the variables name. One that holds the home
// folder is a mistake, and is left out.
func fromEnv(home string, env []string, names ...string) []string {
	var dirs []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if !slices.Contains(names, name) || !filepath.IsAbs(value) {
			continue
		}
		if dir := filepath.Clean(value); !realpath.Exact.Within(home, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
