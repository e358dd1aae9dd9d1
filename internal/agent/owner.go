package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentrelay/internal/environ"
)

// An Owner is where a command starts: the owner's environment and working folder.
type Owner struct {
	Env []string
	Dir string
}

// Getenv returns a variable of the environment.
func (o Owner) Getenv(name string) string { return environ.Get(o.Env, name) }

// isOn reports whether a variable switches something on.
func (o Owner) isOn(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(o.Getenv(name)))
}

// folder returns the folder that a variable names, or else its default in the home folder.
func (o Owner) folder(variable, inHome string) string {
	return o.path(cmp.Or(o.Getenv(variable), filepath.Join(o.Getenv("HOME"), inHome)))
}

func (o Owner) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(o.Dir, name)
}

// under returns the paths of the space-separated names in dir, with their final slashes.
func under(dir, names string) []string {
	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, dir+"/"+name)
	}
	return paths
}

// byteOrderMark is what some editors put at the start of a file.
const byteOrderMark = "\ufeff"

// read returns a settings file's text. One that is missing sets nothing.
func read(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := os.ReadFile(path)
	return strings.TrimPrefix(string(text), byteOrderMark)
}

func readAll(paths []string) (texts []string) {
	for _, path := range paths {
		texts = append(texts, read(path))
	}
	return texts
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// found returns the first group of each match of pattern in text.
func found(pattern, text string) []string {
	var values []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		values = append(values, match[1])
	}
	return values
}
