package repo_test

import (
	"strings"
	"testing"

	"agentrelay/internal/repo"
	"agentrelay/internal/rig"
)

func TestWhichDriversRunTheAgentsCode(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Write("tools/strip.sed", "")
	m.Write("clean/file", "")
	git := m.Repo()
	for command, want := range map[string]bool{
		"sed -f tools/strip.sed":                           true,
		"sed --file=./tools/strip.sed":                     true,
		"$(git rev-parse --show-toplevel)/tools/strip.sed": true,
		`"ROOT/.venv/bin/nbstripout"`:                      true,
		`"/usr/bin/python3" -m nbstripout`:                 true,
		"python3 -Bc 'import json'":                        true,
		"npx prettier --stdin-filepath %f":                 true,
		"jupyter nbconvert --stdin --stdout":               true,
		"git-lfs clean -- %f":                              false,
		`"git-crypt" clean`:                                false,
		"ROOT/.git/crypt/transcrypt clean %f":              false,
		"sed s/a/b/":                                       false,
		"python3 ~/bin/encrypt.py":                         false,
	} {
		settings := []repo.Setting{{Key: "filter.x.clean", Value: strings.ReplaceAll(command, "ROOT", git.Root)}}
		if got := git.AgentsDrivers(settings) != nil; got != want {
			t.Errorf("%s: confined is %v", command, got)
		}
	}
}
