package memo

import "testing"

func TestAMapIsBounded(t *testing.T) {
	var m Map[int, int]
	for i := range 10 * Limit {
		m.Store(i, -i)
		if value, _ := m.Load(i); value != -i || len(m.entries) > Limit {
			t.Fatalf("%d is %d, among %d entries", i, value, len(m.entries))
		}
	}
}
