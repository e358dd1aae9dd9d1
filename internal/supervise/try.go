package supervise

import (
	"context"
	"errors"
	"fmt"
	"os"

	"agentrelay/internal/api"
	"agentrelay/internal/isolate"
	"agentrelay/internal/run"
	"agentrelay/internal/trust"
)

// Try finds out what a run in tree would get, by supervising a shell that only
// looks for the owner's door. It leaves nothing in the journal.
func Try(ctx context.Context, trusted *trust.Record, tree string) (isolate.Report, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return isolate.Report{}, err
	}
	defer null.Close()
	record := run.New(tree)
	record.Chore = true
	if record, err = api.Attach.Call(ctx, trusted.State, api.Attachment{Run: record}, nil); err != nil {
		return isolate.Report{}, err
	}
	const inSight, outOfSight = 0, 1
	outcome, err := Process{
		Argv: []string{"/bin/sh", "-c", `test -e "$0"`, string(trusted.State.Owner())}, Dir: tree, Env: os.Environ(),
		Trusted: trusted, Run: record, Stdin: null, Stdout: null, Stderr: null, trial: true,
	}.Wait(ctx)
	if isolated := outcome.Isolation.Isolated(); err == nil && (isolated && outcome.Status != outOfSight || !isolated && outcome.Status != inSight) {
		err = fmt.Errorf("a trial in mode %s ended with status %d; see what `agentrelay run -- true` says", outcome.Isolation.Mode, outcome.Status)
	}
	_, detachErr := api.Detach.Call(context.WithoutCancel(ctx), trusted.State, api.Ending{Run: record.ID}, nil)
	return outcome.Isolation, errors.Join(err, detachErr)
}
