package gate

import (
	"strconv"
	"strings"

	"agentrelay/internal/lazy"
)

// words gives the status behind each word that a runner's summary counts with.
var words = map[string]Status{
	"passed": Passed, "pass": Passed, "xpassed": Passed, "ok": Passed,
	"failed": Failed, "fail": Failed, "error": Failed, "errors": Failed, "cancelled": Failed,
	"skipped": Skipped, "xfailed": Skipped, "xfail": Skipped, "xpass": Passed, "todo": Skipped, "ignored": Skipped, "expected": Skipped,
}

// marks gives the status behind each sign that a runner puts before a name.
var marks = map[string]Status{
	"✓": Passed, "√": Passed, "✔": Passed, "✕": Failed, "×": Failed, "✖": Failed, "○": Skipped, "✎": Skipped, "↓": Skipped, "□": Skipped, "﹣": Skipped,
}

var counted = lazy.Regexp(`\b(\d{1,9}) ([a-z]+)`)

// pending holds the tests that a runner has named, until its summary confirms
// that the lines were its own.
type pending struct{ cases []Case }

func (p *pending) add(c Case) {
	if len(p.cases) < maxCases {
		c.Name = strings.Clone(c.Name[:min(len(c.Name), 16*maxShown)])
		p.cases = append(p.cases, c)
	}
}

// confirm counts a summary such as "1 failed, 2 passed".
func (p *pending) confirm(t *Tests, format, summary string) {
	t.count(format, Passed, 0)
	for _, m := range counted().FindAllStringSubmatch(summary, -1) {
		n, _ := strconv.Atoi(m[1])
		t.count(format, words[m[2]], n)
	}
	t.name(p.cases...)
	p.cases = nil
}

var (
	pytestCase    = lazy.Regexp(`^(PASSED|FAILED|ERROR|XFAIL|XPASS) (?:(.+?\.\w+)::)?([^\s\[]+)(\[.*?\])?(?: .*)?$`)
	pytestSummary = lazy.Regexp(`^(?:=+ )?(no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)(?:, \d+ [a-z ]+)*) in \d+\.\d+s(?: \([\d:]+\))?(?: =+)?$`)
)

type pytestReader struct {
	pending
	listing bool
}

func (r *pytestReader) read(line string, t *Tests) bool {
	if strings.Contains(line, "= short test summary info =") {
		r.listing, r.cases = true, nil
	} else if m := pytestSummary().FindStringSubmatch(line); m != nil {
		r.listing = false
		r.confirm(t, "pytest", m[1])
	} else if m := pytestCase().FindStringSubmatch(line); m != nil && r.listing {
		c := Case{In: m[2], Name: m[3] + m[4], Status: words[strings.ToLower(m[1])], File: m[2] == ""}
		if m[4] != "" {
			c.Group = m[3]
		}
		r.add(c)
		return c.Status != Failed
	}
	return false
}

// An outline tracks the headings that indented tests stand under.
type outline []string

// enter notes a heading at a depth.
func (o *outline) enter(depth int, title string) {
	if depth <= len(*o) && depth < 32 {
		*o = append((*o)[:depth], title[:min(len(title), 16*maxShown)])
	}
}

// name returns the full name of a test at a depth.
func (o outline) name(depth int, title string) string {
	depth = min(depth, len(o))
	return strings.Join(append(o[:depth:depth], title), " > ")
}

var (
	jestFile    = lazy.Regexp(`^ ?(?:PASS|FAIL) +\S`)
	jestCase    = lazy.Regexp(`^((?:  )+)(?:([✓√✕×]) |(○) skipped |(✎) todo )?(\S.*?)(?: \([\d.]+ m?s\))?$`)
	jestSummary = lazy.Regexp(`^Tests: +((?:\d+ \w+, )*\d+ total)$`)
)

type jestReader struct {
	pending
	outline
	listing bool
}

func (r *jestReader) read(line string, t *Tests) bool {
	if jestFile().MatchString(line) {
		r.listing, r.outline = true, nil
	} else if m := jestSummary().FindStringSubmatch(line); m != nil {
		r.confirm(t, "jest", m[1])
	} else if strings.HasPrefix(line, "No tests found, exiting with code") {
		r.confirm(t, "jest", "")
	} else if r.listing {
		m := jestCase().FindStringSubmatch(line)
		if r.listing = m != nil && !strings.HasPrefix(m[5], "● "); !r.listing {
			return false
		}
		if depth, mark := len(m[1])/2-1, m[2]+m[3]+m[4]; mark == "" {
			r.enter(depth, m[5])
		} else {
			r.add(Case{Name: r.name(depth, m[5]), Status: marks[mark]})
		}
	}
	return false
}

var (
	vitestCase    = lazy.Regexp(`^ ([✓×↓□]) (.+?) > (.+?)(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?$`)
	vitestSummary = lazy.Regexp(`^ {2,6}Tests  (no tests|\d+ [a-z ]+(?: \| \d+ [a-z ]+)* \(\d+\))$`)
)

type vitestReader struct{ pending }

func (r *vitestReader) read(line string, t *Tests) bool {
	if m := vitestCase().FindStringSubmatch(line); m != nil {
		r.add(Case{In: m[2], Name: m[3], Status: marks[m[1]]})
	} else if m := vitestSummary().FindStringSubmatch(line); m != nil {
		r.confirm(t, "vitest", m[1])
	} else if strings.HasPrefix(line, "No test files found, exiting with code") {
		r.confirm(t, "vitest", "")
	}
	return false
}

var (
	nodeTAPStart = lazy.Regexp(`^((?:    )*)# Subtest: (.*)$`)
	nodeTAPCase  = lazy.Regexp(`^((?:    )*)(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?$`)
	nodeTAPFrame = lazy.Regexp(`^ *(?:---|\.\.\.|duration_ms: [\d.]+|type: '(?:suite|test)'|1\.\.\d+)$`)
	nodeSuite    = lazy.Regexp(`^((?:  )*)▶ (.*)$`)
	nodeCase     = lazy.Regexp(`^((?:  )*)([✔✖﹣⚠]) (.*) \([\d.]+ms\)( # .*)?$`)
	nodeFile     = lazy.Regexp(`\.[cm]?[jt]s$`)
	nodeCount    = lazy.Regexp(`^(?:#|ℹ) (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) ([\d.]+)$`)
)

// nodeReader follows node --test, in its TAP and spec forms. Suites are named
// like tests, but node does not count them.
type nodeReader struct {
	pending
	outline
	tap     bool
	summary string
}

func (r *nodeReader) read(line string, t *Tests) bool {
	if m := nodeCount().FindStringSubmatch(line); m != nil {
		r.readCount(m[1], m[2], t)
	} else if m := nodeTAPStart().FindStringSubmatch(line); m != nil {
		r.tap = true
		r.enter(len(m[1])/4, m[2])
		return true
	} else if m := nodeSuite().FindStringSubmatch(line); m != nil {
		r.enter(len(m[1])/2, m[2])
	} else if m := nodeTAPCase().FindStringSubmatch(line); m != nil {
		r.addCase(len(m[1])/4, m[3], m[2] == "ok", m[4] != "")
	} else if m := nodeCase().FindStringSubmatch(line); m != nil {
		r.addCase(len(m[1])/2, m[3], m[2] == "✔", m[4] != "")
	}
	return r.tap && nodeTAPFrame().MatchString(line)
}

func (r *nodeReader) addCase(depth int, title string, ok, skipped bool) {
	c := Case{Name: r.name(depth, title), Status: Failed, File: depth == 0 && nodeFile().MatchString(title)}
	if skipped {
		c.Status = Skipped
	} else if ok {
		c.Status = Passed
	}
	r.add(c)
}

func (r *nodeReader) readCount(word, n string, t *Tests) {
	switch {
	case word == "tests":
		r.summary = " "
	case r.summary == "" || len(r.summary) > maxShown:
	case word == "duration_ms":
		r.confirm(t, "node --test", r.summary)
		r.summary, r.tap = "", false
	default:
		r.summary += n + " " + word + ", "
	}
}

var (
	// A doc test's name holds its line number, which moves.
	cargoCase    = lazy.Regexp(`^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. (ok|FAILED|ignored)(?:, .*)?$`)
	cargoSummary = lazy.Regexp(`^test result: (?:ok|FAILED)\. (\d+ passed; \d+ failed; \d+ ignored);`)
)

type cargoReader struct{ pending }

func (r *cargoReader) read(line string, t *Tests) bool {
	if m := cargoSummary().FindStringSubmatch(line); m != nil {
		r.confirm(t, "cargo test", m[1])
	} else if m := cargoCase().FindStringSubmatch(line); m != nil {
		c := Case{Name: m[1], Status: words[strings.ToLower(m[2])]}
		if at := strings.LastIndex(c.Name, "::"); at > 0 {
			c.In, c.Name = c.Name[:at], c.Name[at+2:]
		}
		r.add(c)
	}
	return false
}
