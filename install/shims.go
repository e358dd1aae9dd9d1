package install

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"agentrelay/internal/realpath"
	"agentrelay/internal/shim"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
)

const shimTarget = "../bin/" + state.ShimName

func planShims(_ context.Context, r *trust.Record) ([]step, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding the agentrelay binary: %w", err)
	}
	var steps []step
	if info, err := os.Stat(string(r.State)); err == nil && info.Mode().Perm() != 0o700 {
		steps = append(steps, step{"make the state folder private", func() error { return os.Chmod(string(r.State), 0o700) }})
	}
	// As a stand-in for the shim, this process is only a copy of the real binary.
	if program != r.State.Shim() {
		steps = append(steps, wantShimCopy(r.State, program)...)
		steps = append(steps, wantLink("link to "+program, r.State.Program(), program)...)
	}
	steps = append(steps, wantLink("add the shims", r.State.Shims()+"/agentrelay", shimTarget)...)
	steps = append(steps, wantFile("add the shims", r.State.BashEnv(), shim.BashEnv(r.State), 0o644)...)
	search := "/usr/bin:/bin:" + r.Getenv("PATH") + ":" + os.Getenv("PATH")
	for _, tool := range shim.Tools {
		link := r.State.Shims() + "/" + tool
		if _, ok := shim.Real(tool, search); ok {
			steps = append(steps, wantLink("add the shims", link, shimTarget)...)
		} else if realpath.Exists(link) {
			steps = append(steps, step{"drop the shim for " + tool + ", which is gone", func() error { return os.Remove(link) }})
		}
	}
	return steps, nil
}

// wantShimCopy keeps the state folder's copy of the shim in step with program.
// A stamp of the files involved spares reading any of them.
func wantShimCopy(dir state.Dir, program string) []step {
	candidates := []string{filepath.Join(filepath.Dir(program), state.ShimName), filepath.Join(filepath.Dir(program), "shim")}
	sources := "1 " + signature(program) + " " + signature(candidates[0]) + " " + signature(candidates[1]) + " "
	stamp := dir.Shim() + ".stamp"
	if have, _, _ := readSmall(stamp); have == sources+signature(dir.Shim()) {
		return nil
	}
	return []step{{"copy the shim binary", func() error {
		source := program
		if i := slices.IndexFunc(candidates, isOurShim); i >= 0 {
			source = candidates[i]
		}
		binary, err := os.ReadFile(source)
		if err == nil {
			err = writeFile(dir.Shim(), binary, 0o755)
		}
		if err != nil {
			return err
		}
		return writeFile(stamp, []byte(sources+signature(dir.Shim())), 0o600)
	}}}
}

// isOurShim reports whether path is the shim of the same build as this process.
func isOurShim(path string) bool {
	self, ok := debug.ReadBuildInfo()
	other, err := buildinfo.ReadFile(path)
	return ok && err == nil && other.Path == self.Main.Path+"/cmd/shim" && slices.Equal(origin(self), origin(other))
}

// origin lists what tells one build from another.
func origin(info *debug.BuildInfo) []string {
	facts := []string{info.Main.Version, info.Main.Sum}
	for _, s := range info.Settings {
		if s.Key == "vcs.revision" || s.Key == "GOOS" || s.Key == "GOARCH" {
			facts = append(facts, s.Value)
		}
	}
	return facts
}
