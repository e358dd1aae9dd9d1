package gate

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	junitFormat = "JUnit XML"
	maxReport   = 64 << 20
)

// A reportFinder finds the JUnit reports that validators write in a tree.
type reportFinder struct {
	dir string
	// seen holds the time of each XML file, as of the last look.
	seen map[string]time.Time
}

// newReportFinder notes the files that are there, so that a report left by an
// earlier run, or by the agent, is never taken for a validator's.
func newReportFinder(dir string) *reportFinder {
	f := &reportFinder{dir: dir, seen: map[string]time.Time{}}
	f.changed()
	return f
}

// changed returns the XML files that were written since the last call.
func (f *reportFinder) changed() []string {
	var paths []string
	_ = fs.WalkDir(os.DirFS(f.dir), ".", func(path string, d fs.DirEntry, _ error) error {
		switch {
		case d == nil: // the tree itself is unreadable
		case d.IsDir() && (d.Name() == ".git" || slices.Contains(caches, d.Name()) || IsDependencies(d.Name())):
			return fs.SkipDir
		case strings.HasSuffix(path, ".xml"):
			if info, err := d.Info(); err == nil && !info.ModTime().Equal(f.seen[path]) {
				f.seen[path] = info.ModTime()
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths
}

// read returns the tests in the reports written since the last call, or nil.
// Unless they are wanted, it only passes over them.
func (f *reportFinder) read(wanted bool) *Tests {
	paths := f.changed()
	if !wanted || len(paths) == 0 {
		return nil
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	var all Tests
	for _, path := range paths {
		// Build tools copy test data about, and sample reports with it.
		if fixture().MatchString(path) {
			continue
		}
		text, err := readRegular(root.OpenFile, path, maxReport)
		if err != nil {
			continue
		}
		cases, err := parseJUnit(text)
		if errors.Is(err, errNotJUnit) {
			continue
		} else if err != nil {
			return nil // counts without a broken report would be wrong
		}
		all.count(junitFormat, Passed, 0)
		for _, c := range cases {
			all.count(junitFormat, c.Status, 1)
		}
		all.name(cases...)
	}
	if len(all.Formats) == 0 {
		return nil
	}
	return &all
}

var errNotJUnit = errors.New("not a JUnit report")

type junitCase struct {
	Class    string     `xml:"classname,attr"`
	Name     string     `xml:"name,attr"`
	Failures []struct{} `xml:"failure"`
	Errors   []struct{} `xml:"error"`
	Skipped  []struct{} `xml:"skipped"`
}

// parseJUnit reads the test cases of a report. It trusts no totals.
func parseJUnit(text []byte) ([]Case, error) {
	dec := xml.NewDecoder(bytes.NewReader(text))
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var cases []Case
	for opened := false; ; {
		token, err := dec.Token()
		start, isStart := token.(xml.StartElement)
		switch name := start.Name.Local; {
		case !opened && (err != nil || isStart && name != "testsuite" && name != "testsuites"):
			return nil, errNotJUnit
		case errors.Is(err, io.EOF):
			return cases, nil
		case err != nil:
			return nil, err
		case name == "testcase":
			var c junitCase
			if err := dec.DecodeElement(&c, &start); err != nil {
				return nil, err
			}
			cases = append(cases, c.toCase())
		}
		opened = opened || isStart
	}
}

func (j junitCase) toCase() Case {
	c := Case{In: j.Class, Name: j.Name, Status: Passed, File: len(j.Errors) > 0 && (j.Class == "" || j.Name == j.Class)}
	if group, _, ok := strings.Cut(c.Name, "["); ok {
		c.Group = group
	}
	if len(j.Failures)+len(j.Errors) > 0 {
		c.Status = Failed
	} else if len(j.Skipped) > 0 {
		c.Status = Skipped
	}
	return c
}
