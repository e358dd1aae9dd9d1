package tool

import (
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// runUnknown reports a program that has no row, and what the shape of its
// arguments suggests. Only whole words count, never a part of a sentence.
func runUnknown(c Call) string {
	c.Report(action.Opaque, action.Show(c.Name()))
	words, inner := c.Argv[1:], []string(nil)
	if i := slices.Index(words, "--"); i >= 0 && startsCommand(words[i+1:]) {
		words, inner = words[:i], words[i+1:]
	}
	s := newShape(words)
	s.guessWrites(c)
	for _, arg := range s.arguments {
		guessInput(c, arg)
	}
	if inner != nil {
		return c.Start(inner)
	}
	if !s.dry && isInstalled(c.Argv[0]) {
		s.guessPurpose(c)
	}
	return c.Filtered()
}

// startsCommand reports whether the words after "--" look like a command with
// arguments, as in "doppler run -- npm publish".
func startsCommand(words []string) bool { return len(words) > 1 && lookup(words[0]) != nil }

// isInstalled tells somebody's tool from the project's own program, whose verbs
// its tests must be free to try.
func isInstalled(program string) bool {
	return action.Known(program) &&
		(!strings.Contains(program, "/") || strings.HasPrefix(program, "/usr/") || strings.Contains(program, "node_modules/.bin/"))
}

// writesByShape is for a program of which only what it writes is of interest.
func writesByShape(c Call, _ *Args) string {
	newShape(c.Argv[1:]).guessWrites(c)
	return c.Filtered()
}

// guessInput reports the host or the file that an argument seems to name.
func guessInput(c Call, arg argument) {
	const serverOptions vocabulary = "--url --uri --endpoint --server --host --proxy --remote --upload --to --from --webhook"
	if arg.isPath() && !namesOutput(arg.option) {
		c.OnFile(arg.word, action.Action{Kind: action.Read, Guessed: true})
	}
	// After another option a URL is often only text, such as a link to put in a page.
	if !arg.isWhole() || strings.HasPrefix(arg.option, "--") && !serverOptions.has(arg.option) {
		return
	}
	if addr := ParseURL(arg.word); addr.Host != "" && schemePorts[addr.Scheme] != 0 {
		c.Do(action.Action{Kind: action.Connect, Host: addr.Host, Port: addr.Port, Guessed: true})
	}
}

// guessWrites reports the paths that seem to be written.
func (s shape) guessWrites(c Call) {
	const makers vocabulary = "new init create scaffold clone copy startproject"
	rewrites, makes := s.rewrites(c.Name()), len(s.command) > 0 && makers.has(s.command[0]) && !s.dry
	for i, arg := range s.arguments {
		if !arg.isPath() {
			continue
		}
		// Where a path may also be a URL's, it must lead to a place on this disk.
		onDisk := func() bool { return c.IsDir(path.Dir(arg.word)) && path.Dir(arg.word) != "/" }
		switch operand := arg.option == ""; {
		case namesOutput(arg.option),
			rewrites && (operand || isRewriteOption(arg.option) || arg.option == "-w" || arg.option == "-i"),
			(arg.option == "--prefix" || arg.option == "--destdir") && len(s.command) > 0 && onDisk(),
			makes && operand && i == len(s.arguments)-1 && !c.exists(arg.word) && onDisk():
			c.OnFile(arg.word, action.Action{Kind: action.Write, Keeps: true, Guessed: true})
		}
	}
}

// rewrites reports whether the call looks like that of a formatter at work.
func (s shape) rewrites(program string) bool {
	named := slices.ContainsFunc([]string{"fmt", "format", "formatter"}, func(end string) bool { return strings.HasSuffix(program, end) })
	commanded := slices.ContainsFunc(s.command[:min(len(s.command), 2)], vocabulary("fmt format fix").has)
	return !s.dry && !s.has("lint verify-no-changes check-formatted") && (named || commanded || slices.ContainsFunc(s.options, isRewriteOption))
}

func isRewriteOption(option string) bool {
	return vocabulary("write write-changes fix in-place inplace autocorrect autofix update-all").has(strings.TrimLeft(option, "-"))
}

// namesOutput recognises -o, --out-dir, --go_out, --destination and their kin.
func namesOutput(option string) bool {
	const outputs vocabulary = "out output outdir outfile dest destination"
	if !strings.HasPrefix(option, "--") {
		return option == "-o" || outputs.has(strings.TrimPrefix(option, "-"))
	}
	parts := wordParts(option)
	return option == "--log-file" || len(parts) > 0 && (outputs.has(parts[0]) || outputs.has(parts[len(parts)-1]))
}

// guessPurpose reports what the command's words suggest that it is for.
func (s shape) guessPurpose(c Call) {
	words := s.command
	if n := len(words); n > 0 && s.arguments[len(s.arguments)-1].word == words[n-1] && c.exists(words[n-1]) {
		words = words[:n-1] // a folder that is called "deploy"
	}
	switch {
	case slices.Contains(words, "help"):
	case len(words) > 2 && (words[0] == "run" || words[0] == "exec") && c.Argv[1] == words[0] && Knows(words[1]):
		c.startElsewhere(c.Argv[2:]) // it may be in a container, so its paths mean nothing
	case slices.ContainsFunc(words, vocabulary("install require add").has):
		if slices.Contains(words, "global") || s.has("global g") {
			c.Keep(c.expandHome("~/.local/bin"))
		}
	case len(words) > 0 && resettingTasks.has(words[0]):
		c.Report(action.Destroy, emptiesDatabase)
	case s.has("push publish deploy") && !s.runsScript() && !slices.ContainsFunc(words, vocabulary("run create start serve dev").has):
		c.Report(action.Publish, deploys)
	default:
		c.reportVerb(s.reading(c.Name()).kind(newCommand(withName(c.Name(), words))))
	}
}

// withName puts first the name of a program that says what it is for, such as
// clean-publish.
func withName(program string, words []string) []string {
	if parts := wordParts(program); len(parts) > 1 && isCommandWord(program) && slices.ContainsFunc(parts, publishVerbs.has) {
		return append([]string{program}, words...)
	}
	return words
}

// reading takes a program for the client of a service if it is named like one, is
// told not to ask, or is pointed at production.
func (s shape) reading(program string) reading {
	const live vocabulary = "prod production staging"
	return reading{
		stops:  taskWords,
		stores: strings.HasSuffix(program, "ctl") || strings.HasSuffix(program, "cli") || slices.ContainsFunc(s.options, skipsQuestion),
		serves: s.has(live) || slices.ContainsFunc(s.arguments, func(arg argument) bool { return live.has(arg.word) }),
	}
}

func skipsQuestion(option string) bool {
	return strings.HasPrefix(option, "yes") || vocabulary("y force confirm auto-approve").has(option)
}
