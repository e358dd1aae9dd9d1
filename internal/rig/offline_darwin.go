package rig

import "testing"

// Offline would move a test to a network of its own, which takes Linux.
func Offline(t *testing.T) bool {
	t.Helper()
	Missing(t, "this test needs Linux network namespaces")
	return false
}

// OfflineBench is [Offline] for a benchmark.
func OfflineBench(b *testing.B) {
	b.Helper()
	Missing(b, "this benchmark needs Linux network namespaces")
}

func finishGoingOffline() {}
