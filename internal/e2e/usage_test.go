package e2e

import (
	"testing"

	"agentrelay/internal/rig"
)

func TestAMistypedCommandShowsTheWay(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Relay("run").Exits(2).Says("Example: agentrelay run -- claude\n", "`agentrelay run --help`")
	m.Relay("work", "--silence", "5", "tasks.md").Exits(2).Says("such as 30m")
	m.Relay("work", "nosuch.md").Exits(2).Says("nosuch.md does not exist")
	m.Relay("status").Exits(2).Says("not installed")
	m.Relay("chek").Exits(2).Says("did you mean \"check\"?\n", "`agentrelay --help`")
	m.Relay("-C", "nosuch", "status").Exits(2).Says("there is no folder nosuch")
	m.Relay("allow", "push", "--for", "1d").Exits(2).Says("in s, m or h")
}

func TestHelpAndVersionAreWordsToo(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Relay("version").OK().Says(m.Relay("--version").OK().Stdout)
	m.Relay("help").OK().Says("Commands:")
	m.Relay("help", "allow", "host").OK().Says("Usage: agentrelay allow host")
	m.Relay("help", "run", "--", "touch", "ran").OK().Says("Usage: agentrelay run")
	gateWant(t, "help ran the command", m.Exists("ran"), false)
	m.Relay("help", "restore").OK().Lacks("--yes")
}

func TestReportNamesTheNextStep(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, gateConfig("true"))
	m.Write("mine", "OWNER\n")
	m.Relay("run", "--", "sh", "-c", "echo agent >mine").OK()
	m.Relay("report").Exits(1).Says("`agentrelay restore NUMBER FILE`")
	m.Relay("snapshots").OK().Says("begin")
	m.Relay("restore", "1", "mine").OK()
	gateWant(t, "the owner's file", m.Read("mine"), "OWNER\n")
	m.Relay("report", "zzz").Exits(2).Says("no run has an ID that starts with", "`agentrelay report --list`")

	m.Sh("mv ~/project ~/moved").OK()
	m.In(m.Home + "/moved").Relay("report").Exits(2).Says("moved here from " + m.Project)
}
