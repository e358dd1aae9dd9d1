package tool

import (
	"path"
	"strconv"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/gitconfig"
	"agentrelay/internal/gitfiles"
)

// A gitOverride is a setting from the command line or the environment.
type gitOverride = gitfiles.Setting

func parseGitOverride(text string) gitOverride {
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		value = "true"
	}
	return gitOverride{Key: gitfiles.Key(key), Value: value}
}

// quoteGitSetting writes a setting as GIT_CONFIG_PARAMETERS holds it.
func quoteGitSetting(o gitOverride) string {
	return " '" + strings.ReplaceAll(o.Key+"="+o.Value, "'", `'\''`) + "'"
}

// parseGitSettings reads a run of what quoteGitSetting writes.
func parseGitSettings(text string) []gitOverride {
	var settings []gitOverride
	for _, word := range splitGitWords(text) {
		settings = append(settings, parseGitOverride(word))
	}
	return settings
}

// withGitOverrides passes settings on as git does for -c.
func (c Call) withGitOverrides(overrides []gitOverride) Call {
	var text strings.Builder
	text.WriteString(c.gitGetenv("GIT_CONFIG_PARAMETERS"))
	for _, o := range overrides {
		text.WriteString(quoteGitSetting(o))
	}
	return c.withGitVariable("GIT_CONFIG_PARAMETERS", text.String())
}

// numberedGitOverrides returns the settings in GIT_CONFIG_KEY_n.
func (c Call) numberedGitOverrides() []gitOverride {
	var overrides []gitOverride
	count, _ := strconv.Atoi(strings.TrimSpace(c.Getenv("GIT_CONFIG_COUNT"))) // git refuses to run on anything else
	for i := range count {
		key := c.gitGetenv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if key == "" {
			break
		}
		overrides = append(overrides, gitOverride{Key: gitfiles.Key(key), Value: c.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))})
	}
	return c.withIncludes(overrides)
}

// commandLineGitOverrides returns the settings of -c, which win over all others.
func (c Call) commandLineGitOverrides() []gitOverride {
	return c.withIncludes(parseGitSettings(c.gitGetenv("GIT_CONFIG_PARAMETERS")))
}

func (c Call) withIncludes(overrides []gitOverride) []gitOverride {
	var all []gitOverride
	for _, o := range overrides {
		all = append(all, o)
		if strings.HasPrefix(o.Key, "include") && strings.HasSuffix(o.Key, ".path") {
			all = append(all, gitfiles.Parse(c.Content(o.Value))...)
		}
	}
	return all
}

// pendingGitConfig is where the evaluation keeps what "git config" and its kin
// have set earlier on the line. No real file is beneath it.
const (
	pendingGitConfig    = "/proc/self/git-config"
	maxPendingGitConfig = 4096
)

// noteGitSetting remembers a setting for later commands in the worktree at root.
// Past a few thousand bytes it leaves that to the shim, which reads the real config.
func (c Call) noteGitSetting(root, key, value string) {
	file := pendingGitFile(root)
	before, _ := c.Host.Written(file)
	if text := before + quoteGitSetting(gitOverride{Key: key, Value: value}); len(text) <= maxPendingGitConfig {
		c.Host.Wrote(file, text)
	}
}

func pendingGitFile(root string) string {
	return pendingGitConfig + strings.ReplaceAll(path.Join("/", root, "config"), "\x00", "?")
}

func (c Call) pendingGitSettings() []gitOverride {
	var settings []gitOverride
	for dir := path.Clean(c.Dir); ; dir = path.Dir(dir) {
		if text, ok := c.Host.Written(pendingGitFile(dir)); ok {
			settings = append(parseGitSettings(text), settings...)
		}
		if len(dir) <= 1 {
			return settings
		}
	}
}

// storedGitSettings returns a key's values in the config files, as
// [gitfiles.Select] gives them.
func (c Call) storedGitSettings(key string) []string {
	if c.Remote {
		return nil
	}
	var values []string
	if file := c.gitGetenv("GIT_CONFIG_GLOBAL"); file != "" {
		values = gitfiles.Select(gitfiles.Parse(c.Content(file)), key)
	}
	values = append(values, c.Host.GitConfig(c.Path(c.gitGetenv("GIT_DIR")), key)...)
	return append(values, gitfiles.Select(c.pendingGitSettings(), key)...)
}

// gitSettings returns all of a key's values for this call, in order.
func (c Call) gitSettings(key string) []string {
	overrides := append(c.numberedGitOverrides(), c.commandLineGitOverrides()...)
	return append(c.storedGitSettings(key), gitfiles.Select(overrides, key)...)
}

// gitSetting returns the value of a key that is in force.
func (c Call) gitSetting(key string) (string, bool) { return lastOf(c.gitSettings(key)) }

func lastOf(values []string) (string, bool) {
	if len(values) == 0 {
		return "", false
	}
	return values[len(values)-1], true
}

// gitScratchFile stands for the file that git hands to an editor or a driver.
const gitScratchFile = "/tmp/git-" + action.Unknown

// runGitOverrides evaluates the programs that -c names. For one command such a
// program is no worse than running it directly, so it is judged by what it does.
func (c Call) runGitOverrides(overrides []gitOverride) {
	for _, o := range overrides {
		section, _, name := gitconfig.Split(o.Key)
		if !gitconfig.RunsProgram(o.Key, o.Value) {
			continue
		}
		switch {
		case name == "fsmonitor" || section == "hook":
			c.onRepository(action.Action{Kind: action.BypassHooks, Detail: "sets " + o.Key + ", which runs a program as a hook"}, action.Git{})
		case name == "editor":
			c.gitShell(o.Value, gitScratchFile)
		case name == "hookspath" || name == "templatedir" || name == "allow" || section == "alias" || strings.HasPrefix(section, "include"):
		case section != "credential" || strings.HasPrefix(o.Value, "!"):
			c.gitShell(strings.TrimPrefix(o.Value, "!"))
		}
	}
}

// runGitVariable evaluates the program in one of git's variables, such as an editor.
func (c Call) runGitVariable(name string, args ...string) {
	if text := c.gitGetenv(name); gitconfig.RunsProgram("core.editor", text) {
		c.withGitVariable(name, "").gitShell(text, args...)
	}
}
