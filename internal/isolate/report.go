package isolate

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"agentrelay/internal/config"
	"agentrelay/internal/ui"
)

// A Report says what was in force for a command, and what it kept from happening.
type Report struct {
	// Mode is native, docker or off.
	Mode config.Mode `json:"mode"`
	// Reasons says why no back end could start, if mode auto ended up off.
	Reasons []string `json:"reasons,omitempty"`
	// Landlock is the version that gives a write boundary where Mode is off, or 0.
	Landlock int `json:"landlock,omitempty"`
	// Unwatched says why execs were not judged, if they were not.
	Unwatched string `json:"unwatched,omitempty"`
	// Offline is set if an isolated command can reach no host at all.
	Offline bool `json:"offline,omitempty"`
	// Unlimited is set if the config asks for limits that Mode does not enforce.
	Unlimited bool `json:"unlimited,omitempty"`
	// NoNesting is set if it needs to make a sandbox of its own, and can't.
	NoNesting bool `json:"no_nesting,omitempty"`

	// Withheld names the secret variables, and Hidden the secret files, kept from it.
	Withheld []string `json:"withheld,omitempty"`
	Hidden   []string `json:"hidden,omitempty"`
	// Discarded lists files that it wrote in its throwaway home.
	Discarded []string `json:"discarded,omitempty"`
	// GitSettings names the git settings that it made, and that stayed inside.
	GitSettings []string `json:"git_settings,omitempty"`
}

func (r *Report) describe(v *view) {
	cfg := v.spec.Trusted.Config
	r.Offline = len(cfg.Network.Allow)+len(v.spec.Trusted.Allowed(nil)) == 0
	r.Unlimited = r.Mode != config.ModeDocker && (cfg.Isolation.Memory > 0 || cfg.Isolation.CPUs > 0)
	for _, path := range v.hidden {
		r.Hidden = append(r.Hidden, strings.TrimPrefix(path, v.spec.Run.Tree+"/"))
	}
}

// Isolated reports whether the command ran in a sandbox.
func (r Report) Isolated() bool { return r.Mode == config.ModeNative || r.Mode == config.ModeDocker }

// String says in a few words what is in force.
func (r Report) String() string {
	layers := "guards and exec watch"
	if r.Unwatched != "" {
		layers = "guards, no exec watch"
	}
	switch {
	case r.Isolated():
		return fmt.Sprintf("isolated (%s), with %s", r.Mode, layers)
	case r.Landlock > 0:
		return fmt.Sprintf("not isolated: only %s, and a write boundary (Landlock ABI %d)", layers, r.Landlock)
	case r.Reasons != nil:
		return "not isolated: only " + layers
	}
	return "not isolated (isolation is off): only " + layers
}

// Fix says how to get isolation, where it was wanted and is not to be had.
func (r Report) Fix() string {
	if r.Reasons == nil {
		return ""
	}
	return remedy(config.ModeNative)
}

// Opening returns the lines to show before the command starts.
func (r Report) Opening() []string {
	var lines []string
	if r.Offline {
		lines = append(lines, "no network (network.allow is []), so a hosted model is out of reach")
	}
	lines = append(lines, r.String())
	for _, reason := range r.Reasons {
		lines = append(lines, "  "+ui.Safe(reason))
	}
	if fix := r.Fix(); fix != "" {
		lines = append(lines, "  to fix: "+fix)
	}
	if r.NoNesting {
		lines = append(lines, "no sandbox can start within this one, as root or in docker; switch the agent's own off, or use native isolation as a plain user")
	}
	if r.Unlimited {
		lines = append(lines, "isolation.memory and isolation.cpus are not in force: they need `isolation: {mode: docker}`")
	}
	return lines
}

// Blocked returns a line for each thing that isolation kept from the command, with
// the config line that would allow it. What was only kept out of sight is named if
// the command failed, since that may be why.
func (r Report) Blocked(failed bool) []string {
	var lines []string
	if len(r.Discarded) > 0 {
		dir := filepath.Dir(r.Discarded[0])
		if dir == os.Getenv("HOME") {
			dir = r.Discarded[0]
		}
		lines = append(lines, fmt.Sprintf("discarded what it wrote outside the workspace: %s; to keep it: `guards: {writable: [%s]}`",
			few(r.Discarded), ui.Safe(dir)))
	}
	if len(r.GitSettings) > 0 {
		lines = append(lines, fmt.Sprintf("git settings that lasted only for this run: %s; set them yourself with `git config`", few(r.GitSettings)))
	}
	if failed && len(r.Hidden) > 0 {
		lines = append(lines, fmt.Sprintf("read as empty: %s; to show one: `guards: {allow_path: [%s]}`", few(r.Hidden), ui.Safe(r.Hidden[0])))
	}
	if failed && len(r.Withheld) > 0 {
		lines = append(lines, fmt.Sprintf("withheld: %s; to pass one: `isolation: {pass_env: [%s]}`", few(r.Withheld), ui.Safe(r.Withheld[0])))
	}
	return lines
}

func few(names []string) string {
	const shown = 3
	if len(names) > shown {
		return ui.Safe(strings.Join(names[:shown], ", ")) + " and more"
	}
	return ui.Safe(strings.Join(names, ", "))
}

// remedy says what would let a back end start.
func remedy(mode config.Mode) string {
	setting := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + name) // not every kernel has it
		return strings.TrimSpace(string(value))
	}
	switch {
	case runtime.GOOS != "linux":
		return "run AgentRelay in a Linux virtual machine"
	case mode == config.ModeDocker:
		return "start a Docker engine on this machine, or use `--isolation native`"
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "load AgentRelay's AppArmor profile (see docs/packages.md), start a Docker engine, " +
			"or lift the rule for every program with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
	case setting("kernel/unprivileged_userns_clone") == "0":
		return "run `sudo sysctl kernel.unprivileged_userns_clone=1`, or start a Docker engine"
	case setting("user/max_user_namespaces") == "0":
		return "run `sudo sysctl user.max_user_namespaces=15000`, or start a Docker engine"
	}
	return "use Linux 5.12 or later with user namespaces allowed (most containers forbid them), or start a Docker engine"
}
