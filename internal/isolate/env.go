package isolate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/environ"
	"agentrelay/internal/isolate/settings"
	"agentrelay/internal/redact"
	"agentrelay/internal/shim"
)

// withoutSecrets returns the environment less its secrets, and names those in the report.
func (s *Spec) withoutSecrets(report *Report) []string {
	var env []string
	for _, entry := range lastWins(s.Env) {
		name, _, _ := strings.Cut(entry, "=")
		if slices.Contains(s.Trusted.Config.Isolation.PassEnv, name) || slices.Contains(s.Profile.Keys, name) {
			env = append(env, entry)
			continue
		}
		if namesRegistry(name) {
			entry = settings.URLsWithoutUser(entry)
		}
		switch {
		case !redact.SecretVariable(entry):
			env = append(env, entry)
		case strings.HasPrefix(name, "GIT_CONFIG_KEY_"): // git fails if one of its numbered settings is missing
			env = append(env, name+"=agentrelay.withheld")
		case strings.HasPrefix(name, "GIT_CONFIG_VALUE_"):
			env = append(env, name+"=")
		default:
			report.Withheld = append(report.Withheld, name)
		}
	}
	slices.Sort(report.Withheld)
	return env
}

func namesRegistry(name string) bool {
	name = strings.ToUpper(name)
	return strings.Contains(name, "REGISTRY") || strings.Contains(name, "INDEX") || name == "GOPROXY"
}

// hostVariables name things of the host that are not in a sandbox.
var hostVariables = strings.Fields(`SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS SSH_TTY GIT_ASKPASS GPG_AGENT_INFO GPG_TTY
	DOCKER_HOST DOCKER_CONTEXT DBUS_SESSION_BUS_ADDRESS DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR TMUX TMUX_PANE STY
	TMPDIR TMP TEMP CARGO_HOME GRADLE_USER_HOME NPM_CONFIG_CACHE NPM_CONFIG_STORE_DIR
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY YARN_HTTP_PROXY YARN_HTTPS_PROXY NODE_USE_ENV_PROXY`)

// environment fits an environment to the view.
func (v *view) environment(env []string) []string {
	env = slices.DeleteFunc(env, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(hostVariables, strings.ToUpper(name)) || v.ownSystem && slices.Contains(toolchainVariables, name) ||
			(name == "CARGO_TARGET_DIR" || name == "GOPATH") && filepath.IsAbs(value) && !v.writable(value) && !strings.HasPrefix(value, v.home+"/")
	})
	env = append(env, cacheVariables(v.cache)...)
	if home, _ := v.trace(v.spec.home()); home != v.home {
		env = append(env, "HOME="+v.home)
	}
	if v.ownSystem {
		env = append(env, "PATH="+v.spec.Trusted.State.Shims(), "SHELL=/bin/sh")
	}
	if v.goModules != "" {
		if list := cmp.Or(environ.Get(env, "GOPROXY"), v.goSetting("GOPROXY"), v.goDefault("GOPROXY")); list != "" {
			env = append(env, "GOPROXY="+goProxy(list, v.goModules))
		}
	}
	if os.Getuid() == 0 { // root's tar restores owners, which takes a capability
		env = append(env, "TAR_OPTIONS=--no-same-owner "+environ.Get(env, "TAR_OPTIONS"))
	}
	return lastWins(env)
}

// goProxy returns a GOPROXY list that turns to the owner's downloaded modules when
// the proxies fail or are out of reach.
func goProxy(list, modules string) string {
	for start := 0; start < len(list); {
		end := start + strings.IndexAny(list[start:]+",", ",|")
		if entry := list[start:end]; entry == "direct" || entry == "off" {
			return strings.TrimPrefix(list[:max(start-1, 0)]+"|file://"+modules+","+list[start:], "|")
		}
		start = end + 1
	}
	return list + "|file://" + modules
}

// goSetting returns a setting of the go command, from the environment or its file.
func (v *view) goSetting(name string) string {
	file := v.readSettings(cmp.Or(v.spec.getenv("GOENV"), v.spec.settingsPath("+/go/env")))
	return cmp.Or(settings.URLsWithoutUser(v.spec.getenv(name)), environ.Get(strings.Split(file, "\n"), name))
}

// goDefault returns a setting from the go.env of the toolchain on PATH.
func (v *view) goDefault(name string) string {
	program, _ := shim.Real("go", v.spec.getenv("PATH"))
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return ""
	}
	return environ.Get(strings.Split(v.readSettings(filepath.Join(program, "../../go.env")), "\n"), name)
}

// addGoModules shows the modules that the owner has downloaded. Go checks each
// against go.sum, and unpacks it in the private cache.
func (v *view) addGoModules() {
	path, _, _ := strings.Cut(cmp.Or(v.goSetting("GOPATH"), v.home+"/go"), ":")
	dir := cmp.Or(v.goSetting("GOMODCACHE"), path+"/pkg/mod") + "/cache/download"
	if _, info := v.find(dir); info != nil && !strings.ContainsAny(dir, " ,|%#?") {
		v.show(dir)
		v.goModules = dir
	}
}

// lastWins returns env with one entry for each name.
func lastWins(env []string) []string {
	var kept []string
	seen := make(map[string]bool, len(env))
	for _, entry := range slices.Backward(env) {
		if name, _, _ := strings.Cut(entry, "="); !seen[name] {
			seen[name], kept = true, append(kept, entry)
		}
	}
	slices.Reverse(kept)
	return kept
}
