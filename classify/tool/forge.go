package tool

import (
	"cmp"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(forgeTools) }

const (
	mergesPull     = "merges a pull request"
	changesRelease = "publishes or changes a release"
	deletesRepo    = "deletes a hosted repository"
)

// forgeTools are the clients of GitHub and GitLab.
var forgeTools = []Tool{
	{Names: "gh glab", Style: Exact, Options: "R,repo= hostname= t,title= b,body= body-file=read n,notes= notes-file=read m,message= d,description=?", Subs: []Tool{
		{Names: "pr mr", Options: "F=read", Subs: []Tool{
			{Names: "merge accept", Options: "disable-auto:dry m,merge", Does: action.Publish, Detail: mergesPull},
			{Names: "create new", Run: pushesIfAsked},
		}},
		{Names: "issue", Options: "F=read"},
		{Names: "release", Subs: []Tool{
			{Names: "create new upload edit delete delete-asset", Does: action.Publish, Detail: changesRelease},
			{Names: "download", Options: "D,dir=keep O,output=write"},
		}},
		{Names: "gist snippet", Subs: []Tool{{Names: "create new edit", Does: action.Publish, Detail: "publishes a gist"}}},
		{Names: "repo project", Subs: []Tool{
			{Names: "delete", Does: action.Destroy, Detail: deletesRepo},
			{Names: "create new", Run: pushesIfAsked},
			{Names: "edit", Options: "visibility=", Run: doesIf(action.Publish, "changes who can see a repository", "visibility")},
			{Names: "sync", Options: "s,source=", Run: runRepoSync},
			{Names: "clone", Operands: "link keep"},
		}},
		{Names: "auth", Subs: []Tool{
			{Names: "token", Run: revealsHome("~/.config/gh/hosts.yml")},
			{Names: "status", Options: "t,show-token", Run: revealsHome("~/.config/gh/hosts.yml", "t")},
		}},
		{Names: "workflow", Options: "r,ref= f,raw-field= F,field=", Subs: []Tool{{Names: "run", Run: runWorkflow}}},
		{Names: "codespace cs", Run: runStoreClient},
		{Names: "secret variable", Options: "f,env-file=read"},
		{Names: "api", Options: "X,method= f,raw-field= F,field= H,header= input=read q,jq= p,preview= cache=", Run: runForgeAPI},
	}},
	{Names: "sl hg", Operands: "link...", Subs: []Tool{{Names: "push", Run: pushesUnless()}}},
	{Names: "hub", Subs: []Tool{
		{Names: "push", Style: Raw, Run: pushesUnless()},
		{Names: "release", Subs: []Tool{{Names: "create edit delete", Does: action.Publish, Detail: changesRelease}}},
	}},
	{Names: "gt", Subs: []Tool{{Names: "submit ss", Options: "dry-run:dry", Run: pushesUnless()}}},
	{Names: "jj", Subs: []Tool{{Names: "git", Subs: []Tool{{Names: "push", Options: "dry-run:dry", Run: pushesUnless()}}}}},
}

// runWorkflow goes by the workflow's name, which is all that can be seen.
func runWorkflow(c Call, a *Args) string {
	name := strings.ToLower(a.Operand(0))
	if strings.HasPrefix(name, "deploy") || strings.HasPrefix(name, "publish") || strings.HasPrefix(name, "release") {
		c.Report(action.Publish, "starts a workflow that publishes or deploys")
	}
	return action.Unknown
}

func runRepoSync(c Call, a *Args) string {
	if len(a.Operands) > 0 {
		c.Report(action.Publish, "updates a branch of a hosted repository")
	}
	return action.Unknown
}

func runForgeAPI(c Call, a *Args) string {
	fields := append(a.Values("f"), a.Values("F")...)
	for _, field := range a.Values("F") {
		if _, file, ok := strings.Cut(field, "=@"); ok {
			a.apply(c, roleRead, file)
		}
	}
	endpoint := a.Operand(0)
	if c.connectIfURL(endpoint) {
		endpoint = ParseURL(endpoint).Path
	}
	method := "GET"
	if len(fields) > 0 || a.Has("input") {
		method = "POST"
	}
	switch method = strings.ToUpper(cmp.Or(a.Value("X"), method)); {
	case endpoint == "graphql":
		query := strings.Join(fields, " ")
		if strings.Contains(query, "mutation") && (strings.Contains(query, "mergePullRequest") || strings.Contains(query, "enablePullRequestAutoMerge")) {
			c.Report(action.Publish, mergesPull)
		}
	case method != "GET" && method != "HEAD":
		changeEndpoint(c, method, endpoint)
	}
	return action.Downloaded
}

// changeEndpoint reports what a request other than GET does to a repository.
func changeEndpoint(c Call, method, endpoint string) {
	endpoint, _, _ = strings.Cut(endpoint, "?")
	parts := strings.Split(strings.Trim(endpoint, "/"), "/")
	owner := map[string]int{"repos": 3, "projects": 2}[parts[0]]
	if owner == 0 {
		return
	}
	if len(parts) <= owner {
		if method == "DELETE" {
			c.Report(action.Destroy, deletesRepo)
		}
		return
	}
	switch topic, last := parts[owner], parts[len(parts)-1]; {
	case last == "merge" || topic == "merges":
		c.Report(action.Publish, mergesPull)
	case topic == "releases" && last != "generate-notes", topic == "deployments":
		c.Report(action.Publish, changesRelease)
	case topic == "contents", strings.Contains(endpoint, "/git/refs"):
		c.Report(action.Publish, "changes a branch of a hosted repository")
	}
}
