// Package gitfiles reads git's own files without starting git, so that a verdict
// on an everyday command costs a few system calls.
//
// [Edited] and [MayBeRevision] answer the usual case of a question, and say when
// it has to go to git.
//
// A [Reader] reads the config: the system, global, repository and worktree files.
// It follows include and includeIf. Settings given on a command line or in
// GIT_CONFIG_KEY_n are for the caller to add.
package gitfiles

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"agentrelay/internal/gitconfig"
)

const (
	maxSize     = 4 << 20 // of one file
	maxIncludes = 100     // for one repository, which also ends a cycle
	maxCached   = 256
	// A file this fresh may change again without a change to its time.
	racyAge = 2 * time.Second
)

// A Reader reads config files, and keeps each for as long as it is unchanged.
// It is safe for concurrent use.
type Reader struct {
	home  string
	outer []string // the system and global files

	mu    sync.Mutex
	cache map[string]cached
}

type cached struct {
	info     os.FileInfo
	settings []Setting
}

// NewReader returns a reader for a git that runs with this home and environment.
func NewReader(home string, env []string) *Reader {
	vars := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		vars[name] = value
	}
	r := &Reader{home: home, cache: map[string]cached{}}
	if skip, _ := gitconfig.Bool(vars["GIT_CONFIG_NOSYSTEM"]); !skip {
		r.outer = []string{cmp.Or(vars["GIT_CONFIG_SYSTEM"], "/etc/gitconfig")}
	}
	if global, ok := vars["GIT_CONFIG_GLOBAL"]; ok {
		r.outer = append(r.outer, global)
	} else {
		r.outer = append(r.outer, cmp.Or(vars["XDG_CONFIG_HOME"], home+"/.config")+"/git/config", home+"/.gitconfig")
	}
	return r
}

// Lookup returns a function that gives what [Select] finds for key in the config
// that git sees from dir, which is a folder of a worktree or a git folder. The
// function serves one verdict: it does not read the files again for the same dir.
func (r *Reader) Lookup() func(dir, key string) []string {
	var last string
	var settings []Setting
	var read bool
	return func(dir, key string) []string {
		if !read || dir != last {
			last, settings, read = dir, r.Settings(GitDir(dir)), true
		}
		return Select(settings, key)
	}
}

// Settings returns the config of a git folder, in order. With "" it returns the
// system and global config alone.
func (r *Reader) Settings(gitDir string) []Setting {
	l := loader{Reader: r, gitDir: gitDir}
	for _, file := range r.outer {
		l.add(file)
	}
	if gitDir != "" {
		l.add(CommonDir(gitDir) + "/config")
		l.add(gitDir + "/config.worktree")
	}
	return l.settings
}

// Expand makes a path from the config absolute, from base.
func (r *Reader) Expand(path, base string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return r.home + "/" + rest
	}
	if filepath.IsAbs(path) {
		return path
	}
	return base + "/" + path
}

// file returns the settings of one file: none if it can't be read.
func (r *Reader) file(path string) []Setting {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if c, ok := r.cache[path]; ok && os.SameFile(c.info, info) && c.info.Size() == info.Size() && c.info.ModTime().Equal(info.ModTime()) {
		return c.settings
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	settings := Parse(string(text))
	if len(r.cache) >= maxCached {
		clear(r.cache)
	}
	if time.Since(info.ModTime()) > racyAge {
		r.cache[path] = cached{info, settings}
	}
	return settings
}

type loader struct {
	*Reader
	gitDir   string
	settings []Setting
	includes int
}

func (l *loader) add(file string) {
	for _, s := range l.file(file) {
		l.settings = append(l.settings, s)
		if l.includes < maxIncludes && strings.HasPrefix(s.Key, "include") && l.includesFile(s.Key, file) {
			l.includes++
			l.add(l.Expand(s.Value, filepath.Dir(file)))
		}
	}
}

// includesFile reports whether key, found in file, is an include that applies.
func (l *loader) includesFile(key, file string) bool {
	section, condition, name := gitconfig.Split(key)
	if name != "path" || section != "includeif" {
		return key == "include.path"
	}
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	switch kind {
	case "gitdir":
		return matches(l.dirPattern(pattern, file), l.gitDir)
	case "gitdir/i":
		return matches(strings.ToLower(l.dirPattern(pattern, file)), strings.ToLower(l.gitDir))
	case "onbranch":
		return matches(pattern, Branch(l.gitDir))
	case "hasconfig":
		for _, remote := range Select(l.file(CommonDir(l.gitDir)+"/config"), "remote.*.url") {
			if _, url, _ := strings.Cut(remote, "\n"); matches(strings.TrimPrefix(pattern, "remote.*.url:"), url) {
				return true
			}
		}
	}
	return false
}

func (l *loader) dirPattern(pattern, file string) string {
	if rest, ok := strings.CutPrefix(pattern, "./"); ok {
		return filepath.Dir(file) + "/" + rest
	}
	return l.Expand(pattern, "/**")
}

func matches(pattern, text string) bool {
	ok, _ := doublestar.Match(pattern, text) // git takes a bad pattern for no match too
	return ok && text != ""
}
