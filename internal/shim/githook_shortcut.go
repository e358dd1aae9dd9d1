package shim

import (
	"errors"
	"os"
	"strings"
	"syscall"

	"agentrelay/internal/state"
)

const (
	// ShortcutCommand follows the shim's path on the first line of pre-push.
	ShortcutCommand = "pre-push"
	// ShortcutSuffix turns that path into the path of its [Shortcut].
	ShortcutSuffix = ".facts"
)

// A Shortcut is what the shim must know to be the interpreter of pre-push, so that
// a push starts one program and not two.
type Shortcut struct {
	State state.Dir
	// CommonDir is the repository's common git folder, or "" if Hooks may depend on
	// the tree or the branch.
	CommonDir string
	// The owner's hook is in Adopted, or else in Hooks.
	Adopted, Hooks string
	// Hooks holds until one of Watched is newer than the file Survey.
	Survey  string
	Watched []string
}

// Encode returns the text of the shortcut's file.
func (s Shortcut) Encode() string {
	return strings.Join(append([]string{string(s.State), s.CommonDir, s.Adopted, s.Hooks, s.Survey}, s.Watched...), "\x00")
}

// readShortcut returns the zero Shortcut for a file that is missing, damaged or long.
func readShortcut(path string) Shortcut {
	var buf [4096]byte
	text := readStart(path, buf[:])
	f := strings.Split(string(text), "\x00")
	if len(f) < 5 || len(text) == len(buf) {
		return Shortcut{}
	}
	return Shortcut{state.Dir(f[0]), f[1], f[2], f[3], f[4], f[5:]}
}

// prePush interprets the hook at argv[0]. Whatever is out of the ordinary it leaves
// to the shell, since the hook is a complete script too.
func prePush(self string, argv []string) int {
	s := readShortcut(self + ShortcutSuffix)
	owners, ok := s.ownersHook(argv[0])
	if !ok {
		return become("/bin/sh", append([]string{"/bin/sh"}, argv...), syscall.Environ())
	}
	refs, allowed := askGitHook(s.State, append([]string{"pre-push", s.CommonDir}, argv[1:]...))
	if !allowed {
		return 1
	} else if owners == "" {
		return 0
	}
	status := runWithInput(append([]string{owners}, argv[1:]...), refs)
	// That may have been an installer's hook, which installed itself again.
	if runnable(argv[0] + ".old") {
		askGitHook(s.State, []string{RepairHook, s.CommonDir})
	}
	return status
}

// ownersHook returns the owner's pre-push, or "" if they have none. It reports false
// if the shortcut can't be relied on.
func (s Shortcut) ownersHook(ours string) (string, bool) {
	if s.CommonDir == "" || !strings.HasPrefix(ours, s.CommonDir+"/") || !runnable(s.State.Shim()) {
		return "", false
	}
	surveyed, err := os.Stat(s.Survey)
	for _, file := range s.Watched {
		if info, missing := os.Stat(file); err != nil || missing == nil && info.ModTime().After(surveyed.ModTime()) {
			return "", false
		}
	}
	for _, dir := range []string{s.Adopted, s.Hooks} {
		if hook := dir + "/pre-push"; runnable(hook) {
			return hook, !SameFile(hook, ours)
		}
	}
	_, noLFS := os.Stat(s.CommonDir + "/lfs/objects")
	return "", noLFS != nil
}

// runWithInput runs a hook as git would, and returns its exit status. This process
// stays, to show AgentRelay that a command comes from that hook.
func runWithInput(argv []string, input string) int {
	var pipe [2]int
	if err := syscall.Pipe(pipe[:]); err != nil {
		return fail(1, "starting your own hook: "+err.Error())
	}
	syscall.CloseOnExec(pipe[0])
	syscall.CloseOnExec(pipe[1])
	attr := &syscall.ProcAttr{Env: syscall.Environ(), Files: []uintptr{uintptr(pipe[0]), 1, 2}}
	pid, err := syscall.ForkExec(argv[0], argv, attr)
	if errors.Is(err, syscall.ENOEXEC) {
		pid, err = syscall.ForkExec("/bin/sh", append([]string{"/bin/sh"}, argv...), attr)
	}
	if err != nil {
		return fail(1, "starting your own hook "+argv[0]+": "+err.Error())
	}
	_ = syscall.Close(pipe[0])
	send := os.NewFile(uintptr(pipe[1]), "")
	_, _ = send.WriteString(input) // a hook need not read it
	_ = send.Close()
	var status syscall.WaitStatus
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(pid, &status, 0, nil)
	}
	if err != nil || !status.Exited() {
		return 1
	}
	return status.ExitStatus()
}
