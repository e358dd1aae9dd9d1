package shim

import "strings"

// calledAs returns the name of the link that was run.
func calledAs(arg0 string) string { return strings.TrimPrefix(base(arg0), "-") }
