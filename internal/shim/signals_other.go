//go:build !linux || !inheritsignals

package shim

// restoreSignals does nothing in this build. The Go runtime itself keeps SIGHUP
// and SIGINT ignored where the caller ignored them.
func restoreSignals() {}
