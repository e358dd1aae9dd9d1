package daemon

import (
	"os"

	"agentrelay/internal/journal"
	"agentrelay/internal/judge"
	"agentrelay/internal/trust"
)

// trusted is the trust record in force, with what is derived from it.
type trusted struct {
	*trust.Record
	judge *judge.Judge
	file  os.FileInfo
}

// inForce returns the latest record that the owner accepted. If its file has gone
// missing or bad since, the one in memory stays in force.
func (s *Server) inForce() (*trusted, error) {
	old := s.trusted.Load()
	file, err := os.Stat(s.dir.Trust())
	if old != nil && (err != nil || sameVersion(old.file, file)) {
		return old, nil //nolint:nilerr // the record in memory stays in force
	}
	record, err := trust.Load(s.dir)
	if err != nil && old != nil {
		return old, nil
	} else if err != nil {
		return nil, err
	}
	fresh := &trusted{Record: record, judge: judge.New(record), file: file}
	if s.trusted.CompareAndSwap(old, fresh) && old != nil && old.ConfigText != fresh.ConfigText {
		s.record(journal.Event{Kind: journal.Trust, Text: "a new config came into force"})
	}
	return fresh, nil
}

func sameVersion(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
