package rig

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay/internal/config"
	"agentrelay/internal/environ"
	"agentrelay/internal/run"
	"agentrelay/internal/state"
)

// A Machine is a scratch home folder with a project in it. The project has one
// commit on main, which its remote "origin" has too.
type Machine struct {
	T testing.TB
	// Home holds Project and Remote. Commands run in Dir, which starts as Project.
	Home, Project, Remote, Dir string
	// Env is the whole environment of each command. Later entries win.
	Env []string
}

// New returns a new Machine. Its daemons are ended with the test.
func New(t testing.TB) *Machine {
	t.Helper()
	home, err := os.MkdirTemp("", "ar-")
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	if err != nil {
		t.Fatal(err)
	}
	m := &Machine{T: t, Home: home, Project: home + "/project", Remote: home + "/remote.git", Dir: home + "/project"}
	m.Env = []string{"HOME=" + home, "PATH=" + Bin(t) + ":/usr/bin:/bin", "SHELL=/bin/bash", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
	if options, ok := os.LookupEnv("GORACE"); ok {
		m.Env = append(m.Env, "GORACE="+options)
	}
	t.Cleanup(m.remove)
	m.Write(home+"/.gitconfig", "[user]\n\tname = Owner\n\temail = owner@example.com\n[init]\n\tdefaultBranch = main\n")
	m.Write("README.md", "# Project\n")
	m.Sh(`git init -q --template= --bare ../remote.git && git init -q && git add -A && git commit -qm Start &&
		git remote add origin "$HOME/remote.git" && git push -q origin main`).OK()
	return m
}

// Installed returns a new Machine with AgentRelay installed, and configText in force.
func Installed(t testing.TB, configText string) *Machine {
	t.Helper()
	m := New(t)
	m.Write(config.File, configText)
	m.Sh("git add -A && git commit -qm 'Add the config'").OK()
	m.Relay("install", "--yes").OK()
	return m
}

func (m *Machine) remove() {
	locks, _ := filepath.Glob(m.Home + "/.local/state/agentrelay/*/daemon.lock")
	for _, lock := range locks {
		dir := state.Dir(filepath.Dir(lock))
		for _, r := range run.List(dir) {
			if r.Alive() && r.PID != os.Getpid() {
				kill(r.PID)
			}
		}
		if daemon, ok := run.Daemon(dir); ok {
			kill(daemon.PID)
		}
	}
	if os.RemoveAll(m.Home) != nil {
		_ = exec.Command("chmod", "-R", "u+rwx", m.Home).Run()
		_ = os.RemoveAll(m.Home)
	}
}

func kill(pid int) {
	if process, err := os.FindProcess(pid); err == nil {
		_ = process.Kill()
	}
}

// In returns the same machine, with its commands run in dir.
func (m *Machine) In(dir string) *Machine {
	other := *m
	other.Dir = m.Path(dir)
	return &other
}

// With returns the same machine, with NAME=VALUE entries added to its environment.
func (m *Machine) With(env ...string) *Machine {
	other := *m
	other.Env = slices.Concat(m.Env, env)
	return &other
}

// For returns the same machine, reporting to a subtest.
func (m *Machine) For(t testing.TB) *Machine {
	other := *m
	other.T = t
	return &other
}

// Getenv returns a variable of the machine's environment.
func (m *Machine) Getenv(name string) string { return environ.Get(m.Env, name) }

// OnPath returns the same machine, with the folders of programs at the end of its PATH.
func (m *Machine) OnPath(programs ...string) *Machine {
	search := m.Getenv("PATH")
	for _, program := range programs {
		search += ":" + filepath.Dir(program)
	}
	return m.With("PATH=" + search)
}

// Shimmed returns the same machine, as it is after `eval "$(agentrelay env)"`.
func (m *Machine) Shimmed() *Machine {
	m.T.Helper()
	var variables map[string]string
	m.Relay("env", "--json").OK().JSON(&variables)
	for name, value := range variables {
		m = m.With(name + "=" + value)
	}
	return m
}

// State returns the project's state folder.
func (m *Machine) State() state.Dir {
	m.T.Helper()
	shims, _, _ := strings.Cut(m.Shimmed().Getenv("PATH"), ":")
	return state.Dir(filepath.Dir(shims))
}

// Path makes a path absolute, from the machine's Dir.
func (m *Machine) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(m.Dir, path)
}

// Write writes a file and its folders. One that starts with #! is executable.
func (m *Machine) Write(path, content string) {
	m.T.Helper()
	path = m.Path(path)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil && strings.HasPrefix(content, "#!") {
		// A program that this process had open for writing may be "busy" in a parallel test's fork.
		cmd := exec.Command("/bin/sh", "-c", `cat >"$0" && chmod 755 "$0"`, path)
		cmd.Stdin = strings.NewReader(content)
		err = cmd.Run()
	} else if err == nil {
		err = os.WriteFile(path, []byte(content), 0o644)
	}
	if err != nil {
		m.T.Fatal(err)
	}
}

// Read returns a file's content.
func (m *Machine) Read(path string) string {
	m.T.Helper()
	content, err := os.ReadFile(m.Path(path))
	if err != nil {
		m.T.Fatal(err)
	}
	return string(content)
}

// Exists reports whether anything is at path.
func (m *Machine) Exists(path string) bool {
	_, err := os.Lstat(m.Path(path))
	return err == nil
}

// longestCommand is far longer than any command takes on a busy machine.
const longestCommand = 4 * time.Minute

// Command returns a command for the machine, found on its PATH. It has no
// controlling terminal, and is killed if it outlasts the test or a few minutes.
func (m *Machine) Command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), longestCommand)
	m.T.Cleanup(cancel)
	program := argv[0]
	for _, dir := range filepath.SplitList(m.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && !strings.Contains(program, "/") {
			program = path
		}
	}
	cmd := exec.CommandContext(ctx, program, argv[1:]...)
	cmd.Args[0], cmd.Dir, cmd.Env, cmd.WaitDelay = argv[0], m.Dir, m.Env, 30*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// Exec runs a command to its end.
func (m *Machine) Exec(argv ...string) Result {
	m.T.Helper()
	return m.Finish(m.Command(argv...))
}

// Finish runs a command from [Machine.Command] to its end.
func (m *Machine) Finish(cmd *exec.Cmd) Result {
	m.T.Helper()
	return m.Start(cmd)()
}

// Start starts a command from [Machine.Command], and returns the function that waits for it.
func (m *Machine) Start(cmd *exec.Cmd) (wait func() Result) {
	m.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		m.T.Fatalf("%.200q: %v", cmd.Args, err)
	}
	start := time.Now()
	return func() Result {
		m.T.Helper()
		err := cmd.Wait()
		if err != nil && time.Since(start) > longestCommand-time.Second {
			m.T.Fatalf("%.200q hung, and was killed\n%s%s", cmd.Args, &stdout, &stderr)
		}
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			m.T.Fatalf("%.200q: %v\n%s%s", cmd.Args, err, &stdout, &stderr)
		}
		return Result{t: m.T, argv: cmd.Args, Status: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
	}
}

// Sh runs shell text in the real /bin/sh, as the owner would.
func (m *Machine) Sh(text string) Result {
	m.T.Helper()
	return m.Exec("/bin/sh", "-c", text)
}

// Relay runs agentrelay.
func (m *Machine) Relay(args ...string) Result {
	m.T.Helper()
	return m.Exec(append([]string{"agentrelay"}, args...)...)
}

// Git runs a git command that must succeed, and returns its trimmed output.
func (m *Machine) Git(args ...string) string {
	m.T.Helper()
	return strings.TrimSpace(m.Exec(append([]string{"git"}, args...)...).OK().Stdout)
}
