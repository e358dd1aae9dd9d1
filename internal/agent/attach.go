package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentrelay/internal/realpath"
	"agentrelay/internal/shim"
)

// An Attachment is how to start an agent with our hook, for one run. None of the
// owner's files has been changed. Close it when the agent has ended.
type Attachment struct {
	Argv []string
	// Env holds NAME=VALUE entries to add, and WatchedEnv those to add only if the exec
	// watch is in force.
	Env, WatchedEnv []string
	// Obstacles says what will keep the hook from firing, as far as is known.
	Obstacles []string

	held []heldFile
}

// An attaching is an attachment in the making.
type attaching struct {
	Attachment
	Hook
	Owner
	Site
	program []string
	args    arguments
	err     error
}

// A Site is the run that an agent is to start in.
type Site struct {
	// Tree is the root of the worktree, and Main that of the repository's main one.
	Tree, Main string
	// Folder is for the files that attaching takes. The agent must be able to read it.
	Folder string
	// Confined is set if the agent may run in a sandbox.
	Confined bool
	// Local is set if the agent's program is this machine's, and not an image's.
	Local bool
	// Confirm asks the owner a question. It is nil if nobody is there.
	Confirm func(question string) bool
}

// Attach readies the hook for the command. program is the path of the shim binary.
func (c *Command) Attach(o Owner, program string, site Site) (*Attachment, error) {
	o.Env = slices.Concat(o.Env, c.program)
	a := &attaching{Hook: Hook{Profile: c.Profile, Shim: program}, Owner: o, Site: site, program: c.program, args: c.args}
	if c.attach(a); a.err != nil {
		a.Close()
		return nil, fmt.Errorf("attaching the hook to %s: %w", c.Title, a.err)
	}
	a.Argv = slices.Concat(c.program, a.args)
	return &a.Attachment, nil
}

func (a *attaching) fail(err error) { a.err = errors.Join(a.err, err) }

func (a *attaching) setenv(name, value string) {
	a.Attachment.Env = append(a.Attachment.Env, name+"="+value)
}

func (a *attaching) obstructed(by ...string) {
	a.Obstacles = append(a.Obstacles, by...)
}

// version returns the numbers of the agent's version, as its installation shows them.
// It is nil where that can't be told, as behind a launcher.
func (a *attaching) version() (numbers []int) {
	if !a.Local || len(a.program) > 1 {
		return nil
	}
	program := a.program[0]
	if !strings.Contains(program, "/") {
		program, _ = shim.Real(program, a.Getenv("PATH"))
	}
	folder, text := filepath.Split(realpath.Resolve(a.path(program)))
	if !strings.HasSuffix(folder, "/"+a.Name+"/versions/") {
		var manifest struct{ Name, Version string }
		if json.Unmarshal([]byte(read(folder+"../package.json")), &manifest) != nil || manifest.Name != a.Package {
			return nil
		}
		text = manifest.Version
	}
	for part := range strings.SplitSeq(text, ".") {
		number, _ := strconv.Atoi(part) // a pre-release counts as the earliest
		numbers = append(numbers, number)
	}
	return numbers
}

// write puts a file in the run's folder, and returns its path.
func (a *attaching) write(name, text string) string {
	path := filepath.Join(a.Folder, name)
	a.fail(os.MkdirAll(filepath.Dir(path), 0o700))
	a.fail(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Close takes away what no other run needs.
func (a *Attachment) Close() {
	for _, file := range a.held {
		file.release()
	}
	a.held = nil
}
