package tool

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

var fdOptions = Options(`e,extension= t,type= d,max-depth= min-depth= exact-depth= E,exclude= S,size= c,color= j,threads= o,owner=
	g,glob H,hidden u,unrestricted changed-within= changed-before= base-directory= search-path= ignore-file= max-results= format=`, Exact)

// runFd evaluates fd by its starting points and its glob or extension.
func runFd(c Call, raw *Args) string {
	words, command := cutFdCommand(raw.Operands)
	a := fdOptions(words)
	c.Dir = c.Path(a.Value("base-directory"))
	roots := slices.Concat(a.From(1), a.Values("search-path"))
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var out strings.Builder
	for _, root := range roots {
		file := beneath(cmp.Or(root, "."), fdName(a))
		if len(command) == 0 {
			out.WriteString(file + "\n")
			continue
		}
		argv := mapped(command, func(word string) string {
			return fillPlaceholders(word, []string{file}, func(text string) string { return text })
		})
		if slices.Equal(argv, command) {
			argv = append(argv, file)
		}
		out.WriteString(c.Start(argv))
	}
	return out.String()
}

// cutFdCommand parts fd's own arguments from the command that it runs.
func cutFdCommand(words []string) (own, command []string) {
	at := slices.IndexFunc(words, func(word string) bool {
		return slices.Contains([]string{"-x", "--exec", "-X", "--exec-batch"}, word)
	})
	if at < 0 {
		return words, nil
	}
	own, command = words[:at], words[at+1:]
	if end := slices.Index(command, ";"); end >= 0 {
		return slices.Concat(own, command[end+1:]), command[:end]
	}
	return own, command
}

// fdName returns a name or pattern that stands for the files that fd finds.
func fdName(a *Args) string {
	literal := strings.NewReplacer(`\.`, ".", "^", "", "$", "").Replace(a.Operand(0))
	switch {
	case a.Has("e"):
		return "*." + a.Value("e")
	case len(literal) > 1 && (a.Has("g") || a.Has("H", "u") && !strings.ContainsAny(literal, `*+?[(|\`)):
		return literal
	}
	return action.Unknown
}
