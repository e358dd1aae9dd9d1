package policy

import (
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
)

// command applies forbid_cmd. Where allow_cmd matches too, the longer prefix wins.
func (c *check) command(a *action.Action) {
	forbidden := longestPrefix(c.guards.ForbidCmd, a.Argv)
	if forbidden == nil || len(longestPrefix(c.guards.AllowCmd, a.Argv)) > len(forbidden) {
		return
	}
	words := strings.Join(forbidden, " ")
	c.refuse(refusal{
		rule: config.ForbidCmd, reason: "the owner has forbidden `" + words + "`",
		instead: "Go on without it, and say so in your report.",
		fix:     "# remove " + words + " from guards.forbid_cmd",
	})
}

// allowedCommand reports whether allow_cmd covers the action being judged. It
// covers what a wrapper wraps, so "sudo apt-get install" allows what that
// apt-get does. It does not cover a redirect, which comes before the Exec.
func (c *check) allowedCommand() bool {
	argv := c.actions[c.at].Argv
	if len(c.guards.AllowCmd) == 0 || len(argv) == 0 {
		return false
	}
	started := false
	for _, earlier := range slices.Backward(c.actions[:c.at]) {
		outer := earlier.Argv
		if earlier.Kind != action.Exec || !started && !slices.Equal(outer, argv) {
			continue
		}
		if started && (len(outer) <= len(argv) || !slices.Equal(outer[len(outer)-len(argv):], argv)) {
			return false
		}
		if longestPrefix(c.guards.AllowCmd, outer) != nil {
			return true
		}
		started, argv = true, outer
	}
	return false
}

// longestPrefix returns the longest of prefixes that argv starts with, or nil.
func longestPrefix(prefixes []config.Words, argv []string) config.Words {
	var longest config.Words
	for _, words := range prefixes {
		if len(words) > len(longest) && len(words) <= len(argv) &&
			sameProgram(words[0], argv[0]) && slices.Equal(words[1:], argv[1:len(words)]) {
			longest = words
		}
	}
	return longest
}

// sameProgram lets a bare name stand for that program in any folder, and a
// relative path for any path that ends in it.
func sameProgram(pattern, program string) bool {
	pattern, program = path.Clean(pattern), path.Clean(program)
	return pattern == program || strings.HasSuffix(program, "/"+pattern)
}

// sameCommand compares two commands, at once where they share their words.
func sameCommand(a, b []string) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}
