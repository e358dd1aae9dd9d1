package daemon

import (
	"context"
	"os"
	"time"

	"agentrelay/internal/wire"
)

// footing lists the files by which clients find this daemon, and others know to
// stay away.
func (s *Server) footing() []string {
	return []string{s.dir.Lock(), s.dir.Agent().Socket(), s.dir.Agent().Token(), s.dir.Owner().Socket(), s.dir.Owner().Token()}
}

// leaveIfDisplaced has the daemon leave once any of its footing is deleted or
// changed. Nobody could reach it then, and its successor makes all of that afresh.
func (s *Server) leaveIfDisplaced() {
	paths := s.footing()
	changed := watch(s.life, append(s.footing(), string(s.dir)))
	var known []os.FileInfo
	for _, path := range paths {
		info, _ := os.Stat(path)
		known = append(known, info)
	}
	go func() {
		for changed() {
			for i, path := range paths {
				if now, err := os.Stat(path); err != nil || !sameVersion(known[i], now) {
					s.log.Warn("a file was deleted or changed under the daemon", "file", path)
					s.leave()
					return
				}
			}
		}
	}()
}

// leaveIfFree has the daemon leave, unless that would cut a request short.
func (s *Server) leaveIfFree() {
	if s.busy.TryLock() {
		s.leave()
		s.busy.Unlock()
	}
}

// upgrade returns the agentrelay binary, if it is no longer the daemon's own.
func (s *Server) upgrade() (os.FileInfo, bool) {
	now, err := os.Stat(s.dir.Program())
	return now, err == nil && s.program != nil && !sameVersion(s.program, now)
}

// poll stands in for [watch] where the system tells of no changes.
func poll(ctx context.Context) (changed func() bool) {
	return func() bool {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(wire.Patience * time.Second):
			return true
		}
	}
}

// giveWayToUpgrade lets an upgrade take effect where only verdicts are asked for.
// It waits until the new binary is surely whole, and until no run would lose its
// connections to the network.
func (s *Server) giveWayToUpgrade() {
	const settled = 2 * time.Second
	if len(s.runs.all()) > 0 {
		return
	}
	if binary, upgraded := s.upgrade(); upgraded && time.Since(binary.ModTime()).Abs() > settled {
		s.leaveIfFree()
	}
}
