package tool

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(pythonTools) }

const (
	pipOptions = "r,requirement=read c,constraint=read e,editable=link i,index-url=link extra-index-url=link f,find-links=link proxy=url " +
		"t,target=keep prefix=keep root=keep d,dest=keep w,wheel-dir=keep log=keep report=write cache-dir= trusted-host= python= timeout= retries= " +
		"platform= python-version= only-binary= no-binary= pre user dry-run:dry"
	uvOptions = "directory=dir project= p,python= index=link default-index=link index-url=link extra-index-url=link cache-dir= config-file= color= "
	uvRun     = "with,w=link with-editable= with-requirements= from=link extra= group= only-group= no-group= package= env-file=read m,module"
)

// pythonTools are Python's package managers, runners and checkers.
var pythonTools = []Tool{
	{Names: "pip", Options: "python= proxy=url log=keep cache-dir= timeout= retries=", Subs: []Tool{
		{Names: "install download wheel", Options: pipOptions, Run: runPipInstall},
		{Names: "cache", Subs: []Tool{{Names: "dir", Run: printsHome("~/.cache/pip")}}},
		{Names: "config", Subs: []Tool{{Names: "set unset edit", Run: writesHome("~/.config/pip/pip.conf", "site")}}},
	}},
	{Names: "uv", Style: Exact, Options: uvOptions, Subs: []Tool{
		{Names: "publish", Options: "dry-run:dry", Does: action.Publish, Detail: publishesPackage},
		{Names: "run", Style: InOrder, Options: uvRun, Run: runUvRun},
		{Names: "tool", Subs: []Tool{{Names: "run", Style: InOrder, Options: uvRun, Run: runPythonPackage}, {Names: "install", Run: runPipInstall}}},
		{Names: "pip", Subs: []Tool{{Names: "install sync", Options: pipOptions, Run: runPipInstall}, {Names: "compile", Options: "o,output-file=write"}}},
		{Names: "add sync lock", Options: "r,requirements=read", Run: runPipInstall},
		{Names: "venv init", Options: "prompt= name=", Operands: "keep"},
		{Names: "build", Options: "o,out-dir=keep"},
	}},
	{Names: "uvx", Style: Exact | InOrder, Options: uvOptions + uvRun, Run: runPythonPackage},
	{Names: "pipx", Options: "index-url=link python= pip-args=", Subs: []Tool{
		{Names: "run", Style: InOrder, Options: "spec=link", Run: runPythonPackage},
		{Names: "install inject", Run: runPipInstall},
	}},
	{Names: "poetry pdm hatch flit rye pipenv pixi maturin", Style: Exact, Options: "C,directory=dir P,project= e,env,environment= f,ini-file=", Subs: []Tool{
		{Names: "publish upload", Options: "dry-run:dry", Does: action.Publish, Detail: publishesPackage},
		{Names: "run", Style: InOrder, Run: startsFrom(0)},
		{Names: "add install", Run: runPipInstall},
	}},
	{Names: "conda mamba micromamba", Options: "n,name= p,prefix= c,channel=link", Subs: []Tool{
		{Names: "run", Style: InOrder, Options: "cwd=dir", Run: startsFrom(0)},
		{Names: "install create update", Operands: "link..."},
	}},
	{Names: "twine anaconda devpi", Subs: []Tool{{Names: "upload register", Does: action.Publish, Detail: publishesPackage}}},
	{Names: "setup.py", Run: runSetupPy},
	{Names: "huggingface-cli hf", Subs: []Tool{{Names: "upload upload-large-folder", Does: action.Publish, Detail: "publishes a model or data set"}}},
	{Names: "virtualenv venv", Options: "p,python= prompt=", Operands: "keep"},
	{Names: "pytest py.test", Style: Exact, Options: "junitxml,junit-xml=write basetemp=keep k= m= p= c= o="},
	{Names: "black isort", Style: Exact, Operands: "write...",
		Options: "check,check-only,diff:dry config= settings-path= l,line-length= exclude= extend-exclude= include= t= profile= c,code="},
	{Names: "autopep8 yapf autoflake", Style: Exact, Options: "i,in-place exclude= style= global-config=", Run: rewritesIf("i")},
	{Names: "ruff", Style: Exact, Options: "config= exclude= cache-dir= select= ignore= o,output-file=write", Subs: []Tool{
		{Names: "format", Options: "check,diff:dry", Operands: "write..."},
		{Names: "check", Run: rewritesIf("fix")},
	}},
	{Names: "mypy pyright pylint flake8 pyflakes pycodestyle bandit tox nox pydoc", Style: Raw},
	{Names: "sphinx-build", Options: "b,builder= M= d=keep c= D= A= t= j,jobs= w=write", Operands: "text keep text..."},
}

func runPipInstall(c Call, a *Args) string {
	c.connectAssigned("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX")
	for _, spec := range append(a.Values("r"), a.Operands...) {
		c.connectRequirement(spec)
	}
	if a.Has("user") && !a.Dry {
		c.Keep(joinName(cmp.Or(c.Getenv("PYTHONUSERBASE"), c.expandHome("~/.local")), "lib"))
	}
	return action.Unknown
}

func runSetupPy(c Call, a *Args) string {
	if slices.Contains(a.Operands, "upload") {
		c.Report(action.Publish, publishesPackage)
	}
	return action.Unknown
}

func runUvRun(c Call, a *Args) string {
	switch name := a.Operand(0); {
	case a.Has("m"):
		return c.Start(append([]string{"python", "-m"}, a.Operands...))
	case c.connectIfURL(name):
		c.Report(action.RunDownload, "runs a script from a URL")
		return action.Unknown
	case name == "-" || strings.HasSuffix(name, ".py"):
		return c.Start(append([]string{"python"}, a.Operands...))
	}
	return c.Start(a.Operands)
}

// runPythonPackage starts the program of a package such as "twine==5.0".
func runPythonPackage(c Call, a *Args) string {
	if name := a.Operand(0); !strings.Contains(name, "://") {
		if i := strings.IndexAny(name, "@=<>["); i > 0 {
			a.Operands = append([]string{name[:i]}, a.From(1)...)
		}
	}
	return runUvRun(c, a)
}
