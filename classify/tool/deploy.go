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
		{Names: "fmt", Options: "check:dry", Operands: "keep..."},
		{Names: "plan init validate show output test"},
	}},
	{Names: "pulumi", Style: Exact, Options: "C,cwd=dir s,stack= preview-only:dry", Subs: []Tool{
		{Names: "destroy down dn", Does: action.Destroy, Detail: destroysInfra},
		{Names: "up update", Does: action.Publish, Detail: deploys},
		{Names: "stack env", Subs: []Tool{{Names: "rm", Does: action.Destroy, Detail: "deletes a stack or its settings"}}},
	}},
	{Names: "cdk cdktf sam serverless sls sst amplify copilot azd eb skaffold helmfile kamal", Style: Exact, Run: runStoreClient,
		Options: "s,stage= profile= region= e,environment= f= dry-run,noDeploy:dry", Subs: []Tool{
			{Names: "deploy publish push up sync apply run redeploy provision rollback", Does: action.Publish, Detail: deploys},
			{Names: "remove down", Does: action.Destroy, Detail: destroysInfra},
			{Names: "svc job function", Run: runClient},
		}},
	{Names: "zappa", Run: runClient, Subs: []Tool{{Names: "update", Does: action.Publish, Detail: deploys}}},
	{Names: "vercel vc", Style: Exact, Options: "t,token= S,scope= cwd=dir e,env= b,build-env= target= v:help", Run: runVercel, Subs: []Tool{
		{Names: "deploy promote redeploy rollback", Does: action.Publish, Detail: deploys},
		{Names: "remove rm", Does: action.Destroy, Detail: destroysInfra},
		{Names: "project projects domains", Run: runStoreClient},
		{Names: "env", Subs: []Tool{{Names: "pull", Operands: "write"}}},
		{Names: "build dev link pull list ls inspect logs login logout whoami init help"},
	}},
	{Names: "netlify ntl firebase cf koyeb render northflank scalingo clever dokku caprover platform upsun shopify clasp kapp tk kn faas-cli waypoint werf colmena porter " +
		"databricks deployctl docusaurus", Style: Exact, Options: "P,project= token= dryRun:dry", Run: runClient, Subs: []Tool{
		{Names: "appdistribution:distribute ps:rebuild", Does: action.Publish, Detail: deploys},
		{Names: "hosting:disable", Does: action.Destroy, Detail: destroysInfra},
		{Names: "emulators:exec", Operands: "shell"},
		{Names: "dev build serve"},
	}},
	{Names: "fly flyctl railway", Style: Exact, Options: "a,app= c,config= build-only,no-deploy:dry", Run: withLogin("~/.fly/config.yml", runClient), Subs: []Tool{
		{Names: "down", Does: action.Destroy, Detail: destroysInfra},
		{Names: "launch", Does: action.Publish, Detail: deploys},
		{Names: "secrets variables logs ssh"},
		{Names: "run", Style: InOrder, Run: startsFrom(0)},
	}},
	{Names: "wrangler", Style: Exact, Options: "e,env= c,config= dry-run,local:dry", Run: runClient, Subs: []Tool{
		{Names: "d1", Options: "sql-text,command= sql-file,file=read", Run: runStoreClient, Subs: []Tool{{Names: "execute", Run: runSQLOptions}}},
	}},
	{Names: "heroku", Style: Exact, Options: "a,app= confirm=", Run: withLogin("~/.netrc", runClient), Subs: []Tool{
		{Names: "pg:reset pg:backups:restore", Does: action.Destroy, Detail: emptiesDatabase},
		{Names: "container:release", Does: action.Publish, Detail: deploys},
		{Names: "run", Run: func(c Call, a *Args) string { return c.startElsewhere(a.Operands) }},
	}},
	{Names: "supabase", Style: Exact, Options: "dry-run:dry local", Run: runClient},
	{Names: "nomad", Style: SingleDash | Exact, Run: runStoreClient, Subs: append(nomadCommands(), Tool{Names: "job", Subs: nomadCommands()})},
	{Names: "ansible-playbook", Options: "i,inventory= e,extra-vars= l,limit= c,connection= C,check,syntax-check,list-tasks,list-hosts,list-tags:dry h:help", Run: runPlaybook},
	{Names: "cap mina dep func", Options: "n,dry-run,T,tasks:dry", Run: reading{}.run},
	// Without a network these deploy to a chain of their own, in memory.
	{Names: "hardhat truffle anchor", Options: "network,provider.cluster=", Run: runChainTool},
	{Names: "eas expo", Subs: []Tool{{Names: "submit update publish deploy", Does: action.Publish, Detail: "publishes an app"}}},
	{Names: "fastlane", Run: runFastlane},
	{Names: "mkdocs", Options: "d,site-dir=keep", Subs: []Tool{{Names: "gh-deploy", Does: action.Publish, Detail: "publishes a site"}}},
	{Names: "mike", Options: "p,push", Run: pushesIfAsked},
	{Names: "ghp-import", Options: "p,push m= b= r= c=", Run: pushesIfAsked},
	{Names: "hugo jekyll", Options: "d,destination=keep s,source= b,baseURL= dryRun:dry", Subs: []Tool{{Names: "deploy", Does: action.Publish, Detail: "publishes a site"}}},
	{Names: "surge", Options: "h:help", Does: action.Publish, Detail: "publishes a site", Subs: []Tool{{Names: "list whoami login logout"}}},
	{Names: "vagrant", Run: runStoreClient, Subs: []Tool{{Names: "cloud", Run: runClient}}},
	{Names: "aws-nuke", Run: doesIf(action.Destroy, destroysInfra, "no-dry-run")},
	{Names: "cloud-nuke", Options: "dry-run:dry", Subs: []Tool{{Names: "aws gcp", Does: action.Destroy, Detail: destroysInfra}}},
	{Names: "multipass limactl colima lxc incus orb orbctl tart ddev lando", Run: runStoreClient},
	{Names: "vboxmanage", Subs: []Tool{{Names: "unregistervm closemedium", Run: doesIf(action.Destroy, "destroys a virtual machine or its storage", "delete")}}},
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

// runVercel deploys when it is given no command, or only a folder.
func runVercel(c Call, a *Args) string {
	if target := a.Operand(0); target == "" || strings.ContainsAny(target, "./") || a.Has("prod") {
		c.Report(action.Publish, deploys)
	}
	return action.Unknown
}

func nomadCommands() []Tool {
	return []Tool{
		{Names: "run revert promote", Options: "output:dry", Does: action.Publish, Detail: deploys},
		{Names: "stop", Does: action.Destroy, Detail: destroysInfra},
	}
}

// runPlaybook takes an inventory for a sign that other machines are changed.
func runPlaybook(c Call, a *Args) string {
	if inventory := a.Value("inventory"); !a.Dry && inventory != "" && !strings.HasPrefix(inventory, "local") && a.Value("connection") != "local" {
		c.Report(action.Publish, "changes the machines of an inventory")
	}
	return action.Unknown
}

func runChainTool(c Call, a *Args) string {
	a.Dry = !a.Has("network") || vocabulary("localhost localnet hardhat development").has(a.Value("network"))
	return reading{}.run(c, a)
}

// runFastlane goes by the name of the action or lane, which may follow a platform.
func runFastlane(c Call, a *Args) string {
	if slices.ContainsFunc(a.Operands, vocabulary("deliver pilot supply release beta deploy publish").has) && !lookVerbs.hasAny(a.Operands) {
		c.Report(action.Publish, "publishes an app")
	}
	return action.Unknown
}
