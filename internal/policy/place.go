package policy

import (
	"os"
	"path"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/realpath"
)

// A target is where an action's path leads on disk. A hole in it counts as the
// name of a file that does not exist.
type target struct {
	// path is the file acted on, and link the last symlink's own place. Without
	// such a link they are the same.
	path, link string
}

// locate resolves a path. One that starts with a hole stays as it is.
func (p *Policy) locate(file string, noFollow bool) target {
	if !path.IsAbs(file) {
		return target{file, file}
	}
	base := "/"
	if rel, ok := strings.CutPrefix(file, p.tree); ok && strings.HasPrefix(rel, "/") {
		base, file = p.tree, rel
	}
	link := realpath.From(base, file, false)
	if noFollow {
		return target{link, link}
	}
	dir, name := path.Split(link)
	return target{realpath.From(dir, name, true), link}
}

// A place is a part of the file system, as far as writing goes.
type place uint8

const (
	outside place = iota
	inTree
	inWritable
	inScratch
)

func (p *Policy) placeOf(file string) place {
	switch {
	case p.names.Within(file, p.tree):
		return inTree
	case p.isScratch(file):
		return inScratch
	case p.names.WithinAny(file, p.writable):
		return inWritable
	}
	return outside
}

// isScratch leaves out the workspace and the home folder, even under /tmp. A
// cache within the home folder is scratch all the same.
func (p *Policy) isScratch(file string) bool {
	if p.names.Within(file, p.record.State.Caches()) {
		return true
	}
	if p.names.Within(file, p.record.Main) && !p.names.Equal(p.record.Main, p.home) || p.names.Within(file, p.record.CommonDir) {
		return false
	}
	inHome := p.home != "/" && p.names.Within(file, p.home)
	for _, dir := range p.scratch {
		if p.names.Within(file, dir) && (!inHome || len(dir) > len(p.home)) {
			return true
		}
	}
	return false
}

// show spells a path for people: relative to the tree, or to the home folder.
func (p *Policy) show(file string) string {
	if rel, ok := p.names.Rel(file, p.tree); ok && rel != "" {
		return clip(rel)
	}
	if rel, ok := p.names.Rel(file, p.home); ok && rel != "" {
		return clip("~/" + rel)
	}
	return clip(file)
}

// knownDir returns file, or if it has a hole, the last folder before that.
func knownDir(file string) string {
	if action.Known(file) {
		return file
	}
	return path.Dir(action.Prefix(file))
}

func isDir(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}
