package shim

import (
	"errors"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestAHookThatHangsIsEnded(t *testing.T) {
	const child = "AGENTRELAY_TEST_HANG"
	if os.Getenv(child) != "" {
		dieAfter(10 * time.Millisecond)
		time.Sleep(time.Minute)
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run", t.Name())
	cmd.Env = []string{child + "=1"}
	if _, failed := errors.AsType[*exec.ExitError](cmd.Run()); !failed {
		t.Error("it lived on")
	}
}
