package tool

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(batchTools) }

// batchTools run a command on items that they read.
var batchTools = []Tool{
	{Names: "xargs gxargs", Style: InOrder, Run: runXargs,
		Options: `0,null a,arg-file=read d,delimiter= E= e,eof=? I= i,replace=? J= L= l,max-lines=? n,max-args= P,max-procs=
			R= S= s,max-chars= r,no-run-if-empty process-slot-var=`},
	{Names: "parallel", Style: InOrder | Exact, Run: runParallel,
		Options: `0,null a,arg-file=read d,delimiter= I= j,jobs,P,max-procs= n,max-args= N,max-replace-args= L= C,colsep= q,quote
			S,sshlogin= joblog=write results=keep tmpdir= workdir,wd=dir timeout= delay= retries= halt= tagstring= env= load=
			memfree= nice= block= header= dry-run,dryrun:help pipe`},
}

// maxRuns is how many commands of one xargs, parallel or find are evaluated one
// by one. Further items are merged into one.
const maxRuns = 512

// fewer returns at most maxRuns items that stand for all of them.
func fewer(items []string) []string {
	if len(items) <= maxRuns {
		return items
	}
	return append(slices.Clone(items[:maxRuns-1]), action.AnyOf(items[maxRuns-1:]))
}

// batchLines returns the input's items, one for each line or delimiter.
func batchLines(input string, a *Args) []string {
	delimiter := cmp.Or(expandEscapes(a.Value("d"), false), "\n")
	return slices.DeleteFunc(strings.Split(input, delimiter), func(item string) bool { return item == "" })
}

func (c Call) batchInput(a *Args) string {
	if file, ok := a.Lookup("a"); ok {
		return c.Content(file)
	}
	return c.Stdin
}

func runXargs(c Call, a *Args) string {
	input, command := c.batchInput(a), a.Operands
	if len(command) == 0 {
		command = []string{"echo"}
	}
	c.Stdin = ""
	var out strings.Builder
	if a.Has("I", "i", "J") {
		marker := cmp.Or(a.Value("I"), a.Value("i"), a.Value("J"), "{}")
		items := batchLines(input, a)
		if len(items) == 0 {
			items = []string{marker} // what would run on any input
		}
		for _, item := range fewer(items) {
			if !a.Has("0", "d") && strings.ContainsAny(item, `'"\ `+"\t") {
				item = strings.Join(splitQuoted(item), " ")
			}
			out.WriteString(c.Start(replaced(command, marker, item)))
		}
		return out.String()
	}
	batches := xargsBatches(input, a)
	if len(batches) == 0 {
		return c.Start(command)
	}
	for _, batch := range batches {
		out.WriteString(c.Start(slices.Concat(command, batch)))
	}
	return out.String()
}

func xargsBatches(input string, a *Args) (batches [][]string) {
	if a.Has("L", "l") && !a.Has("0", "d") && cmp.Or(a.Value("L"), a.Value("l"), "1") == "1" {
		for _, line := range fewer(batchLines(input, a)) {
			batches = append(batches, splitQuoted(line))
		}
		return batches
	}
	items := splitQuoted(input)
	if a.Has("0", "d") {
		items = batchLines(input, a)
	}
	size, _ := strconv.Atoi(a.Value("n"))
	if size < 1 {
		size = maxRuns
	}
	return slices.Collect(slices.Chunk(fewer(items), size))
}

// replaced returns argv with item in place of marker.
func replaced(argv []string, marker, item string) []string {
	argv = slices.Clone(argv)
	for i, word := range argv {
		if strings.Count(word, marker)*len(item) > maxOutput {
			item = action.Unknown
		}
		argv[i] = strings.ReplaceAll(word, marker, item)
	}
	return argv
}
