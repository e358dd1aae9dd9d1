package rig

import "testing"

// Offline would move a test to a network of its own, which takes Linux.
func Offline(t *testing.T) bool {
	t.Helper()
	Missing(t, "this test needs Linux network namespaces")
	return false
}

func finishGoingOffline() {}
