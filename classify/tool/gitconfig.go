package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/gitconfig"
	"agentrelay/internal/gitfiles"
)

func init() {
	register([]Tool{{
		Names: "git-config", Style: InOrder, Run: gitConfig(""),
		Options: `h:help f,file= blob= t,type= default= comment= value= url= global system local worktree
			get get-all get-regexp get-urlmatch get-color get-colorbool l,list add replace-all unset unset-all
			rename-section remove-section e,edit all`,
		Subs: []Tool{
			{Names: "get list", Run: gitConfig("get")},
			{Names: "set", Style: InOrder, Run: gitConfig("set")},
			{Names: "unset", Run: gitConfig("unset")},
			{Names: "rename-section remove-section", Run: gitConfig("section")},
			{Names: "edit", Run: gitConfig("edit")},
		},
	}})
}

// gitConfigMode reads the form of git config that has no subcommand.
func gitConfigMode(a *Args) string {
	switch {
	case a.Has("get", "get-all", "get-regexp", "get-urlmatch", "get-color", "get-colorbool", "list"):
		return "get"
	case a.Has("unset", "unset-all"):
		return "unset"
	case a.Has("rename-section", "remove-section"):
		return "section"
	case a.Has("edit"):
		return "edit"
	case len(a.Operands) > 1:
		return "set"
	}
	return "get"
}

func gitConfig(subcommand string) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		mode := cmp.Or(subcommand, gitConfigMode(a))
		file, inForce := c.gitConfigFile(a)
		key := gitfiles.Key(a.Operand(0))
		if mode == "get" {
			c.Read(a.Value("file"))
			return c.gitConfigValue(a, key)
		}
		if mode == "set" && inForce && c.alreadySet(file, key, a.Operand(1)) {
			return ""
		}
		if detail := gitConfigDanger(mode, key, a); detail != "" && inForce {
			c.onRepository(action.Action{Kind: action.BypassHooks, Path: file, Detail: detail}, action.Git{})
		}
		root := "/"
		if file == "" {
			root = c.gitRoot()
			c.changeRepository(action.Git{})
		}
		c.Write(file)
		if mode == "set" && inForce {
			c.noteGitSetting(root, key, a.Operand(1))
		}
		return ""
	}
}

// gitConfigFile returns the file that git config would change, or "" for the
// repository's own, and whether git takes its settings from that file.
func (c Call) gitConfigFile(a *Args) (file string, inForce bool) {
	switch name := cmp.Or(a.Value("file"), c.gitGetenv("GIT_CONFIG")); {
	case a.Has("global"):
		return c.Path(cmp.Or(c.gitGetenv("GIT_CONFIG_GLOBAL"), c.expandHome("~/.gitconfig"))), true
	case a.Has("system"):
		return c.Path(cmp.Or(c.gitGetenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig")), true
	case name == "" || path.Clean(c.Path(name)) == c.gitRoot()+"/.git/config":
		return "", true
	default:
		return c.Path(name), path.Base(name) == ".gitconfig" || strings.HasSuffix(name, "git/config")
	}
}

// gitConfigValue returns what a plain query of the hooks' folder prints, since
// a command may go on to write there. Other values are left unknown: they can
// hold secrets.
func (c Call) gitConfigValue(a *Args, key string) string {
	if key == "core.hookspath" && !a.Has("file", "global", "system", "local") {
		if value, ok := c.gitSetting(key); ok {
			return value + "\n"
		}
	}
	return action.Unknown
}

// alreadySet reports whether setting a key would change nothing. The hooks' own
// folder is named by a later include, so an earlier value counts for that key.
func (c Call) alreadySet(file, key, value string) bool {
	values := c.storedGitSettings(key)
	if file != "" {
		return slices.Contains(gitfiles.Select(gitfiles.Parse(c.Content(file)), key), value)
	}
	last, ok := lastOf(values)
	return ok && last == value || key == "core.hookspath" && slices.Contains(values, value)
}

// gitConfigDanger says how a change bears on what git runs, or returns "".
func gitConfigDanger(mode, key string, a *Args) string {
	section, _, name := gitconfig.Split(key)
	holdsHooks := func(section string) bool {
		section, _, _ = strings.Cut(strings.ToLower(section), ".")
		return section == "core" || section == "hook" || strings.HasPrefix(section, "include")
	}
	switch mode {
	case "set":
		if key == "core.hookspath" {
			return "moves git's hooks with core.hooksPath"
		}
		if gitconfig.RunsProgram(key, a.Operand(1)) || section == "hook" {
			return "sets " + a.Operand(0) + ", which runs a program"
		}
	case "unset":
		if holdsHooks(section) && (section != "core" || name == "hookspath") {
			return "unsets " + a.Operand(0) + ", on which the hooks depend"
		}
	case "section":
		if slices.ContainsFunc(a.Operands, holdsHooks) {
			return "changes a whole section on which the hooks depend"
		}
	case "edit":
		return "edits the config that says what git runs"
	}
	return ""
}
