// Package memo remembers what is slow to work out, within a bound, so that a
// daemon does not grow with the worktrees and files that it has seen.
package memo

import "sync"

// Limit is the most entries that a [Map] holds.
const Limit = 64

// A Map may forget any entry at any time. Its zero value is empty, and it is safe
// for concurrent use.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]V
}

// Load returns the value for key, if it is still known.
func (m *Map[K, V]) Load(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.entries[key]
	return value, ok
}

// Store sets the value for key. A full map starts afresh.
func (m *Map[K, V]) Store(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.entries[key]; m.entries == nil || !known && len(m.entries) >= Limit {
		m.entries = map[K]V{}
	}
	m.entries[key] = value
}
