package gate

import (
	"regexp"
	"slices"
	"strings"

	"agentrelay/internal/lazy"
)

const (
	excerptBefore = 2  // lines kept before a sign of trouble
	excerptAfter  = 10 // and after it
	excerptLines  = 60 // in all, besides the end
	excerptEnd    = 12 // lines kept from the end
)

var (
	// failure matches how test runners and compilers open a failure's report.
	failure = lazy.Regexp(`^\s*(?:--- FAIL|FAIL\b|FAILED\b|ERROR\b|not ok |[●✕×✖✗] |panic: |fatal error: |E {2,}|Traceback |` +
		`_{3,} .* _{3,}$|---- .* ----$|error(?:\[\w+\])?: |\w*(?:Error|Exception)(?: \[\w+\])?: |\S+\.\w+[:(]\d+[:,]\d+\)?:? )`)
	// trouble matches what may be one. It is used when nothing is certain.
	trouble = lazy.Regexp(`(?i)\b(?:error|fail(?:ed|ure|s)?|fatal|panic|assert\w*|expected|not found|denied|refused)\b`)
	// clutter matches passing tests, and stack frames in the runners themselves.
	clutter = lazy.Regexp(`^\s*$|^\s*(?:[✓✔√] |PASS |ok\s|\?\s+\S+\s+\[no test files\]|test .* \.\.\. ok$|\d+: (?:core|std|__rustc)::|at /rustc/)|` +
		`\(node:[\w/]+:\d+:\d+\)$|at .*node_modules/`)
)

// An excerpt picks the lines that explain a failure: the first reports of one,
// with their surroundings, and the end of the output.
type excerpt struct {
	recent         []numbered
	sure, possible passages
	n              int
}

type numbered struct {
	n    int
	text string
}

type passages struct {
	lines []numbered
	until int
}

func (e *excerpt) add(text string) {
	if clutter().MatchString(text) {
		return
	}
	e.n++
	if e.recent = append(e.recent, numbered{e.n, text}); len(e.recent) > excerptEnd {
		e.recent = e.recent[1:]
	}
	e.sure.add(e.recent, failure())
	if len(e.sure.lines) == 0 {
		e.possible.add(e.recent, trouble())
	}
}

// add considers the last of the recent lines.
func (p *passages) add(recent []numbered, sign *regexp.Regexp) {
	line := recent[len(recent)-1]
	if len(p.lines) >= excerptLines {
		return
	}
	if sign.MatchString(line.text) {
		p.until = line.n + excerptAfter
	}
	if line.n <= p.until {
		p.lines = appendNew(p.lines, recent[max(0, len(recent)-1-excerptBefore):])
	}
}

func appendNew(lines, more []numbered) []numbered {
	for _, l := range more {
		if len(lines) == 0 || l.n > lines[len(lines)-1].n {
			lines = append(lines, l)
		}
	}
	return lines
}

func (e *excerpt) String() string {
	lines := e.sure.lines
	if len(lines) == 0 {
		lines = e.possible.lines
	}
	var out []string
	last := 0
	for _, l := range appendNew(slices.Clone(lines), e.recent) {
		if l.n > last+1 {
			out = append(out, "…")
		}
		out, last = append(out, l.text), l.n
	}
	return strings.Join(out, "\n")
}
