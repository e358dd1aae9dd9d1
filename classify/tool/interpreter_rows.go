package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/classify/oneliner"
)

func init() {
	register([]Tool{
		{Names: "python pypy py ipython pythonw", Style: Raw, Run: runPython},
		{Names: "json.tool", Options: "indent=", Operands: "read write"},
		{Names: "node nodejs tsx ts-node ts-node-esm babel-node zx", Options: nodeOptions, Style: InOrder | Exact, Run: runNode},
		{Names: "deno", Options: denoOptions, Style: InOrder | Exact, Run: runDeno, Subs: []Tool{
			{Names: "run serve x", Style: InOrder, Run: runDeno},
			{Names: "eval", Run: func(c Call, a *Args) string {
				return interpreter{c, oneliner.JavaScript()}.code("", a.Operand(0), a.From(1))
			}},
			{Names: "fmt", Options: "check:help", Operands: "write..."},
			{Names: "publish deploy", Options: "dry-run:dry", Does: action.Publish, Detail: "publishes with Deno"},
		}},
		{
			Names:   "ruby jruby",
			Options: "e= r= I= C,X=dir E,encoding= i=? F=? x=? W=? K=? enable= disable= h:help",
			Style:   InOrder | Exact, Run: runRuby,
		},
		{
			Names:   "perl",
			Options: "e,E= I= M=? m=? i=? F=? x=? C=? D=? V=? v:help h:help",
			Style:   InOrder | Exact,
			Run: func(c Call, a *Args) string {
				return interpreter{c, oneliner.Perl()}.lines(a, "<>", "<ARGV>")
			},
		},
		{
			Names:   "php",
			Options: "r,run,B,R,E= f,file,F= d,define= c= S,server= t,docroot= z= l,syntax-check:help v:help h:help i:help m:help",
			Style:   InOrder | Exact, Run: runPHP,
		},
		{Names: "pwsh pwsh-preview powershell", Style: Raw, Run: runPowerShell},
		{Names: "lua luajit rscript osascript julia tclsh", Options: "e= l=", Style: InOrder | Exact, Run: func(c Call, a *Args) string {
			if a.Has("e") {
				return interpreter{Call: c}.code("-e", strings.Join(a.Values("e"), "\n"), a.Operands)
			}
			return interpreter{Call: c}.script(a.Operands)
		}},
	})
}

var pythonOptions = Options("c= m= W= X= Q= check-hash-based-pycs= h,?:help V:help", InOrder)

// modulePrograms names the program that a module is, where the names differ.
var modulePrograms = map[string]string{"awscli": "aws", "httpie": "http", "azure.cli": "az", "pip._internal": "pip"}

func runPython(c Call, all *Args) string {
	// Python's own options end with the value of -c or -m.
	words, end := all.Operands, len(all.Operands)
	for i, word := range words {
		if rest := strings.TrimLeft(word, "-bBdEiIOPqsSuvx"); strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") &&
			rest != "" && (rest[0] == 'c' || rest[0] == 'm') {
			end = i + 1
			if len(rest) == 1 {
				end = min(i+2, len(words))
			}
			break
		}
	}
	a := pythonOptions(words[:end])
	args := slices.Concat(a.Operands, words[end:])
	in := interpreter{c, oneliner.Python()}
	switch {
	case a.Help:
		return action.Unknown
	case a.Has("c"):
		return in.code("-c", a.Value("c"), args)
	case !a.Has("m"):
		return in.script(args)
	}
	module := strings.TrimSuffix(a.Value("m"), ".__main__")
	if program, ok := modulePrograms[module]; ok {
		module = program
	}
	return c.Start(append([]string{module}, args...))
}

const nodeOptions = `e,eval= p,print r,require= import= loader,experimental-loader= C,conditions= input-type= title=
	env-file=read env-file-if-exists=read watch-path= test-reporter= test-reporter-destination= test-name-pattern=
	P,project,tsconfig= O,compiler-options= run= c,check:help v:help h:help`

func runNode(c Call, a *Args) string {
	in := interpreter{c, oneliner.JavaScript()}
	switch {
	case a.Has("e"):
		return in.code("", a.Value("e"), a.Operands)
	case a.Value("p") != "":
		return in.code("", a.Value("p"), a.Operands)
	case a.Has("p") && len(a.Operands) > 0:
		return in.code("", a.Operand(0), a.From(1))
	case a.Has("run", "test"):
		return in.code("", action.Unknown, nil)
	}
	return in.script(a.Operands)
}

const denoOptions = "c,config= import-map= L,log-level= ext= location= seed= cert= env-file,env=? V:help h:help"

func runDeno(c Call, a *Args) string {
	if file, ok := a.Lookup("env-file"); ok && file != "" {
		c.Read(file)
	} else if ok {
		c.Read(".env")
	}
	in := interpreter{c, oneliner.JavaScript()}
	if c.connectIfURL(a.Operand(0)) && !strings.HasPrefix(a.Operand(0), "file:") {
		return in.code("", action.Downloaded, nil)
	}
	return in.script(a.Operands)
}

func runRuby(c Call, a *Args) string {
	switch {
	case a.Has("S"):
		return c.Start(a.Operands)
	case a.Has("e") && slices.Contains(a.Values("r"), "un"): // ruby -run -e rm -- FILE
		return c.Start(append([]string{a.Value("e")}, a.Operands...))
	}
	return interpreter{c, oneliner.Ruby()}.lines(a, "ARGF", "gets", "$<")
}

func runPHP(c Call, a *Args) string {
	in := interpreter{c, oneliner.PHP()}
	switch {
	case a.Has("r"):
		return in.code("", strings.Join(a.Values("r"), ";\n"), a.Operands)
	case a.Has("S"):
		return in.code("", action.Unknown, nil)
	case a.Has("f"):
		return in.script(append([]string{a.Value("f")}, a.Operands...))
	case a.Dashes == 0:
		return in.script(append([]string{"-"}, a.Operands...))
	}
	return in.script(a.Operands)
}
