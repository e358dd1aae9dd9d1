package repo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/environ"
	"agentrelay/internal/gitconfig"
	"agentrelay/internal/memo"
)

// A Setting is one line of git's config, with the key as git prints it.
type Setting struct{ Key, Value string }

// Config is every setting in force, in the order that git reads them.
type Config []Setting

// Get returns the value that counts for key, or "". Section and name must be
// in lower case.
func (c Config) Get(key string) string {
	for _, s := range slices.Backward(c) {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}

// Bool returns the truth of key, or fallback if it is unset or not a boolean.
func (c Config) Bool(key string, fallback bool) bool {
	value := c.Get(key)
	if truth, ok := gitconfig.Bool(value); ok && value != "" {
		return truth
	}
	return fallback
}

// Programs returns the settings in force that run a program. Trust records
// them as [Repo.Trusted].
func (r *Repo) Programs(ctx context.Context) ([]Setting, error) {
	config, err := r.Config(ctx)
	return slices.DeleteFunc(slices.Clone(config), func(s Setting) bool {
		_, _, name := gitconfig.Split(s.Key)
		// A remote's URL is no program of ours to run, and may hold a password.
		return name == "url" || name == "pushurl" || !gitconfig.RunsProgram(s.Key, s.Value)
	}), err
}

// A reading is a Config with the text of every file that decides it.
type reading struct {
	config Config
	files  map[string]string
}

// readings holds the last reading of each repository, by everything in a Repo
// that bears on it.
var readings memo.Map[string, reading]

// Config returns the settings in force, which the caller must not change. It
// starts git only when a file that decides them has changed.
func (r *Repo) Config(ctx context.Context) (Config, error) {
	key := strings.Join(append(r.environ(), r.Git, r.Root), "\x00")
	last := reading{files: map[string]string{}}
	if cached, ok := readings.Load(key); ok {
		if last = cached; last.current() {
			return last.config, nil
		}
	}
	// The files are read before git reads them, so that a change in between
	// makes the reading stale rather than wrong.
	next := reading{files: map[string]string{}}
	for _, file := range r.configFiles() {
		next.files[file] = text(file)
	}
	for file := range last.files {
		next.files[file] = text(file)
	}
	out, err := r.start(ctx, Command{Args: []string{"config", "--list", "--null", "--show-origin", "--includes"}})
	if err != nil {
		return nil, fmt.Errorf("reading git's config: %w", err)
	}
	var sources []string
	next.config, sources = r.parseConfig(string(out))
	for _, file := range sources {
		if _, known := next.files[file]; !known {
			next.files[file] = text(file)
			if next.files[file] != "" {
				next.files[file] = "\x00not read before git did"
			}
		}
	}
	if !slices.ContainsFunc(next.config, includesUnknownFile) {
		readings.Store(key, next)
	}
	return next.config, nil
}

func (g reading) current() bool {
	for file, was := range g.files {
		if text(file) != was {
			return false
		}
	}
	return true
}

// text returns a regular file's content, or "" if there is none.
func text(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(file)
	return string(data)
}

// configFiles lists where git looks for settings, and HEAD for the sake of
// includeIf "onbranch:".
func (r *Repo) configFiles() []string {
	home := r.Getenv("HOME")
	return []string{
		filepath.Join(r.CommonDir, "config"), filepath.Join(r.GitDir, "config.worktree"), filepath.Join(r.GitDir, "HEAD"),
		filepath.Join(r.GitDir, "reftable/tables.list"), filepath.Join(home, ".gitconfig"), filepath.Join(home, ".config/git/config"),
		filepath.Join(r.Getenv("XDG_CONFIG_HOME"), "git/config"), "/etc/gitconfig",
		r.Getenv("GIT_CONFIG_GLOBAL"), r.Getenv("GIT_CONFIG_SYSTEM"),
		filepath.Join(r.CommonDir, "agentrelay/config"), // install includes it, and an include that is not foreseen costs a second reading
	}
}

// parseConfig also returns the files that settings came from, and those that
// they include, which need not exist yet.
func (r *Repo) parseConfig(out string) (config Config, files []string) {
	fields := strings.Split(out, "\x00")
	for ; len(fields) >= 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		config = append(config, Setting{key, value})
		origin := r.expand(r.Root, strings.TrimPrefix(fields[0], "file:"))
		files = append(files, origin)
		if isInclude(key) {
			files = append(files, r.expand(filepath.Dir(origin), value))
		}
	}
	return config, files
}

func isInclude(key string) bool {
	section, _, name := gitconfig.Split(key)
	return name == "path" && (section == "include" || section == "includeif")
}

// includesUnknownFile reports whether s includes a path that only git can expand.
func includesUnknownFile(s Setting) bool {
	return isInclude(s.Key) && (strings.HasPrefix(s.Value, "%(") || strings.HasPrefix(s.Value, "~") && !strings.HasPrefix(s.Value, "~/"))
}

// expand makes a path from git's config absolute. It does not clean it, since
// ".." after a symlink leads where the kernel says.
func (r *Repo) expand(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return r.Getenv("HOME") + "/" + rest
	}
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// Getenv returns a variable of the trusted environment.
func (r *Repo) Getenv(name string) string { return environ.Get(r.Env, name) }
