package tool

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(findTools) }

var findTools = []Tool{
	{Names: "find gfind bfs", Style: Raw, Run: runFind},
	{Names: "fd fdfind", Style: Raw, Run: runFd},
}

// maxFindFiles is how many files one find looks at on disk, nearest first.
const maxFindFiles = 5000

// destroyers are the programs for which it matters exactly what a find without
// a name filter would give them.
var destroyers = strings.Fields("rm unlink shred truncate mv trash rimraf")

// runFind evaluates find's actions on the files that they would get. Where a
// name filter or a deletion makes it matter, those are looked up on disk.
// Otherwise a hole beneath the starting point stands for them.
func runFind(c Call, a *Args) string {
	if a.Operand(0) == "--help" || a.Operand(0) == "--version" || c.Unheard && !slices.ContainsFunc(a.Operands, findActs) {
		return action.Unknown
	}
	q, ok := parseFind(a.Operands)
	if !ok {
		c.Report(action.Unreadable, "the expression of find has more than 1,000 words or 32 actions; split it up")
		return action.Unknown
	}
	q.expr.compile()
	var out strings.Builder
	wanted := q.expr.wanted()
	for _, root := range q.roots {
		complete := false
		if len(wanted) > 0 || c.Doomed || slices.ContainsFunc(q.actions, (*findNode).destroys) {
			complete = q.walk(c, root)
		}
		for _, n := range q.actions {
			if text := n.act(c, q.hits(n, root, wanted, complete, c.Doomed || n.destroys())); out.Len() <= maxOutput {
				out.WriteString(text)
			}
			n.sure, n.possible = nil, nil
		}
	}
	if out.Len() > maxOutput {
		out.WriteString(action.Unknown)
	}
	return out.String()
}

func findActs(word string) bool {
	n := findNode{name: word}
	return word == "-delete" || n.runsCommand() || n.writesFile()
}

func (n *findNode) destroys() bool {
	return n.name == "-delete" || n.runsCommand() && slices.Contains(destroyers, baseName(n.arg()))
}

// walk applies the expression to what is beneath root, and reports whether it
// saw all of that.
func (q *findQuery) walk(c Call, root string) bool {
	mode, exists := c.Host.Stat(c.Path(root))
	if q.seen++; !exists || c.Remote || q.seen > maxFindFiles {
		return false
	}
	level, complete := []foundFile{{path: root, mode: mode}}, true
	for depth := 0; len(level) > 0; depth++ {
		var deeper []foundFile
		for i := range level {
			f := &level[i]
			if depth >= q.minDepth {
				q.expr.apply(f, surely)
			}
			if !f.mode.IsDir() || f.pruned || depth >= q.maxDepth {
				continue
			}
			if q.seen > maxFindFiles {
				complete = false
				continue
			}
			entries, ok := c.Host.ReadDir(c.Path(f.path))
			complete, q.seen = complete && ok, q.seen+len(entries)
			for _, entry := range entries {
				deeper = append(deeper, foundFile{path: beneath(f.path, entry.Name), mode: entry.Type & fs.ModeType})
			}
		}
		level = deeper
	}
	return complete
}

func beneath(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// hits returns the files beneath root that an action gets. wanted are the name
// filters, complete says that the walk saw all there is, and doomed that the files
// are removed.
func (q *findQuery) hits(n *findNode, root string, wanted []*findNode, complete, doomed bool) []string {
	hits := n.sure
	named := slices.ContainsFunc(wanted, func(test *findNode) bool { return test.matcher != nil && strings.Trim(test.arg(), "*") != "" })
	switch {
	case named:
		hits = append(hits, n.possible...)
	case !doomed:
		hits, complete = nil, false
	case len(n.possible) > 0:
		complete = false
	}
	if len(hits) > maxRuns {
		hits, complete = hits[:maxRuns-1], false
	}
	// A search that starts elsewhere counts as reaching there, whatever it finds today.
	elsewhere := named && (strings.HasPrefix(root, "/") || strings.HasPrefix(root, ".."))
	if complete && len(hits) > 0 && !elsewhere {
		return hits
	}
	if q.maxDepth == 0 {
		return []string{root}
	}
	// What was not seen, or is not there yet, is named by its pattern.
	before := len(hits)
	for _, test := range wanted {
		if test.testsName() && named && !slices.Contains([]string{".git", ".", ".."}, test.arg()) {
			hits = append(hits, beneath(root, test.arg()))
		}
	}
	if len(hits) == before {
		hits = append(hits, beneath(root, action.Unknown))
	}
	return hits
}

// act evaluates an action on files, and returns its output.
func (n *findNode) act(c Call, files []string) string {
	var out strings.Builder
	switch {
	case n.writesFile():
		c.Write(n.arg())
	case n.name == "-delete":
		for _, file := range files {
			c.Delete(file)
		}
	case n.runsCommand() && len(n.args) > 0:
		if !slices.ContainsFunc(n.args, func(word string) bool { return strings.Contains(word, "{}") }) && !strings.HasSuffix(n.name, "dir") {
			files = files[:1]
		}
		for _, file := range files {
			run := c
			if strings.HasSuffix(n.name, "dir") {
				run.Dir, file = c.Path(path.Dir(file)), "./"+path.Base(file)
			}
			out.WriteString(run.Start(replaced(n.args, "{}", file)))
		}
	case n.name == "-print" || n.name == "-print0":
		return strings.Join(files, "\n") + "\n"
	default:
		return action.Unknown
	}
	return out.String()
}
