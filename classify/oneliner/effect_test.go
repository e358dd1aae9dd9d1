package oneliner

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"agentrelay/classify/action"
)

// A strictHost fails the test for a path or a command that breaks [Host]'s contract.
type strictHost struct{ *testing.T }

func (h strictHost) Do(a action.Action) {
	if a.Path != "" && a.Path[0] != '/' && a.Path[0] != 0 {
		h.Errorf("%s of the relative path %q", a.Kind, a.Path)
	}
}

func (h strictHost) Run(c Command) string {
	if c.Script == "" && len(c.Argv) == 0 {
		h.Error("an empty command")
	}
	return ""
}

func (strictHost) Fetch(string) string           { return action.Downloaded }
func (strictHost) Getenv(string) (string, bool)  { return "", true }
func (strictHost) Wrote(_, _ string)             {}
func (strictHost) Linked(_, _ string)            {}
func (strictHost) Written(string) (string, bool) { return "", true }

// TestEveryCallTakesAnyArguments makes each call in each table with too few, too
// many and the wrong arguments, as a program with a mistake in it would.
func TestEveryCallTakesAnyArguments(t *testing.T) {
	t.Parallel()
	pool := append(texts([]string{"", "a", "|", "%", "%(", "{", "-", "http://a", action.Unknown, action.Downloaded}).items,
		listOf(nil), texts([]string{"a", ""}), objectOf(pathType, ""),
		value{key: "path"}, value{key: "cwd"}, value{key: pipedKey}, value{fn: &function{}},
		value{from: parameterMark, text: "-P"}, value{from: parameterMark, text: "-Name"},
		value{shape: named, ref: "eval", text: action.Unknown},
	)
	random := rand.New(rand.NewPCG(1, 2))
	for _, lang := range []*Language{Python(), JavaScript(), Ruby(), Perl(), PHP(), PowerShell()} {
		for _, name := range slices.Sorted(maps.Keys(lang.calls)) {
			for range 200 {
				args := make([]value, random.IntN(5))
				for i := range args {
					args[i] = pool[random.IntN(len(pool))]
				}
				lang.calls[name](newReader(Program{Language: lang, Dir: "/w"}, strictHost{t}).with(args...))
			}
		}
	}
}
