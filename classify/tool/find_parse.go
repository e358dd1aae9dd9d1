package tool

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A findNode is a part of find's expression: an operator with its operands, or
// a test or action with its arguments.
type findNode struct {
	name     string
	args     []string
	operands []*findNode
	matcher  *regexp.Regexp // of a test of the name or path; nil if that is unknown
	// sure and possible are the files for which an action surely, or perhaps, runs.
	sure, possible []string
}

// A findQuery is a parsed command line of find.
type findQuery struct {
	roots              []string
	expr               *findNode
	actions            []*findNode
	minDepth, maxDepth int
	seen               int // files looked at so far

	words []string // left to parse
}

const (
	maxFindWords   = 1000
	maxFindActions = 32
)

var findValued = strings.Fields(`-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -type -xtype
	-amin -anewer -atime -cmin -cnewer -ctime -mmin -mtime -fstype -gid -group -inum -links -perm -samefile -size -uid -used
	-user -context -regextype -maxdepth -mindepth -printf -fprint -fprint0 -fls -files0-from -Bmin -Btime -flags`)

// parseFind gives false if the expression passes a limit.
func parseFind(words []string) (*findQuery, bool) {
	q := &findQuery{maxDepth: 1 << 20}
	for len(words) > 0 && (slices.Contains([]string{"-H", "-L", "-P", "-E", "-X", "-d", "-s", "-x", "--", "-D"}, words[0]) || strings.HasPrefix(words[0], "-O")) {
		if words[0] == "-D" {
			words = words[min(1, len(words)-1):]
		}
		words = words[1:]
	}
	for len(words) > 0 && !strings.HasPrefix(words[0], "-") && words[0] != "(" && words[0] != "!" {
		q.roots, words = append(q.roots, words[0]), words[1:]
	}
	if len(words) > maxFindWords {
		return nil, false
	}
	if len(q.roots) == 0 {
		q.roots = []string{"."}
	}
	q.words, q.expr = words, &findNode{name: ","}
	for {
		if q.expr.operands = append(q.expr.operands, q.alternatives()); len(q.words) == 0 {
			break
		}
		q.words = q.words[1:] // a comma, or a stray ")"
	}
	if len(q.actions) == 0 {
		q.actions = []*findNode{{name: "-print"}}
		q.expr = &findNode{name: "-a", operands: []*findNode{q.expr, q.actions[0]}}
	}
	return q, len(q.actions) <= maxFindActions
}

func (q *findQuery) next(names ...string) bool {
	if len(q.words) == 0 || !slices.Contains(names, q.words[0]) {
		return false
	}
	q.words = q.words[1:]
	return true
}

func (q *findQuery) alternatives() *findNode {
	or := &findNode{name: "-o"}
	for more := true; more; more = q.next("-o", "-or") {
		and := &findNode{name: "-a"}
		for len(q.words) > 0 && !slices.Contains([]string{"-o", "-or", ")", ","}, q.words[0]) {
			if !q.next("-a", "-and") {
				and.operands = append(and.operands, q.primary())
			}
		}
		or.operands = append(or.operands, and)
	}
	return or
}

func (q *findQuery) primary() *findNode {
	n := &findNode{name: q.words[0]}
	q.words = q.words[1:]
	switch nests := len(q.words) > 0; {
	case n.name == "(" && nests:
		n = q.alternatives()
		q.next(")")
	case (n.name == "!" || n.name == "-not") && nests:
		n.name, n.operands = "!", []*findNode{q.primary()}
	case n.runsCommand():
		end := 0
		for end < len(q.words) && q.words[end] != ";" && (q.words[end] != "+" || end == 0 || q.words[end-1] != "{}") {
			end++
		}
		n.args, q.words = q.words[:end], q.words[min(end+1, len(q.words)):]
	case n.name == "-fprintf":
		n.args, q.words = q.words[:min(2, len(q.words))], q.words[min(2, len(q.words)):]
	case len(q.words) > 0 && (slices.Contains(findValued, n.name) || strings.HasPrefix(n.name, "-newer")):
		n.args, q.words = q.words[:1], q.words[1:]
	}
	q.note(n)
	return n
}

func (q *findQuery) note(n *findNode) {
	switch depth, err := strconv.Atoi(n.arg()); {
	case n.name == "-maxdepth" && err == nil:
		q.maxDepth = depth
	case n.name == "-mindepth" && err == nil:
		q.minDepth = depth
	case n.runsCommand() || n.writesFile() || slices.Contains([]string{"-delete", "-print", "-print0", "-printf", "-ls"}, n.name):
		q.actions = append(q.actions, n)
	}
}

func (n *findNode) arg() string {
	if len(n.args) == 0 {
		return ""
	}
	return n.args[0]
}

func (n *findNode) runsCommand() bool {
	return n.name == "-exec" || n.name == "-execdir" || n.name == "-ok" || n.name == "-okdir"
}

func (n *findNode) writesFile() bool { return strings.HasPrefix(n.name, "-fprint") || n.name == "-fls" }

func (n *findNode) testsName() bool { return n.name == "-name" || n.name == "-iname" }

func (n *findNode) testsPath() bool {
	return slices.Contains([]string{"-path", "-ipath", "-wholename", "-iwholename"}, n.name)
}

// wanted returns the tests of a name or path that are not negated or pruned.
func (n *findNode) wanted() (tests []*findNode) {
	if n.testsName() || n.testsPath() || n.name == "-regex" || n.name == "-iregex" {
		return []*findNode{n}
	}
	prunes := slices.ContainsFunc(n.operands, func(o *findNode) bool { return o.name == "-prune" })
	if n.name == "!" || prunes && n.operands[len(n.operands)-1].name == "-prune" {
		return nil
	}
	for _, operand := range n.operands {
		tests = append(tests, operand.wanted()...)
	}
	return tests
}
