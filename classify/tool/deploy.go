package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(deployTools) }

const (
	deploys       = "deploys to a live service"
	destroysInfra = "destroys deployed infrastructure"
)

// deployTools put code on live services, and take those services down.
var deployTools = []Tool{
	{Names: "terraform tofu terragrunt", Style: SingleDash | Exact, Options: "chdir=dir var= var-file= target= out=write working-dir,terragrunt-working-dir=dir", Subs: []Tool{
		{Names: "destroy destroy-all", Does: action.Destroy, Detail: destroysInfra},
		{Names: "apply apply-all", Run: runTerraformApply},
		{Names: "state workspace", Options: "dry-run:dry", Subs: []Tool{{Names: "rm delete push", Does: action.Destroy, Detail: "discards Terraform's record of infrastructure"}}},
		{Names: "run-all run", Style: Raw, Run: func(c Call, a *Args) string { return c.Start(append([]string{"terraform"}, a.Operands...)) }},
		{Names: "plan init validate fmt show output test"},
	}},
	{Names: "pulumi", Style: Exact, Options: "C,cwd=dir s,stack= preview-only:dry", Subs: []Tool{
		{Names: "destroy down dn", Does: action.Destroy, Detail: destroysInfra},
		{Names: "up update", Does: action.Publish, Detail: deploys},
		{Names: "stack", Subs: []Tool{{Names: "rm", Does: action.Destroy, Detail: "deletes a stack"}}},
	}},
	{Names: "cdk cdktf sam serverless sls sst amplify copilot azd eb skaffold helmfile kamal", Style: Exact, Options: "s,stage= profile= region= e,environment= f= dry-run,noDeploy:dry", Subs: []Tool{
		{Names: "deploy publish push up sync apply run redeploy", Does: action.Publish, Detail: deploys},
		{Names: "destroy delete remove down terminate", Does: action.Destroy, Detail: destroysInfra},
	}},
	{Names: "vercel vc", Style: Exact, Options: "t,token= S,scope= cwd=dir e,env= b,build-env= target= v:help", Run: runVercel, Subs: []Tool{
		{Names: "deploy promote redeploy rollback", Does: action.Publish, Detail: deploys},
		{Names: "remove rm", Does: action.Destroy, Detail: destroysInfra},
		{Names: "project projects", Run: destroysIfVerb},
		{Names: "build dev env link pull list ls inspect logs login logout whoami init help"},
	}},
	{Names: "netlify ntl", Style: Exact, Subs: []Tool{
		{Names: "deploy", Does: action.Publish, Detail: deploys},
		{Names: "sites:delete", Does: action.Destroy, Detail: destroysInfra},
	}},
	{Names: "fly flyctl railway", Style: Exact, Options: "a,app= c,config= build-only,no-deploy:dry", Run: destroysIfVerb, Subs: []Tool{
		{Names: "deploy launch up redeploy", Does: action.Publish, Detail: deploys},
		{Names: "secrets variables logs ssh"},
		{Names: "run", Style: InOrder, Run: startsFrom(0)},
	}},
	{Names: "firebase", Style: Exact, Options: "P,project= token= dry-run:dry", Subs: []Tool{
		{Names: "deploy hosting:channel:deploy appdistribution:distribute", Does: action.Publish, Detail: deploys},
		{Names: "firestore:delete firestore:databases:delete database:remove functions:delete hosting:disable hosting:sites:delete", Does: action.Destroy, Detail: destroysInfra},
	}},
	{Names: "wrangler", Style: Exact, Options: "e,env= c,config= dry-run,local:dry", Run: destroysIfVerb, Subs: []Tool{
		{Names: "deploy publish rollback", Does: action.Publish, Detail: deploys},
		{Names: "pages versions", Run: destroysIfVerb, Subs: []Tool{{Names: "deploy publish upload", Does: action.Publish, Detail: deploys}}},
		{Names: "d1", Options: "sql,command= sql-file,file=read", Run: destroysIfVerb, Subs: []Tool{{Names: "execute", Run: runSQLOptions}}},
	}},
	{Names: "heroku", Style: Exact, Options: "a,app=", Subs: []Tool{
		{Names: "apps:destroy apps:delete destroy addons:destroy pg:reset", Does: action.Destroy, Detail: destroysInfra},
		{Names: "container:push container:release pipelines:promote releases:rollback", Does: action.Publish, Detail: deploys},
	}},
	{Names: "supabase", Style: Exact, Options: "dry-run:dry", Subs: []Tool{
		{Names: "db", Subs: []Tool{{Names: "reset", Does: action.Destroy, Detail: emptiesDatabase}, {Names: "push", Does: action.Publish, Detail: deploys}}},
		{Names: "functions", Subs: []Tool{{Names: "deploy", Does: action.Publish, Detail: deploys}}},
		{Names: "projects branches", Run: destroysIfVerb},
	}},
	{Names: "cf", Subs: []Tool{{Names: "push", Does: action.Publish, Detail: deploys}, {Names: "delete delete-service delete-space delete-org", Does: action.Destroy, Detail: destroysInfra}}},
	{Names: "cap mina dep func", Options: "n,dry-run,T,tasks:dry", Run: runDeployTask},
	{Names: "eas expo", Subs: []Tool{{Names: "submit update publish deploy", Does: action.Publish, Detail: "publishes an app"}}},
	{Names: "fastlane", Subs: []Tool{{Names: "deliver pilot supply", Does: action.Publish, Detail: "publishes an app"}}},
	{Names: "mkdocs", Subs: []Tool{{Names: "gh-deploy", Does: action.Publish, Detail: "publishes a site"}}},
	{Names: "docusaurus deployctl hugo", Options: "dryRun,dry-run:dry", Subs: []Tool{{Names: "deploy", Does: action.Publish, Detail: "publishes a site"}}},
	{Names: "surge", Options: "h:help", Does: action.Publish, Detail: "publishes a site", Subs: []Tool{{Names: "list whoami login logout"}}},
	{Names: "vagrant", Subs: []Tool{{Names: "destroy", Does: action.Destroy, Detail: "destroys a virtual machine"}}},
	{Names: "virsh", Options: "c,connect=", Subs: []Tool{{Names: "undefine vol-delete vol-wipe pool-delete", Does: action.Destroy, Detail: "destroys a virtual machine or its storage"}}},
}

func runTerraformApply(c Call, a *Args) string {
	if a.On("destroy") || strings.Contains(c.Getenv("TF_CLI_ARGS_apply")+c.Getenv("TF_CLI_ARGS"), "-destroy") {
		c.Report(action.Destroy, destroysInfra)
	} else {
		c.Report(action.Publish, "applies changes to live infrastructure")
	}
	return action.Unknown
}

func runDeployTask(c Call, a *Args) string {
	if !a.Dry && (slices.Contains(a.Operands, "deploy") || slices.Contains(a.Operands, "publish")) {
		c.Report(action.Publish, deploys)
	}
	return action.Unknown
}

// runVercel deploys when it is given no command, or only a folder.
func runVercel(c Call, a *Args) string {
	if target := a.Operand(0); target == "" || strings.ContainsAny(target, "./") || a.Has("prod") {
		c.Report(action.Publish, deploys)
	}
	return action.Unknown
}

// destroysIfVerb is for clients whose commands are nouns followed by a verb.
// The first verb decides, so that "describe delete" is a look-up.
func destroysIfVerb(c Call, a *Args) string {
	for _, word := range a.Operands {
		switch {
		case a.Dry || slices.Contains(harmlessVerbs, word):
			return action.Unknown
		case slices.Contains(destructiveVerbs, word):
			c.Report(action.Destroy, destroysInfra)
			return action.Unknown
		}
	}
	return action.Unknown
}

var (
	destructiveVerbs = []string{"delete", "destroy", "rm", "rb", "purge", "delete-batch", "drop", "terminate"}
	harmlessVerbs    = []string{"help", "list", "ls", "get", "describe", "show", "create", "read", "logs", "status", "find", "config", "secret"}
)
