package policy

import (
	"os"
	"path"
	"slices"
	"strings"

	"agentrelay/internal/forbid"
)

// buildFolders are the usual names for what a build or a tool fills.
var buildFolders = []string{
	"dist", "build", "out", "target", "coverage", "vendor", "venv", ".venv", ".tox", ".next", ".nuxt", ".output", ".cache",
}

// A search looks beneath a folder for a secret that could not be brought back.
type search struct {
	*check
	dir string
	// head holds what HEAD has beneath dir, by the root of each repository met.
	head map[string]map[string]bool
	// output says of the folders with a build's name whether git ignores them.
	output map[string]bool
}

// findSecret returns a secret beneath dir that neither git nor a build could
// bring back, or "". It looks at every file but those of installed packages.
func (c *check) findSecret(dir string) string {
	s := search{check: c, dir: dir, head: map[string]map[string]bool{}, output: map[string]bool{}}
	found := s.in(dir)
	if found != "" {
		clear(c.searched) // some of them were left half-way
	}
	return found
}

func (s *search) in(dir string) string {
	if name := path.Base(dir); name == ".git" || forbid.Dependencies(name) || s.searched[dir] {
		return ""
	}
	s.searched[dir] = true
	entries, _ := os.ReadDir(dir) // what can't be listed can't be deleted
	for _, entry := range entries {
		file := dir + "/" + entry.Name()
		if entry.IsDir() {
			if found := s.in(file); found != "" {
				return found
			}
		} else if entry.Type().IsRegular() && s.isLost(file) {
			return file
		}
	}
	return ""
}

func (s *search) isLost(file string) bool {
	m, secret := s.secrets.Match(file, false)
	return secret && (!m.BuiltIn || !s.isOutput(file) && !s.inHead(file))
}

// isOutput reports whether file is in a build folder that git ignores.
func (s *search) isOutput(file string) bool {
	for dir := path.Dir(file); len(dir) > len(s.tree); dir = path.Dir(dir) {
		if !slices.Contains(buildFolders, path.Base(dir)) {
			continue
		}
		ignored, asked := s.output[dir]
		if !asked {
			_, err := s.runner(s.repositoryAt(dir)).ask("check-ignore", "--quiet", "--no-index", "--", dir+"/any")
			ignored, s.output[dir] = err == nil, err == nil
		}
		if ignored {
			return true
		}
	}
	return false
}

// inHead is [check.committed] for many files, at one question a repository.
func (s *search) inHead(file string) bool {
	r := s.repositoryAt(path.Dir(file))
	if s.head[r.root] == nil {
		s.head[r.root] = map[string]bool{}
		rel, _ := s.names.Rel(s.dir, r.root)
		// An error means that there is no commit yet.
		out, _ := s.runner(r).ask("ls-tree", "-r", "--name-only", "-z", "HEAD", "--", "./"+rel)
		for name := range strings.SplitSeq(out, "\x00") {
			s.head[r.root][r.root+"/"+name] = true
		}
	}
	return s.head[r.root][file]
}
