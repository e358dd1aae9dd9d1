package tool

import (
	"strings"

	"agentrelay/classify/action"
	"agentrelay/classify/oneliner"
)

// An interpreter is a call of a program that runs code in one language.
type interpreter struct {
	Call
	// language is nil if its code can't be read.
	language *oneliner.Language
}

// code reports what source would do, and returns its output. The program as a
// whole is opaque, since only part of what it does can be found.
func (in interpreter) code(name, source string, args []string) string {
	in.Report(action.Opaque, in.Name())
	switch {
	case source == "" || source == action.Unknown:
	case in.language != nil:
		program := oneliner.Program{Language: in.language, Source: source, Name: name, Args: args, Dir: in.Dir, Stdin: in.Stdin}
		host := &codeHost{Host: in.Host, call: in.Call}
		oneliner.Read(program, host)
		if host.fetched {
			return action.Downloaded
		}
	case action.IsDownloaded(source):
		in.Report(action.RunDownload, "runs a download with "+in.Name())
	}
	return in.Filtered()
}

// script is like code for operands that name a script and its arguments. With
// no operand, or "-", the script is standard input. A file is read only if an
// earlier command wrote it: one on disk is the project's own.
func (in interpreter) script(operands []string) string {
	name, args := "-", operands
	if len(operands) > 0 {
		name, args = operands[0], operands[1:]
	}
	source := action.Unknown
	if isStdin(name) {
		source, in.Stdin = in.Stdin, ""
	} else {
		in.Read(name)
		in.frameworkScript(operands)
		if text, ok := in.Host.Written(in.Path(name)); ok && !in.Remote {
			source = text
		}
	}
	return in.code(name, source, args)
}

func isStdin(name string) bool { return name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" }

// lines runs Perl or Ruby, whose -e options are the lines of the program, and
// whose other operands are files to filter or, with -i, to edit.
func (in interpreter) lines(a *Args, readsFiles ...string) string {
	if a.Has("c") {
		return action.Unknown // only checks the syntax
	}
	source, files := strings.Join(a.Values("e"), "\n"), a.Operands
	var output string
	if a.Has("e") {
		output = in.code("-e", source, files)
	} else {
		output, files = in.script(a.Operands), a.From(1)
	}
	filters := a.Has("n", "p", "a", "F")
	for _, word := range readsFiles {
		filters = filters || strings.Contains(source, word)
	}
	if !filters {
		return output
	}
	backup, edits := a.Lookup("i")
	for _, file := range files {
		if isStdin(file) || strings.HasPrefix(file, "-") && a.Has("s") {
			continue
		}
		in.Read(file)
		if edits {
			in.Write(file)
		}
		if backup != "" && !strings.Contains(backup, "*") {
			in.Write(file + backup)
		}
		if text, _ := in.Host.Written(in.Path(file)); action.IsDownloaded(text) {
			output = action.Downloaded
		}
	}
	return output
}

// A codeHost passes on what a program's code does, as the interpreter's doing.
type codeHost struct {
	Host    // for the files that the code writes
	call    Call
	fetched bool
}

func (h *codeHost) Do(a action.Action) { h.call.Do(a) }

func (h *codeHost) Run(cmd oneliner.Command) string {
	c := h.call
	c.Dir, c.Unheard, c.FromCode = cmd.Dir, false, true
	if cmd.Stdin != "" {
		c.Stdin = cmd.Stdin
	}
	env := editedEnv{c.Env, map[string]*string{}}
	for name, value := range cmd.Env {
		env.values[name] = &value
	}
	c.Env = env
	var output string
	if cmd.Argv != nil {
		output = c.Start(cmd.Argv)
	} else {
		output = c.Host.Shell(c, cmd.Script)
	}
	h.fetched = h.fetched || action.IsDownloaded(output)
	return output
}

func (h *codeHost) Fetch(url string) string {
	h.fetched = true
	host := ParseURL(url).Host
	malformed := strings.HasPrefix(host, ".") || strings.ContainsAny(host, "* ") // as in tests of error handling
	if !malformed && !strings.HasSuffix(host, action.Unknown) {
		h.call.ConnectURL(url)
	}
	return action.Downloaded
}

func (h *codeHost) Getenv(name string) (string, bool) {
	return editedEnv{base: h.call.Env}.Lookup(name)
}
