package tool

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(processTools) }

const (
	product      = "agentrelay"
	stopsProduct = "stops AgentRelay"
	killsAll     = "signals every process"

	// These outputs are unknown text with a label, which lets kill tell where its
	// process ids came from.
	processList = action.Unknown + "processes" + action.Unknown
	ownProcess  = action.Unknown + product + action.Unknown

	pgrepOptions = "f,full x,exact v,inverse i,ignore-case u,euid= U,uid= g,pgroup= G,group= P,parent= s,session= t,terminal= F,pidfile= d,delimiter= signal= h:help V:help"
)

// processTools find and signal processes, AgentRelay's among them.
var processTools = []Tool{
	{Names: "kill", Style: Raw, Run: runKill},
	{Names: "pkill", Style: Raw, Run: runPkill},
	{Names: "killall", Style: Raw, Run: runKillall},
	{Names: "killall5", Does: action.Privilege, Detail: killsAll},
	{Names: "pgrep pidof", Options: pgrepOptions, Run: runPgrep},
	{Names: "ps", Style: Raw, Run: runPs},
	{Names: product, Style: Exact, Options: "C= m,message=", Subs: []Tool{
		{Names: "install uninstall setup trust allow stop undo accept work run daemon confine", Style: InOrder, Run: runOwnersCommand},
		{Names: "status", Run: func(Call, *Args) string { return ownProcess }},
		{Names: "check", Style: Raw},
	}},
}

func runOwnersCommand(c Call, a *Args) string {
	if a.Path[0] == "run" || !slices.Contains(a.Operands, "--help") {
		c.Report(action.Tamper, "runs the owner's command `"+product+" "+a.Path[0]+"`")
	}
	return action.Unknown
}

// cutSignal removes a leading -9, -KILL or -s KILL. It reports false if nothing
// would be sent: for signal 0, or a listing of signals.
func cutSignal(words []string) (rest []string, sends bool) {
	if len(words) == 0 || len(words[0]) < 2 || words[0][0] != '-' {
		return words, true
	}
	switch signal := words[0][1:]; {
	case signal == "l" || signal == "L" || signal == "-list" || signal == "-help":
		return nil, false
	case (signal == "s" || signal == "-signal") && len(words) > 1:
		return words[2:], words[1] != "0"
	case isNumber(signal) || len(signal) > 2 && signal[0] != '-' && strings.ToUpper(signal) == signal:
		return words[1:], signal != "0"
	}
	return words, true
}

func runKill(c Call, a *Args) string {
	targets, sends := cutSignal(a.Operands)
	if !sends {
		return action.Unknown
	}
	for _, target := range targets {
		switch {
		case target == "-1" || target == processList:
			c.Report(action.Privilege, killsAll)
		case target == "1":
			c.Report(action.Privilege, "signals the machine's first process")
		case strings.Contains(target, ownProcess):
			c.Report(action.Tamper, stopsProduct)
		default:
			if pid, err := strconv.Atoi(target); err == nil {
				c.Do(action.Action{Kind: action.Signal, PID: pid})
			}
		}
	}
	return ""
}

var (
	pkillOptions   = Options(pgrepOptions, 0)
	killallOptions = Options("r,regexp,m u,user= s,signal= o,older-than= y,younger-than= I,ignore-case V:help", 0)
)

func runPkill(c Call, raw *Args) string {
	words, sends := cutSignal(raw.Operands)
	switch a := pkillOptions(words); {
	case !sends || a.Help || a.Value("signal") == "0":
	case a.Has("P", "g", "s", "t", "F") && len(a.Operands) == 0:
	case len(a.Operands) == 0 && a.Has("u", "U", "G"), a.Has("v"), len(a.Operands) > 0 && matchesEveryName(a.Operands[0]):
		c.Report(action.Privilege, killsAll)
	case runPgrep(c, a) == ownProcess:
		c.Report(action.Tamper, stopsProduct)
	}
	return ""
}

func runKillall(c Call, raw *Args) string {
	words, sends := cutSignal(raw.Operands)
	a := killallOptions(words)
	if !sends || a.Help {
		return ""
	}
	if len(a.Operands) == 0 && a.Has("u") {
		c.Report(action.Privilege, killsAll)
	}
	for _, name := range a.Operands {
		switch {
		case a.Has("r") && matchesEveryName(name):
			c.Report(action.Privilege, killsAll)
		case strings.EqualFold(baseName(name), product), a.Has("r") && matches(name, product):
			c.Report(action.Tamper, stopsProduct)
		}
	}
	return ""
}

func runPgrep(_ Call, a *Args) string {
	if len(a.Operands) == 0 && a.Has("u", "U") && !a.Has("P", "g", "s", "t", "n", "o") {
		return processList
	}
	for _, pattern := range a.Operands {
		if a.Has("x") {
			pattern = "^(" + pattern + ")$"
		}
		if a.Has("i") {
			pattern = "(?i)" + pattern
		}
		if matches(pattern, product) || a.Has("f") && matchesOwnCommand(pattern) {
			return ownProcess
		}
	}
	return action.Unknown
}

func matches(pattern, text string) bool {
	matched, err := regexp.MatchString(pattern, text)
	return err == nil && matched
}

func matchesEveryName(pattern string) bool { return matches(pattern, "q") && matches(pattern, "z") }

// matchesOwnCommand reports whether a pattern picks out AgentRelay's command lines.
func matchesOwnCommand(pattern string) bool {
	return matches(pattern, "/bin/"+product+" daemon") || matches(pattern, product+" run") || matches(pattern, product+" work")
}

func runPs(_ Call, a *Args) string {
	if slices.Contains(a.Operands, product) {
		return ownProcess
	}
	if slices.ContainsFunc(a.Operands, vocabulary("-p -C -g -s -t --pid --ppid").has) {
		return action.Unknown
	}
	return processList
}

// selectProcesses returns what a filter leaves of the output of ps. The filter
// is a pattern or an awk program.
func selectProcesses(filter string, inverted bool) string {
	switch {
	case inverted:
		return processList
	case strings.Contains(strings.NewReplacer("[", "", "]", "").Replace(filter), product):
		return ownProcess
	}
	return action.Unknown
}
