package daemon

import "agentrelay/internal/api"

// route connects each method to its handler.
func (s *Server) route() {
	s.methods = map[string]method{}
	s.routeUnits()
	s.routeWork()
	handle(s, api.Status, s.status)
	handle(s, api.Stop, s.stop)
	handle(s, api.AllowHost, s.allowHost)
	handle(s, api.Attach, s.attach)
	handle(s, api.Detach, s.detach)
	handle(s, api.Contain, s.contain)
	handle(s, api.Confined, s.confined)
	handle(s, api.AllowPush, s.allowPush)
}
