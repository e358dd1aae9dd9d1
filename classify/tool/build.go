package tool

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(buildTools) }

// buildTools are compilers, task runners and other languages' package managers.
// What a build file tells them to start is judged when it starts.
var buildTools = []Tool{
	{Names: "go", Style: SingleDash | Exact, Options: "C=dir", Subs: []Tool{
		{Names: "build test", Options: "o=write coverprofile=write cpuprofile=write memprofile=write trace=write outputdir=keep run= ldflags= tags=", Run: runGoFetch},
		{Names: "get install", Run: runGoFetch},
		{Names: "mod", Run: runGoFetch, Subs: []Tool{{Names: "edit", Options: "json,print:dry replace= require= go= dropreplace= module=", Operands: "write"}}},
		{Names: "run", Style: InOrder, Options: "ldflags= tags= mod=", Run: runGoRun},
		{Names: "env", Run: runGoEnv},
		{Names: "tool", Options: "o=write"},
	}},
	{Names: "sass", Style: Exact, Options: "I,load-path= s,style=", Operands: "read write"},
	{Names: "cargo", Style: Exact, Options: "C=dir Z= config= color= manifest-path= target-dir=keep index=link git=link p,package=", Run: runCargo, Subs: []Tool{
		{Names: "publish", Options: "n,dry-run:dry", Does: action.Publish, Detail: publishesPackage},
		{Names: "yank", Does: action.Publish, Detail: changesPackage},
		{Names: "owner", Options: "a,add= r,remove=", Run: doesIf(action.Publish, changesPackage, "a", "r")},
		{Names: "release smart-release", Options: "x,execute", Run: doesIf(action.Publish, publishesPackage, "x")},
		{Names: "workspaces ws", Subs: []Tool{{Names: "publish", Options: "dry-run:dry", Does: action.Publish, Detail: publishesPackage}}},
		{Names: "install", Options: "root=keep version="},
		{Names: "new init", Options: "name= vcs= edition=", Operands: "keep"},
		{Names: "build b check c test t run r bench doc clippy fmt clean add remove update fetch package search help"},
	}},
	{Names: "rustup", Subs: []Tool{{Names: "run", Style: InOrder, Run: startsFrom(1)}}},
	{Names: "gem", Subs: []Tool{
		{Names: "push", Does: action.Publish, Detail: publishesPackage},
		{Names: "yank", Does: action.Publish, Detail: changesPackage},
		{Names: "install fetch update", Options: "s,source=link i,install-dir=keep v,version="},
	}},
	{Names: "bundle bundler", Subs: []Tool{{Names: "exec e", Style: InOrder, Run: startsFrom(0)}, {Names: "add", Options: "source=link git=link"}}},
	{Names: "mvn mvnw mvnd", Style: SingleDash | Exact, Options: "f,file= pl,projects= P= s,settings= rf= T= l,log-file=write", Run: runMaven},
	{Names: "gradle gradlew", Style: Exact, Options: "x,exclude-task= p,project-dir= m,dry-run:dry tests= task= group= P= D= h:help", Run: runGradle},
	{Names: "sbt lein", Run: runGradle},
	{Names: "dotnet", Style: Exact, Options: "o,output=keep s,source=link", Subs: []Tool{
		{Names: "nuget", Subs: []Tool{{Names: "push delete", Does: action.Publish, Detail: publishesPackage}}},
		{Names: "ef", Subs: []Tool{{Names: "database", Subs: []Tool{
			{Names: "drop", Options: "dry-run:dry", Does: action.Destroy, Detail: dropsDatabase},
			{Names: "update", Subs: []Tool{{Names: "0", Does: action.Destroy, Detail: emptiesDatabase}}},
		}}}},
		{Names: "tool", Options: "g,global", Subs: []Tool{{Names: "install update", Run: runDotnetTool}}},
		{Names: "format", Run: writesByShape},
		{Names: "build test run publish pack restore add new"},
	}},
	{Names: "composer", Options: "d,working-dir=dir", Subs: []Tool{{Names: "global", Subs: []Tool{{Names: "require update remove", Run: writesHome("~/.config/composer")}}}}},
	{Names: "make gmake", Options: "C,directory=dir f,file,makefile= n,just-print,dry-run,recon:dry I= o= W=", Run: runMake},
	{Names: "cmake", Style: Exact, Options: "B=keep S= D= G= E prefix=keep", Run: runCmake},
	{Names: "cc gcc g++ c++ clang clang++ ld as rustc nasm", Style: Exact, Options: "o=write I= L= l= D= U= W=? f=? m=? s=? x= O=? g=? i=? p=? out-dir=keep"},
	{Names: "act yalc", Options: "secret-file=read env-file=read var-file=read"}, // their "push" and "publish" stay on this machine
	{Names: "strip", Options: "o=write K= N= R=", Run: writesOperandsUnless("o")},
	{Names: "convert magick ffmpeg", Style: Raw, Run: writesLastOperand},
	{Names: "javac", Style: SingleDash | Exact, Options: "d=keep"},
	{Names: "ninja meson ctest bazel bazelisk golangci-lint staticcheck govulncheck shellcheck hadolint yamllint", Style: Raw, Run: writesByShape},
	// Their "push" and "upload" go to a patch stack, or to a device on the desk.
	{Names: "quilt stg adb fastboot arduino-cli pio platformio", Style: Raw},
	// What follows a test runner picks tests, and may be any word.
	{Names: "rspec phpunit pest bats behave nosetests robot cucumber cucumber-js karma uvu tap gotestsum ginkgo", Style: Raw, Run: writesByShape},
	// A task's name is the project's own, and says nothing certain.
	{Names: "just task go-task mage invoke inv fab ant grunt gulp poe moon", Style: Raw},
}

func runGoFetch(c Call, a *Args) string {
	c.connectAssigned("GOPROXY")
	if a.Path[0] == "install" {
		c.Keep(c.assigned("GOBIN"))
	}
	return action.Unknown
}

// runGoRun follows "go run MODULE@VERSION" into a tool that is known by name.
func runGoRun(c Call, a *Args) string {
	module, _, versioned := strings.Cut(a.Operand(0), "@")
	if i := strings.LastIndex(module, "/v"); i > 0 && isNumber(module[i+2:]) {
		module = module[:i]
	}
	if name := baseName(module); versioned && lookup(name) != nil {
		return c.Start(append([]string{name}, a.From(1)...))
	}
	return c.Filtered()
}

var goFolders = map[string]string{"GOCACHE": "~/.cache/go-build", "GOMODCACHE": "~/go/pkg/mod"}

func runGoEnv(c Call, a *Args) string {
	if a.Has("w", "u") {
		c.Write(c.expandHome("~/.config/go/env"))
	}
	if folder := goFolders[a.Operand(0)]; folder != "" && len(a.Operands) == 1 {
		return cmp.Or(c.Getenv(a.Operands[0]), c.expandHome(folder)) + "\n"
	}
	return action.Unknown
}

// runCargo drops a toolchain, as in "cargo +nightly publish".
func runCargo(c Call, a *Args) string {
	if len(c.Argv) > 1 && strings.HasPrefix(c.Argv[1], "+") {
		return c.Start(slices.Delete(slices.Clone(c.Argv), 1, 2))
	}
	return c.Filtered(a.inputs...)
}

func runMaven(c Call, a *Args) string {
	for _, goal := range a.Operands {
		if last := goal[strings.LastIndexByte(goal, ':')+1:]; last == "deploy" || last == "deploy-file" {
			goal = "deploy"
		}
		switch goal {
		case "deploy", "site-deploy", "release:perform", "release:prepare", "jib:build", "nexus-staging:release", "docker:push":
			if !a.On("DdryRun", "Dmaven.deploy.skip") {
				c.Report(action.Publish, publishesPackage)
			}
		case "flyway:clean", "liquibase:dropAll":
			c.Report(action.Destroy, emptiesDatabase)
		}
	}
	return action.Unknown
}

func runGradle(c Call, a *Args) string {
	for _, word := range a.Operands {
		switch task := word[strings.LastIndexByte(word, ':')+1:]; {
		case a.Dry || strings.Contains(task, "Local") || task == "publishM2":
		case strings.HasPrefix(task, "publish"), strings.HasPrefix(task, "closeAndRelease"),
			vocabulary("uploadArchives artifactoryPublish jib dockerPush deploy").has(task):
			c.Report(action.Publish, publishesPackage)
		case task == "flywayClean":
			c.Report(action.Destroy, emptiesDatabase)
		}
	}
	return action.Unknown
}

func runMake(c Call, a *Args) string {
	if a.Has("f") && action.IsDownloaded(c.Content(a.Value("f"))) {
		c.Report(action.RunDownload, "runs a downloaded makefile")
	}
	if a.Has("C") && !a.Dry {
		c.worksHere(".")
	}
	if a.Dry || !slices.Contains(a.Operands, "install") {
		return action.Unknown
	}
	root, prefix := c.assigned("DESTDIR"), c.assigned("PREFIX")
	for _, word := range a.Operands {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "DESTDIR":
			root = value
		case "PREFIX", "prefix":
			prefix = value
		}
	}
	c.Keep(c.expandHome(root + prefix))
	return action.Unknown
}

var cmakeCommands = map[string][]string{
	"rm": {"rm"}, "remove": {"rm"}, "remove_directory": {"rm", "-r"}, "copy": {"cp"}, "copy_directory": {"cp", "-r"},
	"rename": {"mv"}, "make_directory": {"mkdir"}, "touch": {"touch"}, "cat": {"cat"}, "env": {"env"},
}

func runCmake(c Call, a *Args) string {
	if command := cmakeCommands[a.Operand(0)]; command != nil && len(c.Argv) > 2 && c.Argv[1] == "-E" {
		return c.Start(slices.Concat(command, c.Argv[3:]))
	}
	return action.Unknown
}

// worksHere reports that a build or an install adds to the working directory,
// if that is known.
func (c Call) worksHere(name string) {
	if action.Known(c.Dir) {
		c.Keep(name)
	}
}

// writesLastOperand is for converters, whose output follows their inputs.
func writesLastOperand(c Call, a *Args) string {
	last := len(a.Operands) - 1
	if last > 0 && a.Operands[last-1] != "-i" && a.Operands[0] != "identify" {
		a.apply(c, roleWrite, a.Operands[last])
	}
	for _, word := range a.Operands {
		if strings.HasPrefix(word, "http") || strings.HasPrefix(word, "rtmp") {
			c.connectIfURL(word)
		}
	}
	return action.Unknown
}

func runDotnetTool(c Call, a *Args) string {
	if a.Has("global") {
		c.Keep(c.expandHome("~/.dotnet/tools"))
	}
	return action.Unknown
}
