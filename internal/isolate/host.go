package isolate

import (
	"fmt"
	"os"
	"slices"

	"agentrelay/internal/config"
	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/scratch"
)

// startOnHost readies a command that is not isolated. With reasons, that was not
// the owner's choice, and it gets what protection there is.
func (s *Spec) startOnHost(reasons []string) (*Sandbox, error) {
	box := s.newSandbox(Report{Mode: config.ModeOff, Reasons: reasons})
	plan := &keeper.Plan{Setting: keeper.Host, Argv: s.Argv, Dir: s.Dir, Env: s.Env}
	if reasons != nil || s.Run.Chore {
		plan.Env = s.withoutSecrets(&box.Report)
	}
	guards := s.Trusted.Config.Guards
	if reasons == nil && (slices.Contains(guards.Disable, config.Privilege) || slices.ContainsFunc(guards.AllowCmd, gainsPrivileges)) {
		plan.NoWatch = "the config allows sudo, which can't work under it"
		box.Report.Unwatched = plan.NoWatch
	}
	// The first version forbids moving any file to another folder.
	if abi := keeper.LandlockABI(); reasons != nil && abi >= 2 {
		if err := s.bound(plan); err != nil {
			return nil, err
		}
		box.Report.Landlock = abi
	}
	var err error
	if box.Client, err = keeper.Spawn(s.Trusted.State.Program(), nil); err == nil {
		if err = box.prepare(s, plan); err != nil {
			box.Client.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", s.Argv[0], err)
	}
	return box, nil
}

// bound gives the plan its write boundary.
func (s *Spec) bound(plan *keeper.Plan) error {
	home, caches, temp := s.home(), s.Trusted.State.Caches(), s.scratch("tmp")
	made := slices.Concat([]string{caches, temp}, s.folders(s.Trusted.Config.Guards.Writable), s.folders(s.Profile.State))
	for _, dir := range made {
		if _, err := os.Stat(dir); err != nil {
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return err
			}
		}
	}
	plan.Boundary = slices.Concat(made, s.folders(s.Profile.Copies), s.folders(s.Profile.Private), scratch.Caches(home, s.Env),
		[]string{s.Run.Tree, s.Trusted.CommonDir, "/dev", "/proc"})
	plan.Env = append(plan.Env, cacheVariables(caches)...)
	for _, dir := range scratch.Temp(home, s.Env) {
		if realpath.Exact.Within(realpath.Resolve(home), realpath.Resolve(dir)) {
			plan.Env = append(plan.Env, "TMPDIR="+temp) // Landlock could not keep the home folder out
		} else {
			plan.Boundary = append(plan.Boundary, dir)
		}
	}
	return nil
}

func gainsPrivileges(command config.Words) bool {
	return len(command) > 0 && slices.Contains([]string{"sudo", "doas", "su", "pkexec"}, command[0])
}
