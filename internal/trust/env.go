package trust

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/redact"
	"agentrelay/internal/state"
	"agentrelay/internal/workspace"
)

// Only variables known to be settings are recorded, since a secret may have any
// name: those that match keptNames, and those whose value is a path that exists.
var (
	keptNames = strings.Fields(`HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ TMPDIR XDG_*_HOME XDG_RUNTIME_DIR
		HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY DOCKER_HOST DOCKER_CONTEXT DOCKER_TLS_VERIFY DBUS_SESSION_BUS_ADDRESS DISPLAY WAYLAND_DISPLAY
		GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM EMAIL
		GOPATH GOROOT GOBIN GOFLAGS GOPROXY GOPRIVATE GONOPROXY GOSUMDB GONOSUMDB GOTOOLCHAIN GOEXPERIMENT GOCACHE GOMODCACHE GOENV GOWORK GORACE CGO_*
		CC CXX *FLAGS *PATH NODE_ENV NODE_OPTIONS NPM_CONFIG_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY PYTHON*
		PIP_*INDEX* UV_*INDEX UV_*INDEX_URL *_VERSION RUSTUP_TOOLCHAIN CONDA_DEFAULT_ENV JAVA_OPTS
		HUSKY HUSKY_SKIP_HOOKS LEFTHOOK LEFTHOOK_EXCLUDE SKIP`)
	// droppedNames belong to one shell session, or would change what a program runs.
	droppedNames = strings.Fields(`PATH PWD OLDPWD _ BASH_ENV ENV LD_PRELOAD SSH_* *_TTY *_SOCK AGENTRELAY_*
		GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_EXEC_PATH`)
)

// settings returns the entries of env that the daemon should start with.
func settings(env []string) []string {
	var kept []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if matches(droppedNames, name) || redact.SecretVariable(entry) {
			continue
		}
		if _, err := os.Stat(value); matches(keptNames, name) || err == nil && filepath.IsAbs(value) {
			kept = append(kept, entry)
		}
	}
	slices.Sort(kept)
	return kept
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.ToUpper(name)) // the patterns are well formed
		return matched
	})
}

// splitPath returns PATH without any shims twice: for the host, also without the
// folders that an agent can write to; and for confined work, with them.
func splitPath(search string, w *workspace.Workspace) (host, work string) {
	var hostDirs, workDirs []string
	for _, dir := range filepath.SplitList(search) {
		if _, err := os.Stat(state.Dir(filepath.Dir(dir)).Shim()); err == nil || strings.HasPrefix(dir, string(w.State)) {
			continue
		}
		workDirs = append(workDirs, dir)
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			resolved = dir
		}
		if filepath.IsAbs(dir) && !strings.HasPrefix(resolved+"/", w.Main+"/") && !strings.HasPrefix(resolved+"/", w.Root+"/") {
			hostDirs = append(hostDirs, dir)
		}
	}
	return strings.Join(hostDirs, ":"), strings.Join(workDirs, ":")
}
