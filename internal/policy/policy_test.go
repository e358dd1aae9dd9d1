package policy

import (
	"testing"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/realpath"
	"agentrelay/internal/trust"
)

// Most of the rules are tested on whole commands, in package judge.

func testPolicy(names realpath.Case) *Policy {
	record := &trust.Record{
		Config: config.Default(), Home: "/no/home", Main: "/no/home/tree", CommonDir: "/no/home/tree/.git", State: "/no/state",
	}
	return newWithCase(record, record.Main, gitfiles.NewReader(record.Home, nil), names)
}

func TestACaseInsensitiveFileSystem(t *testing.T) {
	t.Parallel()
	exact, folded := testPolicy(realpath.Exact), testPolicy(realpath.Folded)
	for path, want := range map[string][2]config.Rule{
		"/no/home/tree/.AgentRelay/config.yaml": {"", config.GuardTamper},
		"/no/home/tree/.CLAUDE/Settings.json":   {"", config.GuardTamper},
		"/no/home/tree/.GIT/Hooks/pre-push":     {"", config.HookBypass},
		"/no/home/tree/.Git":                    {"", config.OutsideWrite},
		"/no/HOME/Tree/a":                       {config.OutsideWrite, ""},
		"/no/home/.AWS/credentials":             {config.OutsideWrite, config.SecretPath},
	} {
		actions := []action.Action{{Kind: action.Delete, Path: path}}
		got := [2]config.Rule{exact.Check(t.Context(), actions, Situation{}).Rule, folded.Check(t.Context(), actions, Situation{}).Rule}
		if got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestEveryRuleHasARank(t *testing.T) {
	t.Parallel()
	for _, rule := range config.Rules {
		if rank(rule) < 0 {
			t.Errorf("%s has none", rule)
		}
	}
}

func TestIncompleteActionsAreRefused(t *testing.T) {
	t.Parallel()
	p := testPolicy(realpath.Exact)
	for _, kind := range []action.Kind{action.Push, action.Discard, action.BypassHooks, "a kind from a later version"} {
		if v := p.Check(t.Context(), []action.Action{{Kind: kind}}, Situation{}); v.Rule == "" {
			t.Errorf("%s was allowed", kind)
		}
		if v := p.Check(t.Context(), []action.Action{{Kind: kind, Uncertain: true}}, Situation{}); v.Rule != "" {
			t.Errorf("%s was refused in a branch that may never run", kind)
		}
	}
}
