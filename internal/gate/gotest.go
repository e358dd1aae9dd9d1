package gate

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"agentrelay/internal/lazy"
)

const goFormat = "go test"

var (
	goSwitch  = lazy.Regexp(`^=== (RUN|PAUSE|CONT|NAME) +(\S*)$`)
	goResult  = lazy.Regexp(`--- (PASS|FAIL|SKIP): (\S+) \(\d+\.\d+s\)$`)
	goPackage = lazy.Regexp(`^(ok  |FAIL|\?   )\t(\S+)(?:\t(\(cached\)|\d+\.\d+s).*|[ \t](\[[a-z ]+\]))$`)
	goStatus  = map[string]Status{"PASS": Passed, "FAIL": Failed, "SKIP": Skipped, "pass": Passed, "fail": Failed, "skip": Skipped}
)

// maxRunning bounds the unfinished tests whose output is held back.
const maxRunning = 1000

// goReader follows "go test -v" and "go test -json". It shows what plain
// "go test" would: a test's output only if that test fails.
type goReader struct {
	show    func(string)
	running map[string]*clip // by test; in JSON, by package and test
	current string           // the test that is printing
	ended   []Case           // of the package that is printing
	// empty records a package without tests. It means zero tests only if no
	// package passed without naming its tests, as one does without -v.
	empty, silent bool
}

// read reports whether the line was go test's, and so is dealt with.
func (g *goReader) read(line string, t *Tests) bool {
	if strings.HasPrefix(line, `{"`) && g.readJSON(line, t) {
		return true
	}
	if m := goPackage().FindStringSubmatch(line); m != nil {
		g.endPackage(m[2], line, t)
		return true
	}
	if m := goSwitch().FindStringSubmatch(line); m != nil {
		if g.current = m[2]; m[1] == "RUN" {
			g.start(m[2])
		}
		return true
	}
	if len(g.running) > 0 && strings.Contains(line, "--- ") {
		if m := goResult().FindStringSubmatch(line); m != nil && g.running[m[2]] != nil {
			g.current = ""
			g.end(m[2], goStatus[m[1]], line)
			if len(g.ended) < maxCases {
				g.ended = append(g.ended, Case{Name: m[2], Status: goStatus[m[1]]})
			}
			return true
		}
	}
	if held := g.running[g.current]; held != nil {
		g.hold(held, line)
		return true
	}
	return line == "PASS" && len(g.ended) > 0
}

func (g *goReader) start(test string) {
	if g.running == nil {
		g.running = map[string]*clip{}
	}
	if len(g.running) < maxRunning {
		g.running[test] = &clip{head: 30, tail: 30}
	} else if len(g.running) < maxCases {
		g.running[test] = &clip{}
	}
}

// hold keeps a line back. It is not yet redacted, so it is cut well past what is shown.
func (*goReader) hold(held *clip, line string) {
	held.add(strings.Clone(line[:min(len(line), 16*maxShown)]))
}

func (g *goReader) end(test string, status Status, title string) {
	if held := g.running[test]; status == Failed {
		g.show(title)
		if held != nil {
			for _, line := range held.lines() {
				g.show(line)
			}
		}
	}
	delete(g.running, test)
}

// finish shows what the unfinished tests printed.
func (g *goReader) finish() {
	for _, test := range slices.Sorted(maps.Keys(g.running)) {
		g.end(test, Failed, "--- FAIL: "+test+" (did not finish)")
	}
}

func (g *goReader) endPackage(pkg, line string, t *Tests) {
	if strings.HasPrefix(line, "FAIL") {
		for _, test := range slices.Sorted(maps.Keys(g.running)) {
			g.ended = append(g.ended, Case{Name: test, Status: Failed})
		}
		g.finish()
	}
	for _, c := range g.ended {
		addGoCase(t, pkg, c.Name, c.Status)
	}
	if strings.Contains(line, "\t(cached)") {
		t.Cached++
	}
	switch {
	case len(g.ended) > 0:
	case strings.Contains(line, "[no test"):
		g.empty = true
	default:
		g.silent = true
	}
	if t.Ran()+t.Skipped == 0 {
		t.Formats = slices.DeleteFunc(t.Formats, func(f string) bool { return f == goFormat })
		if g.empty && !g.silent {
			t.count(goFormat, Passed, 0)
		}
	}
	g.running, g.current, g.ended = nil, "", nil
	g.show(line)
}

func addGoCase(t *Tests, pkg, test string, status Status) {
	c := Case{In: pkg, Name: test, Status: status}
	if parent, _, ok := strings.Cut(test, "/"); ok {
		c.Group = parent
	}
	t.count(goFormat, status, 1)
	t.name(c)
}

func (g *goReader) readJSON(line string, t *Tests) bool {
	var e struct{ Action, Package, ImportPath, Test, Output string }
	if json.Unmarshal([]byte(line), &e) != nil || e.Action == "" || e.Package+e.ImportPath == "" {
		return false
	}
	key, text := e.Package+"."+e.Test, strings.TrimSuffix(e.Output, "\n")
	switch status, ended := goStatus[e.Action]; {
	case ended && e.Test == "":
		t.count(goFormat, status, 0)
	case ended:
		g.end(key, status, "--- FAIL: "+e.Test)
		addGoCase(t, e.Package, e.Test, status)
	case e.Action == "run":
		g.start(key)
	case text == "" || text == "PASS" || goSwitch().MatchString(text) || goResult().MatchString(text):
	case g.running[key] != nil:
		g.hold(g.running[key], text)
	default:
		if strings.Contains(text, "\t(cached)") {
			t.Cached++
		}
		for part := range strings.SplitSeq(text, "\n") {
			g.show(part)
		}
	}
	return true
}
