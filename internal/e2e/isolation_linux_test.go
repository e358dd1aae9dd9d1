package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentrelay/internal/config"
	"agentrelay/internal/rig"
)

// isolationSuite is what every back end must pass, whoever runs it.
var isolationSuite = map[string]func(*testing.T, backEnd){
	"Containment":       isolationContains,
	"OwnerSaves":        isolationSurvivesTheOwnersSaves,
	"Environment":       isolationWithholdsSecrets,
	"AgentSettings":     isolationProtectsTheAgentsSettings,
	"Tools":             isolationKeepsToolsWorking,
	"Network":           isolationHasOneWayOut,
	"NoNetwork":         isolationCanHaveNoNetwork,
	"ExecWatch":         isolationJudgesEachExec,
	"Ending":            isolationEndsTheWholeTree,
	"DaemonDies":        isolationOutlivesTheDaemon,
	"Terminal":          isolationLeavesTheTerminalWorking,
	"Typing":            isolationTypesNothing,
	"EverydayGit":       isolationKeepsGitWorking,
	"GitHalfWay":        isolationLetsGitFinish,
	"GitPasswords":      isolationHidesPasswordsInGitsFiles,
	"GitWithTheOwner":   isolationSharesGitWithTheOwner,
	"StagingAtOnce":     isolationLosesNoStaging,
	"NestingWarning":    isolationSaysIfNothingCanNest,
	"RefusedScript":     isolationSaysThatARefusedScriptDidNotRun,
	"StashUntracked":    isolationStashesBesideAPlaceholder,
	"PrivateGitDeleted": isolationLosesNoBranchWithItsFolder,
	"OddHomes":          isolationInOddHomes,
	"Validators":        isolationConfinesValidators,
	"GitInAWorktree":    isolationInALinkedWorktree,
	"TrackedSecrets":    isolationHidesTrackedSecrets,
	"HuskyAndLintStage": isolationCommitsThroughHusky,
	"OrdinaryWork":      isolationLeavesWorkUndisturbed,
}

// A backEnd is an isolation mode, and for docker the tests' own engine.
type backEnd struct {
	mode   config.Mode
	engine string
}

func TestIsolation(t *testing.T) {
	t.Parallel()
	for _, mode := range []config.Mode{config.ModeNative, config.ModeDocker} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			b := backEnd{mode: mode}
			if mode == config.ModeDocker {
				b.engine = rig.Docker(t)
			}
			for name, test := range isolationSuite {
				t.Run(name, func(t *testing.T) { t.Parallel(); test(t, b) })
			}
			if mode == config.ModeDocker {
				t.Run("Image", func(t *testing.T) { t.Parallel(); isolationInAnImage(t, b) })
			} else if os.Geteuid() != 0 {
				t.Run("AgentsOwnSandbox", func(t *testing.T) { t.Parallel(); isolationAllowsASandboxWithin(t, b) })
			}
			if os.Geteuid() == 0 {
				t.Run("OthersFolders", func(t *testing.T) { t.Parallel(); isolationBesideAnotherUsersFolder(t, b) })
				t.Run("PlainUser", func(t *testing.T) {
					t.Parallel()
					rig.AsPlainUser(t, "^TestIsolation$/^"+string(mode)+"$", rig.DockerVar+"="+b.engine)
				})
			}
		})
	}
}

// isolationAlone switches off the guards, so that only isolation is left. The network
// rule stays, since the proxy follows it. More keys of guards may come after this.
var isolationAlone = "guards:\n  disable: " + strings.NewReplacer(" network ", ", ", " ", ", ").Replace(fmt.Sprint(config.Rules)) + "\n"

// machine returns a machine whose runs use the back end. More keys of isolation
// may start configText.
func (b backEnd) machine(t *testing.T, configText string) *rig.Machine {
	t.Helper()
	m := rig.New(t)
	if b.engine != "" {
		m = m.With("DOCKER_HOST=" + b.engine).OnPath(rig.Need(t, "docker"))
	}
	m.Write(config.File, "isolation:\n  mode: "+string(b.mode)+"\n"+configText)
	m.Write(".gitignore", ".env\nout/\nnode_modules/\n")
	m.Sh("mkdir out && git add -A && git commit -qm 'Add the config'").OK()
	m.Relay("install", "--yes").OK()
	return m
}

// isolationArgv is the command that runs shell text under agentrelay, with no gate after it.
func isolationArgv(text string) []string {
	return []string{"agentrelay", "run", "--no-gate", "--", "sh", "-c", text}
}

// isolationStrict makes a script stop at a failure, or at a success after "fails".
const isolationStrict = "set -e; fails() { ! \"$@\"; }\n"

// confined runs shell text, which stops at its first failure, under agentrelay.
func confined(m *rig.Machine, text string) rig.Result {
	m.T.Helper()
	return m.Exec(isolationArgv(isolationStrict + text)...)
}

// A pausedRun is a confined script that waits for the test at each `pause NAME`.
type pausedRun struct {
	m    *rig.Machine
	pid  int
	wait func() rig.Result
}

func startPaused(m *rig.Machine, text string) pausedRun {
	m.T.Helper()
	cmd := m.Command(isolationArgv(isolationStrict + `top=$PWD
		pause() { touch "$top/out/at-$1"; until test -e "$top/out/past-$1"; do sleep 0.02; done; }
		` + text)...)
	wait := m.Start(cmd)
	return pausedRun{m, cmd.Process.Pid, wait}
}

// at waits until the script has paused, does something meanwhile, and lets it go on.
func (p pausedRun) at(name string, meanwhile func()) {
	p.m.T.Helper()
	rig.Eventually(p.m.T, "the run reaches "+name, func() bool {
		if !p.m.Exists("out/at-"+name) && !isolationAlive(p.pid) {
			p.wait().OK()
			p.m.T.Fatalf("the run ended before %s", name)
		}
		return p.m.Exists("out/at-" + name)
	})
	meanwhile()
	p.m.Write("out/past-"+name, "")
}
