// Package repo runs git on the owner's repository. Nothing else in the daemon
// may.
//
// An agent can write to that repository, and git runs what a repository tells
// it to. So every command starts with:
//
//   - its git folders pinned, and no GIT_* variable inherited but those that
//     say who the owner is and where their config lives;
//   - no hooks, fsmonitor, pager, editor, signing, automatic maintenance,
//     replacement objects or network transport;
//   - every other setting that runs a program (a filter, a diff or merge
//     driver) held to the value in [Repo.Trusted], or switched off, in nested
//     repositories too;
//   - a trusted filter or merge driver in a sandbox, if it runs the agent's code.
//
// The one exception is "git config", which runs nothing and so sees the
// settings as they are.
package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A Repo is one worktree of the owner's repository. It is safe for concurrent
// use, and cheap to make.
type Repo struct {
	// Git is the absolute path of the real git binary.
	Git string
	// Env is the trusted environment.
	Env []string
	// Root is the worktree, GitDir its own git folder, and CommonDir the one
	// that all worktrees share.
	Root, GitDir, CommonDir string
	// Trusted holds the program-running settings that the owner accepted.
	Trusted []Setting
	// Confined holds the keys of those that run the agent's code. Confiner is the
	// command that runs such shell text in a sandbox, given it and its arguments.
	Confined, Confiner []string
}

// A Command is one run of git.
type Command struct {
	// Args starts with the subcommand, or with -c pairs and then the subcommand.
	Args  []string
	Stdin io.Reader
	// Stdout, if set, gets the output in place of the caller.
	Stdout io.Writer
	// Env is added last and is not scrubbed: GIT_INDEX_FILE, GIT_AUTHOR_NAME.
	Env []string
	// Interactive keeps git in the caller's process group, so that a signing
	// program can ask for a passphrase on the terminal.
	Interactive bool
}

// An Error is a git command that failed.
type Error struct {
	Subcommand string
	// Status is git's exit status, or -1 if it has none.
	Status int
	Stderr string
	Err    error
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: %v", e.Subcommand, e.Err)
	}
	return fmt.Sprintf("git %s: %s", e.Subcommand, e.Stderr)
}

func (e *Error) Unwrap() error { return e.Err }

// Status returns the exit status behind err: 0 for nil, -1 if git gave none.
func Status(err error) int {
	if err == nil {
		return 0
	}
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Status
	}
	return -1
}

// Output runs git in the root of the worktree and returns what it printed,
// also when it fails.
func (r *Repo) Output(ctx context.Context, args ...string) ([]byte, error) {
	return r.Run(ctx, Command{Args: args})
}

// Line is [Repo.Output] for a command that prints one line.
func (r *Repo) Line(ctx context.Context, args ...string) (string, error) {
	return r.RunLine(ctx, Command{Args: args})
}

// RunLine is [Repo.Run] for a command that prints one line.
func (r *Repo) RunLine(ctx context.Context, c Command) (string, error) {
	out, err := r.Run(ctx, c)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Run is [Repo.Output] with input and extra environment.
func (r *Repo) Run(ctx context.Context, c Command) ([]byte, error) {
	name, at := subcommand(c.Args)
	if name == "config" {
		return r.start(ctx, c)
	}
	overrides, err := r.overrides(ctx, c.Args)
	if err != nil {
		return nil, err
	}
	c.Args = slices.Insert(slices.Clone(c.Args), at, safeFlags[name]...)
	c.Env = append(configEnv(overrides), c.Env...)
	out, err := r.start(ctx, c)
	return out, r.explainFilter(err, overrides)
}

// subcommand returns git's subcommand and the index of the word after it.
func subcommand(args []string) (string, int) {
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "-c" || args[i] == "-C":
			i++
		case !strings.HasPrefix(args[i], "-"):
			return args[i], i + 1
		}
	}
	return "", len(args)
}

// start runs git with the pinned environment, and no other precaution.
func (r *Repo) start(ctx context.Context, c Command) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, r.Git, c.Args...)
	cmd.Dir = r.Root
	cmd.Env = append(r.environ(), c.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, &stderr
	if c.Stdout == nil {
		cmd.Stdout = &stdout
	}
	// Git removes its lock files on SIGTERM, and cannot on SIGKILL.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !c.Interactive}
	err := cmd.Run()
	if err == nil {
		return stdout.Bytes(), nil
	}
	name, _ := subcommand(c.Args)
	return stdout.Bytes(), &Error{
		Subcommand: name,
		Status:     cmd.ProcessState.ExitCode(),
		Stderr:     diskFull.Replace(strings.TrimSpace(stderr.String())),
		Err:        errors.Join(err, ctx.Err()),
	}
}

// diskFull gives git's several words for a full disk as our own errors do.
var diskFull = strings.NewReplacer("Out of diskspace", syscall.ENOSPC.Error(), "No space left on device", syscall.ENOSPC.Error())

// inherited lists the GIT_* variables that pass from the trusted environment.
var inherited = []string{
	"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
}

func (r *Repo) environ() []string {
	env := slices.DeleteFunc(slices.Clone(r.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(inherited, name)
	})
	env = append(env,
		"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1",
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_PAGER=cat",
		"GIT_EDITOR=false", "GIT_SEQUENCE_EDITOR=false", "LANGUAGE=en")
	if r.GitDir != "" {
		env = append(env, "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Root)
	}
	if r.CommonDir != "" {
		env = append(env, "GIT_COMMON_DIR="+r.CommonDir)
	}
	return env
}

// Init makes an empty repository in GitDir, for object ids of this length.
func (r *Repo) Init(ctx context.Context, idLength int) error {
	format := "sha1"
	if idLength == sha256Length {
		format = "sha256"
	}
	unpinned := Repo{Git: r.Git, Env: r.Env, Root: filepath.Dir(r.GitDir)}
	_, err := unpinned.start(ctx, Command{Args: []string{"init", "--quiet", "--object-format=" + format}, Env: []string{"GIT_DIR=" + r.GitDir}})
	return err
}

// The lengths of an object id.
const sha1Length, sha256Length = 40, 64
