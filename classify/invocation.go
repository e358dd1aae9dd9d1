package classify

import "strings"

// An invocation is a shell's command line.
type invocation struct {
	dialect  dialect
	options  options
	command  bool // -c
	stdin    bool // -s
	inert    bool // it only checks syntax, or prints help
	startup  []string
	operands []string
}

func parseInvocation(words []string, d dialect) invocation {
	inv := invocation{dialect: d}
	for startsWithOption(words) {
		if words[0] == "-" || words[0] == "--" {
			words = words[1:]
			break
		}
		if long, ok := strings.CutPrefix(words[0], "--"); ok {
			words = inv.longOption(long, words[1:])
		} else {
			words = cutShellOptions(words, inv.option)
		}
	}
	inv.operands = words
	return inv
}

func (inv *invocation) longOption(name string, rest []string) []string {
	name, value, attached := strings.Cut(name, "=")
	switch name {
	case "help", "version":
		inv.inert = true
	case "command":
		if inv.command = true; attached {
			return append([]string{value}, rest...)
		}
	case "rcfile", "init-file", "emulate":
		if len(rest) > 0 && name != "emulate" {
			inv.startup = append(inv.startup, rest[0])
		}
		return rest[min(1, len(rest)):]
	}
	return rest
}

func (inv *invocation) option(name string, on bool) {
	switch {
	case name == "c":
		inv.command = true
	case name == "s":
		inv.stdin = true
	case name == "n" || name == "noexec":
		inv.inert = on
	case name == "f" && (inv.dialect == zsh || inv.dialect == foreign): // skips the startup files
	case on:
		inv.options |= optionNamed(name)
	default:
		inv.options &^= optionNamed(name)
	}
}
