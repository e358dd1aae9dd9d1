package shim

import (
	"iter"
	"strconv"
	"strings"
	"syscall"

	"agentrelay/internal/state"
)

// Tools are the programs that get a shim, where the machine has them.
var Tools = []string{"git", "curl", "wget", "sh", "bash", "dash", "zsh"}

// systemPath is searched when PATH leads to nothing but shims.
const systemPath = "/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin"

// Real returns the first program called name on search, a PATH, that is not a
// shim of any AgentRelay install.
func Real(name, search string) (string, bool) {
	for program := range programs(name, search) {
		return program, true
	}
	return "", false
}

func programs(name, search string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := range strings.SplitSeq(search, ":") {
			if dir == "" {
				dir = "."
			}
			if program := dir + "/" + name; runnable(program) && !IsShim(program) && !yield(program) {
				return
			}
		}
	}
}

func runnable(path string) bool {
	const execute = 1
	var info syscall.Stat_t
	return syscall.Stat(path, &info) == nil && info.Mode&syscall.S_IFMT == syscall.S_IFREG && syscall.Access(path, execute) == nil
}

// IsShim reports whether path is the shim binary of any install, or leads to it.
func IsShim(path string) bool {
	const maxLinks = 40
	var buf [4096]byte
	for range maxLinks {
		n, err := syscall.Readlink(path, buf[:])
		if err != nil {
			break
		}
		if buf[0] == '/' {
			path = string(buf[:n])
		} else {
			path = parent(path) + "/" + string(buf[:n])
		}
	}
	return base(path) == state.ShimName
}

// hopVar, followed by the tool's name, records a call's way through wrappers, as "PID CALL SKIP DEPTH".
const hopVar = "AGENTRELAY_HOP_"

// next returns the program that this call should become, and its environment.
//
// A wrapper such as a pyenv shim looks the tool up on PATH again, and finds us.
// So a call that goes to a wrapper is marked, and when it comes back, as the same
// process or with the same arguments, it goes to the next program on PATH.
func next(name string, argv, env []string) (string, []string, bool) {
	// Past this many wrappers within wrappers, one is looping in a way that the mark misses.
	const maxDepth = 32
	pid := strconv.Itoa(syscall.Getpid())
	skip, depth := 0, 0
	if hop := strings.Fields(Getenv(env, hopVar+name)); len(hop) == 4 {
		depth, _ = strconv.Atoi(hop[3])
		if hop[0] == pid || hop[1] == fingerprint(argv[1:]) || depth > maxDepth {
			skip, _ = strconv.Atoi(hop[2])
		}
	}
	passed := 0
	for program := range programs(name, strings.TrimPrefix(Getenv(env, "PATH")+":"+systemPath, ":")) {
		if !isWrapper(program) {
			return program, env, true
		}
		if passed++; passed > skip {
			mark := pid + " " + fingerprint(argv[1:]) + " " + strconv.Itoa(passed) + " " + strconv.Itoa(depth+1)
			return program, setEnv(env, hopVar+name, mark), true
		}
	}
	return "", nil, false
}

// isWrapper reports whether program may just pass the call on: it is a script,
// or lives in a version manager's shims folder.
func isWrapper(program string) bool {
	var start [2]byte
	return base(parent(program)) == "shims" || string(readStart(program, start[:])) == "#!"
}

// readStart returns as much of a file as fits in buf, or nothing if it can't be
// read. Unlike package os, it starts no poller.
func readStart(path string, buf []byte) []byte {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	n, _ := syscall.Read(fd, buf)
	return buf[:max(n, 0)]
}

// fingerprint is the FNV-1a hash of args.
func fingerprint(args []string) string {
	sum := uint64(14695981039346656037)
	for _, c := range []byte(strings.Join(args, "\x00")) {
		sum = (sum ^ uint64(c)) * 1099511628211
	}
	return strconv.FormatUint(sum, 36)
}
