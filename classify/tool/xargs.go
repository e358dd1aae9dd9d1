package tool

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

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
	common := items[maxRuns-1]
	for _, item := range items[maxRuns:] {
		for !strings.HasPrefix(item, common) {
			common = common[:min(len(common)-1, len(item))]
		}
	}
	return append(slices.Clone(items[:maxRuns-1]), action.Prefix(common)+action.Unknown)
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

func runParallel(c Call, a *Args) string {
	isSource := func(word string) bool { return strings.HasPrefix(word, ":::") }
	end := slices.IndexFunc(a.Operands, isSource)
	if end < 0 {
		end = len(a.Operands)
	}
	command := a.Operands[:end]
	if a.Has("q") {
		command = mapped(command, func(word string) string {
			return placeholders().ReplaceAllString(quoteWord(word), "'$0'")
		})
	}
	template := strings.Join(command, " ")
	if marker := a.Value("I"); marker != "" {
		template = strings.ReplaceAll(template, marker, "{}")
	}
	c.Remote = c.Remote || a.Has("S") && a.Value("S") != ":"
	if a.Has("pipe") {
		return c.Host.Shell(c, template)
	}
	jobs := c.parallelJobs(a, a.Operands[end:])
	c.Stdin = ""
	for _, job := range jobs {
		c.Host.Shell(c, fillTemplate(template, job))
	}
	return action.Unknown
}

// parallelJobs returns the combinations of the items in "::: a b :::: file".
func (c Call) parallelJobs(a *Args, words []string) [][]string {
	var sources [][]string
	fromFiles := false
	for _, word := range words {
		switch {
		case strings.HasPrefix(word, ":::"):
			sources, fromFiles = append(sources, nil), strings.HasPrefix(word, "::::")
		case fromFiles:
			c.Read(word)
			sources[len(sources)-1] = append(sources[len(sources)-1], batchLines(c.Content(word), a)...)
		default:
			sources[len(sources)-1] = append(sources[len(sources)-1], word)
		}
	}
	if len(sources) == 0 {
		sources = [][]string{batchLines(c.batchInput(a), a)}
	}
	jobs := [][]string{nil}
	for _, items := range sources {
		if items = fewer(items); len(items) == 0 {
			continue
		} else if len(jobs)*len(items) > maxRuns {
			items = []string{action.Unknown}
		}
		var longer [][]string
		for _, job := range jobs {
			for _, item := range items {
				longer = append(longer, append(slices.Clip(job), item))
			}
		}
		jobs = longer
	}
	return jobs
}

// placeholders matches {}, {.}, {/}, {//} and {/.}, each with an optional number.
var placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(\d*)(\.|/|//|/\.)?\}`) })

// fillTemplate returns the shell text of one job of parallel.
func fillTemplate(template string, job []string) string {
	if template == "" {
		return strings.Join(job, " ")
	}
	if !placeholders().MatchString(template) {
		template += " {}"
	}
	return fillPlaceholders(template, job, quoteWord)
}

func fillPlaceholders(template string, job []string, quote func(string) string) string {
	size := 0
	return placeholders().ReplaceAllStringFunc(template, func(placeholder string) string {
		match, items := placeholders().FindStringSubmatch(placeholder), job
		if n, _ := strconv.Atoi(match[1]); n >= 1 && n <= len(job) {
			items = job[n-1 : n]
		}
		if size > maxOutput {
			return action.Unknown
		}
		text := strings.Join(mapped(items, func(item string) string { return quote(pathPart(item, match[2])) }), " ")
		size += len(text)
		return text
	})
}

func pathPart(item, part string) string {
	switch part {
	case ".":
		return strings.TrimSuffix(item, path.Ext(item))
	case "/":
		return path.Base(item)
	case "//":
		return path.Dir(item)
	case "/.":
		return pathPart(path.Base(item), ".")
	}
	return item
}

func quoteWord(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func mapped(words []string, change func(string) string) []string {
	changed := make([]string, len(words))
	for i, word := range words {
		changed[i] = change(word)
	}
	return changed
}
