// Package lazy keeps work out of package initialisation, which every agentrelay
// process pays for: three of them in one `done`.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a constant pattern at its first call.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
