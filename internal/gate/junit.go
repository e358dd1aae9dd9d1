package gate

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentrelay/internal/activity"
)

const (
	junitFormat = "JUnit XML"
	maxReport   = 64 << 20
)

// A reportFinder finds the JUnit reports that validators write in a tree.
type reportFinder struct {
	dir string
	top folder
}

// A folder is what the last look found in one. Paths are relative to the tree.
type folder struct {
	// changed is the folder's own time. While that stays, so do the names in it.
	// It is zero if it was too recent to rely on.
	changed time.Time
	folders map[string]*folder
	// reports holds the time of each XML file.
	reports map[string]time.Time
}

// changed returns the XML files that were written since the last call.
func (f *reportFinder) changed() []string {
	return slices.Sorted(slices.Values(f.top.look(f.dir, ".")))
}

func (d *folder) look(tree, name string) (written []string) {
	const settled = 2 * time.Second // the tick of the coarsest file system's clock
	if at, _ := activity.Changed(filepath.Join(tree, name)); !at.Equal(d.changed) || at.IsZero() {
		if d.changed = at; time.Since(at) < settled {
			d.changed = time.Time{}
		}
		d.list(tree, name)
	}
	for file, was := range d.reports {
		if info, err := os.Lstat(filepath.Join(tree, file)); err == nil && !info.ModTime().Equal(was) {
			d.reports[file], written = info.ModTime(), append(written, file)
		}
	}
	for name, below := range d.folders {
		written = append(written, below.look(tree, name)...)
	}
	return written
}

// list reads the folder's names anew. One that can't be read has none.
func (d *folder) list(tree, name string) {
	var entries []fs.DirEntry
	if dir, err := os.OpenFile(filepath.Join(tree, name), os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0); err == nil {
		entries, _ = dir.ReadDir(0)
		_ = dir.Close()
	}
	folders, reports := map[string]*folder{}, map[string]time.Time{}
	for _, entry := range entries {
		switch base := entry.Name(); {
		case entry.IsDir() && base != ".git" && !slices.Contains(caches, base) && !IsDependencies(base):
			path := filepath.Join(name, base)
			folders[path] = cmp.Or(d.folders[path], &folder{})
		case !entry.IsDir() && strings.HasSuffix(base, ".xml"):
			path := filepath.Join(name, base)
			reports[path] = d.reports[path]
		}
	}
	d.folders, d.reports = folders, reports
}

// read returns the tests in the reports written since the last look, or nil.
func (f *reportFinder) read() *Tests {
	paths := f.changed()
	if len(paths) == 0 {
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
