package execwatch

import (
	"sync"
	"time"
)

// patience is how long one answer may keep the other callers waiting, at least.
const patience = 5 * time.Millisecond

// A shift watches one loop, and calls for relief when an answer takes long. Its timer
// runs on from call to call, since setting one for each would wake a second thread.
type shift struct {
	relieve func()

	mu                       sync.Mutex
	calls                    int
	answering, timed, isOver bool
}

// begin marks the start of an answer.
func (s *shift) begin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	if s.answering = true; !s.timed {
		s.time()
	}
}

// end marks its end, and reports whether another loop has taken over meanwhile.
func (s *shift) end() (over bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answering = false
	return s.isOver
}

func (s *shift) time() {
	call := s.calls
	s.timed = true
	time.AfterFunc(patience, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch s.timed = false; {
		case !s.answering:
		case s.calls != call:
			s.time()
		default:
			s.isOver = true
			s.relieve()
		}
	})
}
