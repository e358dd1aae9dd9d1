package classify

import (
	"strings"

	"agentrelay/classify/action"
)

// holeBytes are the bytes that holes are spelled with.
var holeBytes = action.Unknown + action.Downloaded[1:]

func hasHole(s string) bool { return !action.Known(s) }

func startsWithHole(s string) bool { return s != "" && s[0] == 0 }

// isEmpty reports whether s is the empty string.
func isEmpty(s string) truth {
	if hasHole(s) && strings.Trim(s, holeBytes) == "" {
		return maybe
	}
	return truthOf(s == "")
}

// keepHole returns what was made of text, still with a hole if text had one:
// the pattern may have matched differently inside it.
func keepHole(result, text string) string {
	if hole := action.HoleFor(text); hasHole(text) && !strings.Contains(result, hole) {
		return strings.Trim(result, holeBytes) + hole
	}
	return result
}
