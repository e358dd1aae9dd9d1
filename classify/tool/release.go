package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(releaseTools) }

// releaseTools send packages and releases to a registry.
var releaseTools = []Tool{
	{Names: "nuget choco conan luarocks cabal stack buf oras snapcraft charmcraft wasm-pack cloudsmith jf jfrog bentoml cog",
		Options: "dry-run:dry", Run: runPackager},
	{Names: "dart flutter swift pod", Run: runPackager, Options: "n,dry-run:dry", Subs: []Tool{
		{Names: "format", Options: "o,output:dry", Operands: "keep..."},
		{Names: "trunk", Subs: []Tool{{Names: "push delete deprecate", Does: action.Publish, Detail: publishesPackage}}},
	}},
	{Names: "ghr", Options: "h:help", Does: action.Publish, Detail: "publishes a release"},
	{Names: "dput", Options: "s,simulate,o,check-only:dry h:help", Does: action.Publish, Detail: publishesPackage},
	{Names: "jreleaser", Options: "dry-run:dry", Subs: []Tool{{Names: "full-release release publish deploy upload", Does: action.Publish, Detail: publishesPackage}}},
	{Names: "goreleaser", Style: Exact, Options: "f,config= skip= snapshot,skip-publish:dry", Run: runGoreleaser, Subs: []Tool{
		{Names: "release r publish continue", Run: runGoreleaser},
	}},
}

// runPackager is for a tool that builds packages here, and sends them to a registry.
func runPackager(c Call, a *Args) string {
	const verbs vocabulary = "publish push upload release unpublish yank deprecate"
	words := a.Operands[:min(len(a.Operands), 2)]
	removes := a.Operand(0) == "delete" // one that is in the registry
	if !a.Dry && !taskWords.has(a.Operand(0)) && !slices.Contains(words, "help") && (removes || slices.ContainsFunc(words, verbs.has)) {
		c.Report(action.Publish, publishesPackage)
	}
	return writesByShape(c, a)
}

func runGoreleaser(c Call, a *Args) string {
	if len(a.Operands) == 0 && !a.Dry && !strings.Contains(strings.Join(a.Values("skip"), ","), "publish") {
		c.Report(action.Publish, "publishes a release")
	}
	return action.Unknown
}
