package classify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// An evaluator classifies one request. It is the [tool.Host] of its calls.
type evaluator struct {
	request Request
	actions []action.Action

	frame
	s     *state // the state in which a simple command is being evaluated
	files files

	// aside counts the ways through the code that are waiting elsewhere. What is
	// evaluated while it is raised may or may not run.
	aside   int
	depth   int
	repeats int // the loops, calls and alternative states around this point
	// reached and skipped are the statements that some round of those did and did
	// not run. See [evaluator.unreached].
	reached map[*syntax.Stmt]bool
	skipped []deadCode

	// chainStart is the first action of the simple commands that && has joined so
	// far, and link is the statement that continues them.
	chainStart int
	link       *syntax.Stmt

	textBudget, scriptBudget budget

	programs  int      // started so far
	loose     bool     // an expansion gave an unknown number of words
	substs    truth    // the status of the last command substitution
	lastEmpty string   // the variable that last expanded to nothing
	guarded   []string // variables that a test found empty
	matchers  map[matcherKey]*regexp.Regexp
}

// A frame is the context of the code being evaluated. Whoever changes it puts
// it back.
type frame struct {
	process  *process
	call     *callFrame // nil outside functions and sourced files
	loops    *loop
	fds      descriptors
	argv     []string // the simple command, to name in actions
	budget   *budget
	source   string   // the script file, or ""
	aliasing []string // the aliases being expanded
	// certain is the value of aside at which a script file's code surely runs.
	certain int
	program int // which program's actions are being reported
	forks   int // the background jobs around this point
	// indirections counts the values being evaluated as arithmetic.
	indirections int
	script       bool // the code comes from a script file
	remote       bool // it runs in a container or on another machine
	fromCode     bool // unknown targets are uncertain, as for [tool.Call.FromCode]
	tested       bool // a failure here does not trigger set -e
	lenient      bool // text that does not parse is not refused
}

func newEvaluator(r Request) *evaluator {
	e := &evaluator{
		request:      r,
		textBudget:   budget{maxSteps, maxBytes},
		scriptBudget: budget{scriptsAtFullCost * maxScriptSteps, scriptsAtFullCost * maxScriptBytes},
	}
	e.budget, e.process = &e.textBudget, &process{}
	e.s = &state{env: (*environ)(&e.request.Env), dir: cmp.Or(r.Dir, action.Unknown)}
	if r.Env == nil {
		e.s.options = unseenCode
	}
	return e
}

// Do records an action.
func (e *evaluator) Do(a action.Action) {
	e.step(1)
	if a.Argv == nil {
		a.Argv = e.argv
	}
	switch a.Kind {
	case action.Read, action.Write, action.Delete:
		if _, open := descriptorNamed(a.Path); open || e.remote {
			return
		}
		e.chargeLinks(a.Path)
		a.Path = e.files.follow(a.Path, !a.NoFollow)
		e.noteChange(a)
	case action.Privilege, action.Tamper:
		if e.remote {
			return
		}
	}
	if e.script && (e.aside > e.certain || hasUnknownTarget(a, hasHole)) || e.fromCode && hasUnknownTarget(a, startsWithHole) {
		a.Uncertain = true
	}
	a.Succeeded = len(e.actions) - e.chainStart
	e.actions = append(e.actions, a)
}

func hasUnknownTarget(a action.Action, unknown func(string) bool) bool {
	return a.Kind == action.Unreadable || unknown(a.Path) || unknown(a.Host) ||
		a.Git != nil && unknown(a.Git.Dir) ||
		(a.Kind == action.Discard || a.Kind == action.BypassHooks) && slices.ContainsFunc(a.Argv, hasHole)
}

func (e *evaluator) report(kind action.Kind, detail string) {
	e.Do(action.Action{Kind: kind, Detail: detail})
}

// inherited returns a variable of the request's own environment, or "".
func (e *evaluator) inherited(name string) string {
	value, _ := (*environ)(&e.request.Env).Lookup(name)
	return value
}

// GitConfig returns the values of a git config key as seen from dir.
func (e *evaluator) GitConfig(dir, key string) []string {
	if e.request.GitConfig == nil || e.remote {
		return nil
	}
	return e.request.GitConfig(dir, key)
}

// setOf returns the set of the words in text.
func setOf(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}
