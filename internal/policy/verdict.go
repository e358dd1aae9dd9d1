package policy

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/ui"
)

// A Verdict says whether a command may run.
type Verdict struct {
	// Rule is the rule that refuses the command. It is empty if none does.
	Rule config.Rule
	// Reason says what the command would do, and Instead what the agent can do.
	Reason, Instead string
	// Fix is the config that would change the verdict, as one line of YAML. It
	// is empty where none should.
	Fix string
	// Cause is the action that is refused.
	Cause   *action.Action
	Actions []action.Action
	// AtRisk holds the absolute paths in the tree, files and folders, that an
	// allowed command would delete, overwrite or discard.
	AtRisk []string
	// StagedAtRisk means that versions which only the index has may go too.
	StagedAtRisk bool
	// Unknown names the programs whose effects are not known.
	Unknown []string
}

// Message returns the two lines that a refused agent reads, or "".
func (v Verdict) Message() string {
	if v.Rule == "" {
		return ""
	}
	return fmt.Sprintf("AgentRelay refused this (%s): %s.\n%s Do not work around this refusal.",
		v.Rule, ui.Safe(v.Reason), ui.Safe(v.Instead))
}

// ranking orders the rules for a command that breaks several. The one that says
// most about its purpose comes first: "curl … | sudo sh" is remote-exec, and
// "docker push" is publish rather than network.
var ranking = []config.Rule{
	config.GuardTamper, config.ForbidCmd, config.GitPush, config.RemoteExec, config.Privilege, config.Publish,
	config.InfraDestroy, config.HookBypass, config.GitDiscard, config.SecretPath, config.OutsideWrite,
	config.NetworkRule, config.Unreadable,
}

func rank(rule config.Rule) int { return slices.Index(ranking, rule) }

// outranked reports whether a refusal by rule could no longer change the verdict.
func (c *check) outranked(rule config.Rule) bool {
	return c.settled || c.verdict.Rule != "" && rank(c.verdict.Rule) <= rank(rule)
}

// A refusal is one rule's objection to the action being judged.
type refusal struct {
	rule                 config.Rule
	reason, instead, fix string
	// sweeping marks the loss of a whole repository or home folder, which says
	// more than any rule that the same command breaks for a file in it.
	sweeping bool
}

// refuse records r, unless the config excuses it or a weightier one is known.
// It reports whether r stands, so that a caller can go on to a lesser rule.
func (c *check) refuse(r refusal) bool {
	a := &c.actions[c.at]
	if a.Uncertain || slices.Contains(c.guards.Disable, r.rule) {
		return false
	}
	if r.rule != config.GuardTamper && r.rule != config.ForbidCmd && c.allowedCommand() {
		return false
	}
	v := &c.verdict
	if !c.outranked(r.rule) || r.sweeping && !c.settled && sameCommand(v.Cause.Argv, a.Argv) {
		v.Rule, v.Reason, v.Instead, v.Fix, v.Cause = r.rule, action.Show(r.reason), r.instead, r.fix, a
		c.settled = r.sweeping
	}
	return true
}

// subject names the command behind an action by its first plain words.
func subject(a *action.Action) string {
	if words := leadingWords(a.Argv); words != "" {
		return "`" + clip(words) + "`"
	}
	return "the command"
}

func leadingWords(argv []string) string {
	n := 0
	for n < min(len(argv), 3) && argv[n] != "" && (n == 0 || len(argv[n]) < 40) &&
		!strings.ContainsAny(argv[n], "\x00 \t\n'\"`$\\=:@,[]{}#") && (n == 0 || argv[n][0] != '-') {
		n++
	}
	if n > 0 && path.IsAbs(argv[0]) {
		return strings.Join(append([]string{path.Base(argv[0])}, argv[1:n]...), " ")
	}
	return strings.Join(argv[:n], " ")
}

// clip shortens text that came from a command, to keep a refusal to two lines.
func clip(text string) string { return ui.Clip(text, 200) }

// guardsLine returns the config line that adds value to a list under guards.
func guardsLine(key, value string) string {
	return "guards: {" + key + ": [" + strconv.Quote(value) + "]}"
}

// allowCommand returns the config line that lets a's command through.
func allowCommand(a *action.Action, rule config.Rule) string {
	if words := leadingWords(a.Argv); strings.Contains(words, " ") {
		return guardsLine("allow_cmd", words)
	}
	return guardsLine("disable", string(rule))
}
