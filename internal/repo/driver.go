package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/gitconfig"
	"agentrelay/internal/lazy"
	"agentrelay/internal/words"
)

// A driver is a filter or a merge driver: the programs that git must be left to run,
// since they decide what a file holds. One that an agent can edit runs confined.

// projectAware matches the commands that load code from the folder they start in.
var projectAware = lazy.Regexp(`(?:^|[\s/"'|;&(])(?:` +
	`(?:npx|npm|pnpm|yarn|bunx?|deno|uv|poetry|pipenv|pdm|hatch|pixi|bundle|rake|make|just|go|cargo|mvn|gradle|jupyter[\w-]*|prettier|eslint)["']?(?:\s|$)|` +
	`python[\d.]*["']?\s+(?:-\w+\s+)*-\w*[mc]|` +
	`node["']?\s+-)`)

// AgentsDrivers returns the keys of the drivers among settings that run code from
// the worktree, for [Repo.Confined].
func (r *Repo) AgentsDrivers(settings []Setting) (keys []string) {
	for _, s := range settings {
		section, _, name := gitconfig.Split(s.Key)
		if (section == "filter" || section == "merge" && name == "driver") && (projectAware().MatchString(s.Value) || r.namesOwnFile(s.Value)) {
			keys = append(keys, s.Key)
		}
	}
	return keys
}

// namesOwnFile reports whether a command names the worktree, or a file in it, and
// not just its git folder.
func (r *Repo) namesOwnFile(command string) bool {
	if strings.Contains(strings.ReplaceAll(command, r.Root+"/.git/", ""), r.Root+"/") {
		return true
	}
	for word := range strings.FieldsFuncSeq(command, func(c rune) bool { return strings.ContainsRune(" \t\n\"'`=|;&()<>", c) }) {
		// What follows a substitution, as in $(git rev-parse --show-toplevel)/strip, starts with a slash.
		file := filepath.Join(r.Root, word)
		if info, err := os.Stat(file); err == nil && !info.IsDir() && !strings.HasPrefix(file+"/", r.Root+"/.git/") {
			return true
		}
	}
	return false
}

// confinedDrivers returns the overrides that put [Repo.Confiner] before each driver
// that needs it.
func (r *Repo) confinedDrivers() (overrides Config) {
	trusted := Config(r.Trusted)
	for _, key := range r.Confined {
		section, driver, name := gitconfig.Split(key)
		overrides = append(overrides, Setting{key, r.confine(trusted.Get(key), name != "process")})
		if section != "filter" {
			continue
		}
		// Git would take a file as it is if the sandbox made its filter fail. A required
		// filter needs both directions.
		prefix := "filter." + driver + "."
		overrides = append(overrides, Setting{prefix + "required", "true"})
		for _, direction := range []string{prefix + "clean", prefix + "smudge"} {
			if trusted.Get(direction) == "" {
				overrides = append(overrides, Setting{direction, "cat"})
			}
		}
	}
	return overrides
}

// treeVariable names the worktree while git works in another folder, which has none of
// a driver's code and is out of a sandbox's reach. See [Index.Over].
const treeVariable = "AGENTRELAY_DRIVER_TREE"

// quoteOrPlaceholder matches a placeholder, a quote, or a backslash with what it may escape.
var quoteOrPlaceholder = lazy.Regexp(`%[%A-Za-z]|\\[\\'"]|['"]`)

// confine wraps a driver's command. Where git expands placeholders such as %f, they
// become arguments, so that a file's name never reaches the host's shell as code.
func (r *Repo) confine(command string, expands bool) string {
	wrap := func(text string) string {
		return `cd "${` + treeVariable + `:-.}" && ` + words.Join(append(slices.Clone(r.Confiner), text))
	}
	if !expands {
		return wrap(command)
	}
	command, arguments := withArguments(command)
	return strings.Join(append([]string{strings.ReplaceAll(wrap(command), "%", "%%")}, arguments...), " ")
}

// withArguments puts positional parameters in the place of a command's placeholders,
// and returns those in order. Each is one word, whatever quotes it stands in.
func withArguments(command string) (text string, placeholders []string) {
	quote := "" // the one that is open
	text = quoteOrPlaceholder().ReplaceAllStringFunc(command, func(found string) string {
		switch {
		case found == "%%":
			return "%"
		case found[0] == '%' && strings.Contains("fOABLPSXY", found[1:]):
			placeholders = append(placeholders, found)
			return fmt.Sprintf(`%s"${%d}"%[1]s`, quote, len(placeholders))
		case found == quote || found == `\'` && quote == "'":
			quote = ""
		case quote == "" && len(found) == 1:
			quote = found
		}
		return found
	})
	return text, placeholders
}
