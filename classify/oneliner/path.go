package oneliner

import (
	"path"
	"strings"

	"agentrelay/classify/action"
)

// joinPaths joins with slashes. If restarts, an absolute part drops those before it.
func (r *reader) joinPaths(parts []string, restarts bool) string {
	joined := ""
	for _, part := range parts {
		switch {
		case joined == "" || restarts && strings.HasPrefix(part, "/"):
			joined = part
		case part != "":
			joined = r.concat(strings.TrimSuffix(joined, "/"), "/", strings.TrimPrefix(part, "/"))
		}
	}
	return joined
}

// joins is os.path.join.
func joins(c call) value {
	if len(c.args) == 0 {
		return text(".")
	}
	return text(c.joinPaths(words(c.args...), true))
}

// appendsPaths is Node's path.join, in which no part is absolute but the first.
func appendsPaths(c call) value { return text(c.joinPaths(words(c.args...), false)) }

func resolves(c call) value { return text(c.absolute(joins(c).text)) }

func workingDir(c call) value { return text(c.Dir) }

func home(c call) value { return text(c.getenv("HOME")) }

func (r *reader) expandHome(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return r.concat(r.getenv("HOME"), name[1:])
	}
	if strings.HasPrefix(name, "~") {
		return action.Unknown
	}
	return name
}

func expandsHome(c call) value { return text(c.expandHome(c.file())) }

func tempDir(c call) value {
	if dir := c.getenv("TMPDIR"); action.Prefix(dir) != "" {
		return text(dir)
	}
	return text("/tmp")
}

// newTempDir returns a path that stands for a new folder of a random name.
func newTempDir(c call) value {
	dir, ok := c.option("dir")
	if !ok {
		dir = tempDir(c)
	}
	return text(c.joinPaths([]string{dir.text, "tmpXXXXXX"}, false))
}

func parent(c call) value {
	name := c.file()
	if len(name) > maxPath || !action.Known(path.Base(name)) {
		return unknown
	}
	return text(path.Dir(name))
}

// parents returns the folders above a path, nearest first.
func parents(c call) value {
	var all []value
	for dir := resolves(c); action.Known(dir.text) && dir.text != "/" && len(all) < maxTargets; {
		dir = parent(c.with(dir))
		all = append(all, objectOf(pathType, dir.text))
	}
	return listOf(all)
}

func baseName(c call) value {
	if len(c.file()) > maxPath {
		return unknown
	}
	return text(path.Base(c.file()))
}

// globs returns a list that stands for the paths that a pattern matches: one with
// a hole from the first wildcard on, and for "name*" also the name. A pattern
// may follow a folder.
func globs(c call) value {
	pattern := joins(c).text
	paths := []string{pattern}
	if i := strings.IndexAny(pattern[:min(len(pattern), maxPath)], "*?[{"); i >= 0 {
		paths[0] = pattern[:i] + action.Unknown
		if stem := pattern[:i]; pattern[i:] == "*" && strings.Trim(stem[strings.LastIndexByte(stem, '/')+1:], ".") != "" {
			paths = append(paths, stem)
		}
	}
	matches := texts(paths)
	if c.arg(0).ref == pathType {
		for i, name := range paths {
			matches.items[i] = objectOf(pathType, name)
		}
	}
	return matches
}

// globsFromHome is like globs, where a pattern may start with a tilde.
func globsFromHome(c call) value { return globs(c.with(expandsHome(c))) }
