package shim

import "time"

func dieAfter(limit time.Duration) { exitAfter(limit) }
