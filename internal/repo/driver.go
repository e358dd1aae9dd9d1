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

var placeholder = lazy.Regexp(`%[%A-Za-z]`)

// confine wraps a driver's command. Where git expands placeholders such as %f, they
// become arguments, so that a file's name never reaches the host's shell as code.
func (r *Repo) confine(command string, expands bool) string {
	if !expands {
		return words.Join(append(slices.Clone(r.Confiner), command))
	}
	var arguments []string
	command = placeholder().ReplaceAllStringFunc(command, func(p string) string {
		switch {
		case p == "%%":
			return "%"
		case !strings.Contains("fOABLPSXY", p[1:]):
			return p
		}
		arguments = append(arguments, p)
		return fmt.Sprintf(`"${%d}"`, len(arguments))
	})
	wrapped := strings.ReplaceAll(words.Join(append(slices.Clone(r.Confiner), command)), "%", "%%")
	return strings.Join(append([]string{wrapped}, arguments...), " ")
}
