// Package gitconfig knows which git settings make git run a program.
//
// The policy uses it to refuse such a setting from an agent, and package repo
// to switch off those that the owner has not trusted.
package gitconfig

import (
	"slices"
	"strings"
)

// A test says whether a value makes its key run a program.
type test func(value string) bool

// programs is keyed by section.name, or section.*.name where there is a
// subsection. A name of * stands for any.
var programs = map[string]test{
	"alias.*":                    aliasRuns,
	"alias.*.command":            aliasRuns,
	"browser.*.cmd":              always,
	"browser.*.path":             always,
	"core.alternaterefscommand":  always,
	"core.askpass":               command,
	"core.editor":                command,
	"core.fsmonitor":             notBoolean,
	"core.gitproxy":              except("none"),
	"core.hookspath":             always,
	"core.pager":                 command,
	"core.sshcommand":            except("ssh"),
	"credential.*.helper":        always,
	"credential.helper":          always,
	"diff.*.command":             always,
	"diff.*.textconv":            command,
	"diff.external":              always,
	"difftool.*.cmd":             always,
	"difftool.*.path":            always,
	"filter.*.clean":             except("cat"),
	"filter.*.process":           always,
	"filter.*.smudge":            except("cat"),
	"gc.recentobjectshook":       always,
	"gpg.*.defaultkeycommand":    always,
	"gpg.*.program":              always,
	"gpg.program":                always,
	"guitool.*.cmd":              always,
	"hook.*.command":             always,
	"imap.tunnel":                always,
	"include.path":               always,
	"includeif.*.path":           always,
	"init.templatedir":           always,
	"instaweb.httpd":             always,
	"interactive.difffilter":     command,
	"lfs.*.args":                 always,
	"lfs.*.clean":                always,
	"lfs.*.path":                 always,
	"lfs.*.smudge":               always,
	"man.*.cmd":                  always,
	"man.*.path":                 always,
	"merge.*.driver":             command,
	"mergetool.*.cmd":            always,
	"mergetool.*.path":           always,
	"pager.*":                    func(v string) bool { return notBoolean(v) && command(v) },
	"protocol.*.allow":           except("never"),
	"protocol.allow":             except("never"),
	"remote.*.pushurl":           extTransport,
	"remote.*.receivepack":       always,
	"remote.*.uploadpack":        always,
	"remote.*.url":               extTransport,
	"remote.*.vcs":               always,
	"sendemail.*.cccmd":          always,
	"sendemail.*.headercmd":      always,
	"sendemail.*.sendmailcmd":    always,
	"sendemail.*.smtpserver":     isPath,
	"sendemail.*.tocmd":          always,
	"sendemail.cccmd":            always,
	"sendemail.headercmd":        always,
	"sendemail.sendmailcmd":      always,
	"sendemail.smtpserver":       isPath,
	"sendemail.tocmd":            always,
	"sequence.editor":            command,
	"submodule.*.update":         shellEscape,
	"tar.*.command":              always,
	"trailer.*.cmd":              always,
	"trailer.*.command":          always,
	"uploadpack.packobjectshook": always,
}

// RunsProgram reports whether setting key to value can make git run a program
// of the setter's choice, at once or through a file that it names. Values that
// switch a program off, such as core.pager=cat, core.editor=true or an empty
// one, do not count. The empty core.hooksPath does: it moves the hooks.
func RunsProgram(key, value string) bool {
	section, sub, name := Split(key)
	switch {
	case section == "core" && name == "hookspath":
		return true
	case value == "":
		return false
	case section == "protocol" && sub != "" && sub != "ext":
		return false
	case section == "url":
		return extTransport(sub)
	}
	pattern := section + "." + name
	if strings.Count(key, ".") > 1 { // a subsection may be empty
		pattern = section + ".*." + name
	}
	runs, ok := programs[pattern]
	if !ok {
		runs, ok = programs[section+".*"]
	}
	return ok && runs(value)
}

// Split takes a key apart. The section and the name come back in lower case;
// the subsection, which git compares exactly, is empty if there is none.
func Split(key string) (section, subsection, name string) {
	section, name, _ = strings.Cut(key, ".")
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		subsection, name = name[:i], name[i+1:]
	}
	return strings.ToLower(section), subsection, strings.ToLower(name)
}

// Bool reads value as git reads a boolean. ok is false if it is not one.
func Bool(value string) (truth, ok bool) {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0", "":
		return false, true
	}
	return false, false
}

func always(string) bool { return true }

func except(inert ...string) test {
	return func(v string) bool { return !slices.Contains(inert, strings.TrimSpace(v)) }
}

// command passes over the usual ways to say "do nothing".
var command = except("cat", "true", "false", ":", "/bin/cat", "/bin/true", "/bin/false",
	"/usr/bin/cat", "/usr/bin/true", "/usr/bin/false")

func notBoolean(v string) bool {
	_, ok := Bool(v)
	return !ok
}

func shellEscape(v string) bool { return strings.HasPrefix(strings.TrimSpace(v), "!") }

// aliasRuns also counts an alias that starts with an option, since -c there
// sets any other key.
func aliasRuns(v string) bool {
	return shellEscape(v) || strings.HasPrefix(strings.TrimLeft(v, " \t\"'"), "-c")
}

func extTransport(v string) bool { return strings.HasPrefix(v, "ext::") }

func isPath(v string) bool { return strings.HasPrefix(v, "/") }
