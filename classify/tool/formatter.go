package tool

import "agentrelay/classify/action"

func init() { register(formatterTools) }

// formatterTools rewrite source files. Most others are recognised without a row;
// see [shape.rewrites].
var formatterTools = []Tool{
	{Names: "gofmt goimports gofumpt shfmt", Style: SingleDash | Exact, Options: "r= local= i=", Run: rewritesIf("w")},
	{Names: "clang-format", Style: SingleDash | Exact, Run: rewritesIf("i")},
	{Names: "rustfmt", Options: "check:dry edition= config= config-path=", Operands: "write..."},
	{Names: "rubocop standardrb ktlint", Style: Exact, Options: "fix,a,A,F,autocorrect,autocorrect-all,auto-correct c,config=", Run: rewritesIf("fix")},
	{Names: "codespell", Style: Exact, Options: "w,write-changes I= L= S,skip=", Run: rewritesIf("w")},
	{Names: "ast-grep", Style: Exact, Options: "U,update-all p,pattern= r,rewrite= l,lang= c,config=", Run: rewritesIf("U")},
	{Names: "stylua phpcbf buildifier alejandra sort-package-json mogrify optipng oxipng jpegoptim pyupgrade jscodeshift", Style: Exact, Options: "c,check,d,dry:dry f,config-path= t,transform=", Operands: "keep..."},
}

// rewritesIf is for a formatter that an option makes edit its operands.
func rewritesIf(option string) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		if a.On(option) {
			for _, name := range a.Operands {
				c.Write(patternAsHole(name))
			}
		}
		return action.Unknown
	}
}
