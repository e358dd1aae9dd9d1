package daemon

import (
	"context"

	"agentrelay/internal/api"
	"agentrelay/internal/gate"
	"agentrelay/internal/journal"
	"agentrelay/internal/unit"
)

func (s *Server) routeWork() {
	handleInTree(s, api.Rehearse, func(ctx context.Context, c *treeCall, _ api.None) (*gate.Evidence, error) {
		return c.units.Rehearse(ctx)
	})
	handleInTree(s, api.Forget, func(ctx context.Context, c *treeCall, _ api.None) (api.None, error) {
		return api.None{}, c.units.Forget(ctx)
	})
	handleInTree(s, api.Survey, func(ctx context.Context, c *treeCall, ask unit.Surveying) (unit.Survey, error) {
		return c.units.Survey(ctx, ask)
	})
	handleInTree(s, api.Park, func(ctx context.Context, c *treeCall, p unit.Parking) (unit.Parked, error) {
		parked, err := c.units.Park(ctx, p)
		if err == nil && parked.Commit != "" {
			s.record(journal.Event{Kind: journal.Park, Run: c.runID(), Dir: c.units.Root, Text: "the changes went to " + p.Branch})
		}
		return parked, err
	})
}
