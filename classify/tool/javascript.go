package tool

import (
	"cmp"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(javascriptTools) }

const (
	npmOptions = "registry=link userconfig= globalconfig= cache= loglevel= tag= access= otp= scope= omit= include= before= script-shell= " +
		"proxy=link https-proxy=link g,global location= dry-run:dry "
	npxOptions = "p,package=link c,call= w,workspace= registry=link cache= prefix= userconfig= node-options= shell= loglevel= y,yes no q,quiet " +
		"no-install bun workspaces offline prefer-offline prefer-online ignore-existing silent"
	publishesPackage = "publishes a package"
	changesPackage   = "changes a published package"
)

// javascriptTools are Node's package managers and release tools.
var javascriptTools = []Tool{
	{Names: "npm", Style: Exact, Options: npmOptions + "prefix,C= w,workspace= ws,workspaces s,silent", Subs: npmCommands()},
	{Names: "pnpm", Style: Exact | InOrder, Subs: npmCommands(), Run: runBinOrScript,
		Options: npmOptions + "prefix= C,dir=dir F,filter= filter-prod= reporter= store-dir= workspace-concurrency= r,recursive w,workspace-root"},
	{Names: "yarn yarnpkg", Style: Exact | InOrder, Options: npmOptions + "prefix= cwd=dir network-timeout= mutex= s,silent", Subs: npmCommands(), Run: runBinOrScript},
	{Names: "bun", Style: Exact | InOrder, Options: npmOptions + "prefix= cwd=dir F,filter= e,eval= p,print= env-file=read", Subs: npmCommands(), Run: runBun},
	{Names: "npx pnpx bunx", Style: Exact | InOrder, Options: npxOptions, Run: runPackage},
	{Names: "corepack", Style: InOrder, Run: runCorepack},
	{Names: "lerna", Style: Exact, Options: "scope= ignore= registry=link dry-run:dry", Subs: []Tool{
		{Names: "publish", Does: action.Publish, Detail: publishesPackage},
		{Names: "version", Run: pushesUnless("no-push", "no-git-tag-version")},
		{Names: "exec", Run: startsAsText},
		{Names: "run"},
	}},
	{Names: "changeset jsr ovsx vsce", Options: "dry-run:dry", Run: runPackager},
	{Names: "nx", Style: Exact, Subs: []Tool{
		{Names: "release", Options: "d,dry-run,skip-publish:dry", Does: action.Publish, Detail: publishesPackage, Subs: []Tool{{Names: "version changelog plan plan:check"}}},
	}},
	{Names: "semantic-release", Options: "d,dry-run,noop:dry h:help", Does: action.Publish, Detail: "publishes a release"},
	{Names: "release-it np", Options: "d,dry-run,preview,release-version,changelog:dry h:help", Does: action.Publish, Detail: "publishes a release"},
	{Names: "bumpp", Options: "h:help", Run: pushesUnless("no-push")},
	{Names: "auto", Options: "d,dry-run:dry", Subs: []Tool{{Names: "shipit release canary next latest", Does: action.Publish, Detail: "publishes a release"}}},
	{Names: "gh-pages", Options: "n,no-push:dry h:help", Does: action.Publish, Detail: "publishes a site"},
	{Names: "electron-builder", Options: "p,publish=", Run: runElectronBuilder},
	{Names: "tsc", Style: SingleDash | Exact, Options: "outDir=keep outFile=write declarationDir=keep"},
	{Names: "prettier eslint biome stylelint", Style: Exact, Options: "write,w,fix c,config= ignore-path= ignore-pattern= o,output-file=write", Run: rewritesIf("write")},
	{Names: "vite webpack rollup esbuild parcel tsup next", Style: Exact, Options: "outDir,outdir,out-dir,output-path,dist-dir=keep outfile=write"},
	{Names: "chromatic", Options: "dry-run,list:dry h:help", Does: action.Publish, Detail: "publishes a site"},
	{Names: "playwright", Subs: []Tool{{Names: "open codegen screenshot pdf", Operands: "link write"}}},
	{Names: "create-vite create-react-app create-next-app", Options: "t,template= e,example= import-alias=", Operands: "keep"},
	{Names: "degit tiged giget", Operands: "link keep"},
	{Names: "jest vitest mocha ava cypress turbo lint-staged", Style: Raw},
}

// npmCommands returns the subcommands that npm, pnpm, yarn and bun share. Each
// needs its own copy, since a row is compiled against its parent.
func npmCommands() []Tool {
	return []Tool{
		{Names: "publish publis publi publ pub pu", Does: action.Publish, Detail: publishesPackage},
		{Names: "unpublish deprecate undeprecate", Does: action.Publish, Detail: changesPackage},
		{Names: "dist-tag dist-tags tag owner access", Subs: []Tool{{Names: "add rm remove set grant revoke public restricted", Does: action.Publish, Detail: changesPackage}}},
		{Names: "install i in add ci update up upgrade uninstall un remove rm link ln", Run: runNpmInstall},
		{Names: "exec x dlx", Style: InOrder, Options: npxOptions, Run: runPackage},
		{Names: "run run-script", Run: runScript},
		{Names: "pack", Options: "pack-destination=keep", Operands: "link..."},
		{Names: "config c", Subs: []Tool{
			{Names: "set delete rm edit", Run: runNpmConfig},
			{Names: "get", Subs: []Tool{{Names: "cache", Run: printsHome("~/.npm")}}},
		}},
		{Names: "set", Run: runNpmConfig},
		{Names: "npm global recursive workspaces", Style: Raw, Run: runAgainWithout(0)},
		{Names: "workspace", Style: Raw, Run: runAgainWithout(1)},
		{Names: "test t start stop restart build view info show search ls list why outdated audit help version cache"},
		{Names: "init create", Options: "t,template=", Operands: "text keep"},
	}
}

// runAgainWithout is for yarn's prefixes to a command: "workspace NAME",
// "workspaces foreach OPTIONS", "npm" and "global".
func runAgainWithout(operands int) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		words := a.From(operands)
		if a.Operand(0) == "foreach" {
			words = foreachOptions(a.From(1)).Operands
		}
		if a.Path[0] == "global" {
			words = append([]string{"--global"}, words...)
		}
		if a.Dry {
			words = append([]string{"--dry-run"}, words...)
		}
		return c.Start(append([]string{c.Argv[0]}, words...))
	}
}

var foreachOptions = Options("from= include= exclude= j,jobs= since=?", InOrder|Exact)

func runNpmInstall(c Call, a *Args) string {
	c.connectAssigned("npm_config_registry", "NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER")
	for _, spec := range a.Operands {
		c.connectRequirement(spec)
	}
	switch prefix := a.Value("prefix"); {
	case a.Dry:
	case prefix != "":
		c.Keep(joinName(prefix, "node_modules"))
	case a.On("g") || a.Value("location") == "global":
		prefix = cmp.Or(c.Getenv("npm_config_prefix"), c.Getenv("NPM_CONFIG_PREFIX"), "/usr/local")
		c.Keep(joinName(prefix, "lib/node_modules"))
	default:
		c.worksHere("node_modules")
	}
	return action.Unknown
}

// connectRequirement reports the host in a package's name, as in "name@URL".
func (c Call) connectRequirement(spec string) {
	if i := strings.Index(spec, "://"); i >= 0 {
		c.connectIfURL(spec[strings.LastIndexAny(spec[:i], "@ ")+1:])
	} else if strings.HasPrefix(spec, "git@") {
		c.connectIfRemote(spec, 0)
	}
}

// connectAssigned reports the URLs that the command text put in variables.
func (c Call) connectAssigned(names ...string) {
	for _, name := range names {
		for _, url := range strings.FieldsFunc(c.assigned(name), func(r rune) bool { return strings.ContainsRune(",| ", r) }) {
			c.connectIfURL(url)
		}
	}
}

func runNpmConfig(c Call, a *Args) string {
	if a.Value("location") != "project" {
		c.Write(cmp.Or(a.Value("userconfig"), c.expandHome("~/.npmrc")))
	}
	return action.Unknown
}

// packageBins are the programs of packages that are named otherwise.
var packageBins = map[string]string{
	"@changesets/cli": "changeset", "@vscode/vsce": "vsce", "netlify-cli": "netlify", "firebase-tools": "firebase", "aws-cdk": "cdk",
	"eas-cli": "eas", "typescript": "tsc", "trash-cli": "trash", "cpy-cli": "cpy", "sequelize-cli": "sequelize", "dotenv-cli": "dotenv",
	"@railway/cli": "railway", "@biomejs/biome": "biome",
}

// runPackage starts the program of a package such as "@scope/name@1.2".
func runPackage(c Call, a *Args) string {
	if command := a.Value("call"); command != "" {
		return c.Host.Shell(c, command)
	}
	name := a.Operand(0)
	if name == "" || c.connectIfURL(name) {
		return action.Unknown
	}
	if i := strings.LastIndexByte(name, '@'); i > 0 {
		name = name[:i]
	}
	if name = cmp.Or(packageBins[name], name); name[0] == '@' {
		name = baseName(name)
	}
	if name == "shx" {
		return c.Start(a.From(1))
	}
	return c.Start(append([]string{name}, a.From(1)...))
}

// runBinOrScript is for "yarn NAME", which runs a script of package.json if
// there is one, and else an installed program. A script's shell is judged when
// it starts.
func runBinOrScript(c Call, a *Args) string {
	name := a.Operand(0)
	if name == "" || !c.installed(name) && (lookup(name) == nil || strings.Contains(c.Content("package.json"), `"`+name+`": "`)) {
		return c.Filtered()
	}
	return c.Start(a.Operands)
}

func (c Call) installed(bin string) bool {
	return c.exists("node_modules/.bin/" + bin)
}

func runScript(c Call, a *Args) string {
	if c.Name() == "bun" {
		return runBun(c, a)
	}
	return c.Filtered()
}

// runBun hands code to Node's row, whose calls are the same.
func runBun(c Call, a *Args) string {
	if code := cmp.Or(a.Value("e"), a.Value("p")); code != "" {
		return c.Start([]string{"node", "-e", code})
	}
	if name := a.Operand(0); name == "-" || strings.Contains(name, ".") {
		return c.Start(append([]string{"node"}, a.Operands...))
	}
	return runBinOrScript(c, a)
}

func runCorepack(c Call, a *Args) string {
	if name, _, _ := strings.Cut(a.Operand(0), "@"); name == "npm" || name == "pnpm" || name == "yarn" || name == "npx" {
		return runPackage(c, a)
	}
	return action.Unknown
}

func runElectronBuilder(c Call, a *Args) string {
	if a.Has("p") && a.Value("p") != "never" {
		c.Report(action.Publish, "publishes a release")
	}
	return action.Unknown
}
