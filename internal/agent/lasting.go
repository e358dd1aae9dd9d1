package agent

import (
	"regexp"
	"strings"

	"agentrelay/internal/lazy"
)

// installedCommand matches the command of a hook that `install` put in, for any
// state folder.
var installedCommand = lazy.Regexp(`agentrelay-shim'? agent-hook \S+ \S+ ` + Installed)

// lasting says how the hook is attached for good: as entries among the owner's
// settings, or else as a whole file of ours.
type lasting struct {
	handler func(Hook, event) handler
	file    func(Hook) string
}

// Install returns the text that the file [Profile.HookFile] is to have, given the
// text that it has. Installing twice changes nothing.
func (h Hook) Install(text string) (string, error) {
	if h.Installed = true; h.lasting.file != nil {
		return h.lasting.file(h), nil
	}
	settings, err := parseObject([]byte(text))
	if err != nil {
		return "", err
	}
	entries := h.groups(h.lasting.handler)
	if settings.hasHooks(entries) {
		return text, nil
	}
	settings, err = settings.withHooks(entries)
	return settings.text(), err
}

// hasHooks reports whether each entry is in its event's list.
func (o object) hasHooks(entries entries) bool {
	events, _ := parseObject(o.get("hooks"))
	for name, entry := range entries {
		if !strings.Contains(string(encode(events.get(name))), string(entry)) {
			return false
		}
	}
	return true
}

// IsInstalled reports whether the text of [Profile.HookFile] runs our hook.
func (p *Profile) IsInstalled(text string) bool { return installedCommand().MatchString(text) }

// Uninstall returns the text of [Profile.HookFile] without our hook. It is empty
// if nothing else is left.
func (p *Profile) Uninstall(text string) (string, error) {
	if p.lasting.file != nil {
		return "", nil
	}
	settings, err := parseObject([]byte(text))
	if err == nil {
		settings, err = settings.withHooks(nil)
	}
	if err != nil || len(settings) == 0 {
		return "", err
	}
	return settings.text(), nil
}

// Obstacles says what in the owner's settings keeps an installed hook from firing in a tree.
func (p *Profile) Obstacles(o Owner) []string {
	if p.obstacles == nil {
		return nil
	}
	return p.obstacles(o)
}

// switchedOff returns an obstacle for each file whose text matches pattern.
func switchedOff(pattern, setting string, files ...string) []string {
	var obstacles []string
	for _, file := range files {
		if regexp.MustCompile(pattern).MatchString(read(file)) {
			obstacles = append(obstacles, file+" sets "+setting)
		}
	}
	return obstacles
}

// allHooksDisabled is [switchedOff] for the setting that Claude Code and Copilot CLI share.
func allHooksDisabled(files ...string) []string {
	return switchedOff(`"disableAllHooks"\s*:\s*true`, "disableAllHooks", files...)
}
