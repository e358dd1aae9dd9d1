package session

import (
	"context"
	"errors"
	"os"

	"agentrelay/internal/chore"
	"agentrelay/internal/isolate"
	"agentrelay/internal/run"
	"agentrelay/internal/supervise"
	"agentrelay/internal/trust"
)

// Chore carries out one of the daemon's orders as a run of its own, and returns
// the exit status. The chore's stdin is the pipe that the order came by, now at its end.
func Chore(ctx context.Context, order chore.Order) (int, error) {
	spare := isolate.NewSpare("")
	trusted, err := trust.Load(order.State)
	if err != nil {
		return 0, err
	}
	record := run.New(order.Tree)
	record.Chore, record.Parent = true, order.Parent
	s, err := Open(ctx, trusted, record, order.Argv, order.Secrets...)
	if err != nil {
		return 0, err
	}
	env := chore.Environ(os.Environ(), order.Tools+":"+trusted.WorkPath)
	await := func(isolate.Report) error { return order.Await() }
	status, err := s.Supervise(supervise.Process{Argv: order.Argv, Dir: order.Tree, Env: env, Extra: order.Env, Spare: spare, Starting: await})
	order.Ended(status, err)
	return status, errors.Join(err, s.Close(ctx, status))
}
