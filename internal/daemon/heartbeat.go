package daemon

import (
	"sync"
	"time"

	"agentrelay/internal/wire"
)

// beatEvery is how often a waiting client hears that the daemon is alive.
const beatEvery = wire.Patience * time.Second / 5

// A heart sends signs of life to the clients that wait for an answer. One timer
// serves them all, since setting one for each request would wake a second thread.
// The zero value is ready, and it is still while nobody waits.
type heart struct {
	mu      sync.Mutex
	waiting map[*client]bool
	armed   bool
}

// keep has c hear from the daemon, until it is dropped.
func (h *heart) keep(c *client) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiting == nil {
		h.waiting = map[*client]bool{}
	}
	h.waiting[c] = true
	if !h.armed {
		h.armed = true
		time.AfterFunc(beatEvery, h.beat)
	}
}

func (h *heart) drop(c *client) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.waiting, c)
}

func (h *heart) beat() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for c := range h.waiting {
		go c.send(wire.KindWorking, nil) // one that does not read holds up no other
	}
	if h.armed = len(h.waiting) > 0; h.armed {
		time.AfterFunc(beatEvery, h.beat)
	}
}
