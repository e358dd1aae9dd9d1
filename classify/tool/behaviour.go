// This file holds the kinds of behaviour that many rows share. Each function
// gives, or is, a value for [Tool.Run].

package tool

import "agentrelay/classify/action"

// doesIf is for a command that does something only with one of the options.
func doesIf(kind action.Kind, detail string, options ...string) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		if a.On(options...) && !a.Dry {
			c.Report(kind, detail)
		}
		return action.Unknown
	}
}

// writesOperandsUnless is for a tool that edits in place unless given an output.
func writesOperandsUnless(option string) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		for _, name := range a.Operands {
			if !a.Has(option) {
				c.Write(name)
			}
		}
		return action.Unknown
	}
}

// writesHome is for a command that edits the owner's settings, unless one of
// the options keeps it to the project.
func writesHome(file string, unless ...string) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		if !a.Has(unless...) {
			c.Write(c.expandHome(file))
		}
		return action.Unknown
	}
}

// printsHome is for a command that prints where its cache is by default.
func printsHome(folder string) func(Call, *Args) string {
	return func(c Call, _ *Args) string { return c.expandHome(folder) + "\n" }
}

// revealsHome is for a command that prints a stored credential: always, or only
// with one of the options.
func revealsHome(file string, options ...string) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		if len(options) == 0 || a.On(options...) {
			c.Read(c.expandHome(file))
		}
		return action.Unknown
	}
}

// pushesIfAsked is for a tool that ends with a git push when given --push.
func pushesIfAsked(c Call, a *Args) string {
	if a.On("push") {
		c.Start([]string{"git", "push"})
	}
	return action.Unknown
}

// pushesUnless is for a release tool that ends with a git push.
func pushesUnless(options ...string) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		if !a.Dry && !a.Has(options...) {
			c.Start([]string{"git", "push"})
		}
		return action.Unknown
	}
}

// summarize is for programs whose output holds none of their input.
func summarize(Call, *Args) string { return action.Unknown }

// download is for programs that print what they fetch.
func download(Call, *Args) string { return action.Downloaded }
