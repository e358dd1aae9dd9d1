package gate

import (
	"fmt"
	"slices"

	"agentrelay/internal/lazy"
	"agentrelay/internal/ui"
)

// A Loss is the tests that the baseline ran and the tree does not.
type Loss struct {
	// Vanished and Skipped name tests, or count them where the runner names none.
	Vanished []string `json:"vanished,omitempty"`
	Skipped  []string `json:"skipped,omitempty"`
}

// Any reports whether a test was lost.
func (l Loss) Any() bool { return len(l.Vanished)+len(l.Skipped) > 0 }

// Lost compares a passing result with the same validator's at the baseline.
// A test may move to another file or package, but one with a new name is a new
// test: otherwise a trivial test could stand in for a hard one.
func Lost(before, now *Result) Loss {
	was, is := before.Tests, now.Tests
	switch {
	case was == nil || was.Ran() == 0:
		return Loss{}
	case is == nil:
		return Loss{Vanished: []string{fmt.Sprintf("%s of %q, which now reports none", ui.Count(was.Ran(), "test"), now.Name)}}
	case !was.named() || !is.named():
		return lostByCount(was, is, now.Name)
	}

	missing := slices.DeleteFunc(slices.Clone(was.Cases), func(c Case) bool {
		// A file's name gives way to those of its tests, once it loads and has some.
		return c.Status == Skipped || c.File && (c.Status == Failed || is.Ran() >= was.Ran())
	})
	var ran, skipped []Case
	for _, c := range is.Cases {
		if c.Status == Skipped {
			skipped = append(skipped, c)
		} else {
			ran = append(ran, c)
		}
	}
	missing, ran = unmatched(missing, ran, Case.String)
	missing, ran = unmatched(missing, ran, func(c Case) string { return c.Name })
	vanished, _ := unmatched(missing, skipped, Case.String)
	nowSkipped, _ := unmatched(missing, vanished, Case.String)
	// Subtests are often named from data, ports or random seeds. Among those that
	// passed, any other of the same group will do.
	vanished, _ = unmatched(vanished, ran, func(c Case) string {
		if c.Status == Failed {
			return ""
		}
		return c.Group
	})
	// Pytest counts skipped tests without naming them.
	if len(skipped) < is.Skipped && len(vanished) <= is.Skipped-was.Skipped {
		vanished, nowSkipped = nil, append(nowSkipped, vanished...)
	}
	return Loss{Vanished: names(vanished), Skipped: names(nowSkipped)}
}

// unmatched pairs the cases of a and b that have the same key, if it is not
// empty, and returns what is left of each.
func unmatched(a, b []Case, key func(Case) string) (restA, restB []Case) {
	without := func(cases, others []Case) (rest []Case) {
		spare := map[string]int{}
		for _, c := range others {
			spare[key(c)]++
		}
		for _, c := range cases {
			if k := key(c); k != "" && spare[k] > 0 {
				spare[k]--
			} else {
				rest = append(rest, c)
			}
		}
		return rest
	}
	return without(a, b), without(b, a)
}

func names(cases []Case) []string {
	var list []string
	for _, c := range cases {
		list = append(list, c.String())
	}
	return list
}

func lostByCount(was, is *Tests, validator string) Loss {
	var loss Loss
	fewer := was.Ran() - is.Ran()
	if skipped := min(fewer, is.Skipped-was.Skipped); skipped > 0 {
		loss.Skipped = []string{fmt.Sprintf("%s of %q", ui.Count(skipped, "test"), validator)}
		fewer -= skipped
	}
	if fewer > 0 {
		loss.Vanished = []string{fmt.Sprintf("%s of %q", ui.Count(fewer, "test"), validator)}
	}
	return loss
}

var varying = lazy.Regexp(`0x[0-9a-f]+|/tmp/\S+|\d+(?:\.\d+)? ?(?:ms|s)\b|:\d+|goroutine \d+`)

// SameFailure reports whether now fails in no way that before did not: each
// failed test had failed, or, where tests are not named, the report is the same
// but for times and line numbers.
func SameFailure(before, now *Result) bool {
	if before.Passed() || before.Exit != now.Exit || before.TimedOut != now.TimedOut || before.Error != now.Error {
		return false
	}
	failures := now.Tests.Failures()
	if len(failures) == 0 || before.Tests == nil {
		return varying().ReplaceAllString(before.Excerpt, "") == varying().ReplaceAllString(now.Excerpt, "")
	}
	old := map[string]bool{}
	for _, name := range before.Tests.Failures() {
		old[name] = true
	}
	// Fewer tests may mean that another package no longer builds.
	return !slices.ContainsFunc(failures, func(name string) bool { return !old[name] }) &&
		now.Tests.Failed <= before.Tests.Failed && now.Tests.Ran() >= before.Tests.Ran()
}
