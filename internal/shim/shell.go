package shim

import (
	"os"
	"slices"
	"strings"

	"agentrelay/internal/state"
	"agentrelay/internal/words"
)

func isShell(name string) bool { return strings.HasSuffix(name, "sh") }

// TrialArgs returns the arguments with which a shimmed tool does nothing.
func TrialArgs(tool string) []string {
	if isShell(tool) {
		return []string{"-c", "true"}
	}
	return []string{"--help"}
}

// plainCommand returns the words of "sh -c TEXT" when TEXT is just a program and
// its arguments. Otherwise it returns nil, and the daemon's parser reads TEXT.
func plainCommand(argv []string) []string {
	const shellsOwn = " . alias builtin case command coproc declare do done elif else emulate esac eval exec export fi for foreach function if" +
		" let local nocorrect noglob readonly repeat select source then time trap typeset until while "
	if len(argv) != 3 || argv[1] != "-c" {
		return nil
	}
	list, ok := words.Split(argv[2])
	if !ok || len(list) == 0 || list[0] == "" || list[0][0] == '-' || strings.Contains(argv[2], " =") ||
		strings.Contains(list[0], "=") || strings.Contains(shellsOwn, " "+list[0]+" ") {
		return nil
	}
	return list
}

// ownersBashEnv holds the BASH_ENV that ours replaced.
const ownersBashEnv = "AGENTRELAY_BASH_ENV"

// BashEnv returns the script at [state.Dir.BashEnv]. bash reads it after the login
// profiles, which may have reset PATH.
func BashEnv(dir state.Dir) string {
	return `if [ -n "${` + ownersBashEnv + `-}" ] && [ -r "$` + ownersBashEnv + `" ]; then . "$` + ownersBashEnv + `"; fi` + "\n" +
		"if shopt -q login_shell; then " + shimsFirst(dir) + "; fi\n"
}

// shimsFirst is one line of POSIX shell that puts the shims at the head of PATH.
func shimsFirst(dir state.Dir) string {
	shims := words.Quote(dir.Shims())
	return "case $PATH in " + shims + ":*) ;; *) PATH=" + shims + ":$PATH ;; esac"
}

// Exports returns the NAME=VALUE entries that put a process with the environment
// env under the shims.
func Exports(dir state.Dir, env []string) []string {
	search := Getenv(env, "PATH")
	if search == "" {
		search = systemPath
	}
	others := slices.DeleteFunc(strings.Split(search, ":"), func(entry string) bool { return entry == dir.Shims() })
	exports := append([]string{"PATH=" + strings.Join(append([]string{dir.Shims()}, others...), ":")}, bashEnvExports(dir, env)...)
	// Agents start $SHELL by its path. The shim may take its place if it leads to the same shell.
	shell := Getenv(env, "SHELL")
	if found, _ := Real(base(shell), search); isShell(shell) && runnable(dir.Shims()+"/"+base(shell)) && (IsShim(shell) || SameFile(shell, found)) {
		exports = append(exports, "SHELL="+dir.Shims()+"/"+base(shell))
	}
	return exports
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func bashEnvExports(dir state.Dir, env []string) []string {
	exports := []string{"BASH_ENV=" + dir.BashEnv()}
	// Chaining to another install's script would make the two call each other.
	if owners := Getenv(env, "BASH_ENV"); owners != "" && !strings.HasSuffix(owners, state.Dir("").BashEnv()) {
		exports = append(exports, ownersBashEnv+"="+owners)
	}
	return exports
}

// keepShims arranges for a login shell to get the shims back after its profiles.
// It leaves any other call as it is.
func keepShims(dir state.Dir, name string, argv, env []string) (newArgv, newEnv []string) {
	login, text := readShellOptions(argv)
	switch {
	case !login:
	case name == "bash":
		for _, entry := range bashEnvExports(dir, env) {
			key, value, _ := strings.Cut(entry, "=")
			env = setEnv(env, key, value)
		}
		// An interactive bash reads no BASH_ENV.
		if text == 0 {
			env = setEnv(env, "PROMPT_COMMAND", shimsFirst(dir)+"\n"+Getenv(env, "PROMPT_COMMAND"))
		}
	case text > 0:
		argv = slices.Clone(argv)
		argv[text] = shimsFirst(dir) + "; " + argv[text]
	}
	return argv, env
}

// readShellOptions reports whether argv starts a login shell, and the index of
// its -c text, or 0.
func readShellOptions(argv []string) (login bool, text int) {
	login = strings.HasPrefix(argv[0], "-")
	command := false
	i := 1
	for ; i < len(argv) && len(argv[i]) > 1 && (argv[i][0] == '-' || argv[i][0] == '+'); i++ {
		option := argv[i]
		if option == "--" {
			i++
			break
		}
		if option[1] == '-' {
			login = login || option == "--login"
			if option == "--rcfile" || option == "--init-file" {
				i++
			}
			continue
		}
		login = login || strings.Contains(option, "l")
		command = command || strings.Contains(option, "c")
		i += strings.Count(option, "o") + strings.Count(option, "O")
	}
	if command && i < len(argv) {
		text = i
	}
	return login, text
}
