package daemon

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"agentrelay/internal/api"
	"agentrelay/internal/bridge"
	"agentrelay/internal/config"
	"agentrelay/internal/egress"
	"agentrelay/internal/grant"
	"agentrelay/internal/journal"
)

// openedHosts are the hosts that the owner opened with `allow host`.
type openedHosts struct {
	mu     sync.Mutex
	loaded bool
	list   []grant.Host
	// changed is closed when the list next changes.
	changed chan struct{}
}

// openedHosts returns the list, and a channel that is closed when it changes.
func (s *Server) openedHosts() ([]grant.Host, <-chan struct{}) {
	o := &s.opened
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.loaded {
		o.loaded, o.list, o.changed = true, grant.Hosts(s.dir), make(chan struct{})
	}
	return o.list, o.changed
}

// extraHosts returns what a caller may reach besides what the config spells out:
// its model, and the hosts that the owner has opened.
func (s *Server) extraHosts(who caller) (entries []string) {
	if who.run != nil && slices.Contains(who.Config.Network.Allow, config.GroupModel) {
		entries = slices.Clone(who.run.ModelHosts)
	}
	opened, _ := s.openedHosts()
	for _, host := range opened {
		if host.Covers(who.runID()) {
			entries = append(entries, host.Entry)
		}
	}
	return entries
}

func (s *Server) allowHost(_ context.Context, _ *call, request api.HostRequest) (grant.Host, error) {
	if err := config.CheckHost(request.Entry); err != nil {
		return grant.Host{}, err
	}
	var runs []string
	for _, r := range s.runs.all() {
		runs = append(runs, r.ID)
	}
	leave := grant.NewHost(request.Entry, request.For, runs)
	s.openedHosts()
	o := &s.opened
	o.mu.Lock()
	defer o.mu.Unlock()
	expired := func(h grant.Host) bool { return !h.Covers("") && !slices.ContainsFunc(runs, h.Covers) }
	list := append(slices.DeleteFunc(slices.Clone(o.list), expired), leave)
	if err := grant.SaveHosts(s.dir, list); err != nil {
		return grant.Host{}, err
	}
	close(o.changed)
	o.list, o.changed = list, make(chan struct{})
	s.record(journal.Event{Kind: journal.Grant, Text: leave.String()})
	return leave, nil
}

// serveTunnel gives a connection from a run's bridge the way that it asks for.
func (s *Server) serveTunnel(c *client, way string) {
	who, err := s.identify(c)
	if err != nil || who.run == nil || c.door.run == "" {
		return
	}
	_ = c.conn.SetReadDeadline(time.Time{})
	ctx, conn, gateway := who.run.life, egress.Buffered(c.conn, c.in), s.gateway(who)
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	switch way {
	case bridge.WayProxy:
		gateway.ServeProxy(ctx, conn)
	case bridge.WayPorts:
		s.tellPorts(c, gateway)
	default:
		if outside, err := gateway.DialPort(ctx, way); err == nil {
			defer context.AfterFunc(ctx, func() { _ = outside.Close() })()
			bridge.Splice(conn, outside)
		}
	}
}

func (s *Server) tellPorts(c *client, gateway *egress.Gateway) {
	ctx, release := s.whileConnected(c)
	defer release()
	for ctx.Err() == nil {
		_, changed := s.openedHosts()
		for _, port := range egress.Ports(gateway.Allowed()) {
			fmt.Fprintln(c.conn, port)
		}
		select {
		case <-ctx.Done():
		case <-changed:
		}
	}
}

func (s *Server) gateway(who caller) *egress.Gateway {
	return &egress.Gateway{
		Allowed: func() []string {
			now := who
			if t, err := s.inForce(); err == nil {
				now.trusted = t
			}
			return append(now.Allowed(nil), s.extraHosts(now)...)
		},
		// A proxy's URL with a password is a secret, and comes from the run.
		Upstream: egress.Upstream(slices.Concat(who.Env, who.run.secrets)),
		Report: func(address string, refusal *egress.Refusal) {
			event := journal.Event{Kind: journal.Host, Run: who.runID(), Entrance: "proxy", Host: address}
			if refusal != nil {
				event.Kind, event.Rule, event.Command = journal.Deny, string(config.NetworkRule), "connect to "+address
				event.Reason, event.Fix = refusal.Reason, who.Config.Network.Fix(refusal.Entry)
				event.Minor = who.run.isHousekeeping(address)
			}
			if who.run.hostsSeen.First(string(event.Kind) + address) {
				s.record(event)
			}
		},
	}
}
