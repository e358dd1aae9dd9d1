package classify

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// Exec evaluates a program, and returns its output.
func (e *evaluator) Exec(c tool.Call) string {
	if len(c.Argv) == 0 || c.Argv[0] == "" {
		return ""
	}
	e.enter()
	e.step(len(c.Argv) / 16)
	e.charge(len(c.Stdin) / 16)
	argv, program, remote, fromCode := e.argv, e.program, e.remote, e.fromCode
	c.Host, c.Remote, e.fromCode = e, c.Remote || remote, c.FromCode || fromCode
	e.argv, e.program, e.remote = c.Argv, len(e.actions)+1, c.Remote
	e.Do(action.Action{Kind: action.Exec})
	out := e.run(c)
	if hasHole(out) && action.IsDownloaded(c.Stdin) && !action.IsDownloaded(out) {
		out = strings.ReplaceAll(out, action.Unknown, action.Downloaded)
	}
	e.argv, e.program, e.remote, e.fromCode = argv, program, remote, fromCode
	e.leave()
	return out
}

func (e *evaluator) run(c tool.Call) string {
	word, name := c.Argv[0], c.Name()
	if strings.HasPrefix(word, action.Downloaded) {
		e.report(action.RunDownload, "runs downloaded text as a command")
		return action.Unknown
	}
	if file := e.programFile(c); file != "" {
		if out, ok := e.runFile(c, file); ok {
			return out
		}
	}
	if dialect, ok := shellNamed(name); ok {
		return e.runShell(c, dialect)
	}
	out := tool.Run(c)
	e.programs++
	return out
}

// programFile returns the file that a call starts, if that may be something
// other than its name says. PATH is only searched where the command has a say.
func (e *evaluator) programFile(c tool.Call) string {
	word := c.Argv[0]
	if strings.Contains(word, "/") {
		file := c.Path(word)
		if word[0] == '/' && isKnown(c.Name()) && e.files.get(file) == nil {
			return ""
		}
		return file
	}
	if c.Env == nil || hasHole(word) || e.files.changed.empty() && !c.Env.Changed("PATH") {
		return ""
	}
	original, search := e.inherited("PATH"), c.Getenv("PATH")
	searched := search != original && !tool.Knows(word)
	for dir := range strings.SplitSeq(search, ":") {
		if !searched && e.files.changed.empty() {
			break
		}
		e.charge(len(dir) + fieldCost)
		file := c.Path(path.Join(dir, word))
		if e.files.get(file) != nil || e.files.follow(file, true) != file {
			return file
		}
		if searched && !strings.Contains(original, dir) {
			if mode, ok := e.Stat(file); ok && mode.IsRegular() {
				return file
			}
		}
	}
	return ""
}

// headSize is how much of a file the kernel reads to find its interpreter.
const headSize = 256

// runFile evaluates a program by what its file holds, if that tells anything.
func (e *evaluator) runFile(c tool.Call, file string) (string, bool) {
	head, written := e.Written(file)
	if f := e.files.get(file); !written || f != nil && f.kind == extended {
		onDisk, _ := e.readDisk(file, headSize)
		head = onDisk + head
	}
	if strings.HasPrefix(head, action.Downloaded) {
		e.report(action.RunDownload, "runs a downloaded file")
		return action.Unknown, true
	}
	if target := e.linkedTool(c, file); target != "" {
		return c.Start(append([]string{target}, c.Argv[1:]...)), true
	}
	line, _, _ := strings.Cut(head, "\n")
	if head == "" || hasHole(line) {
		return "", false
	}
	interpreter := []string{"sh"}
	if rest, ok := strings.CutPrefix(line, "#!"); ok && strings.TrimSpace(rest) != "" {
		interpreter = strings.Fields(rest)
	}
	knownTool := tool.Knows(c.Name())
	if knownTool && !written && !slices.ContainsFunc(interpreter, isShell) {
		return "", false
	}
	name := c.Argv[0]
	if !strings.Contains(name, "/") {
		name = file
	}
	out := c.Start(append(append(interpreter, name), c.Argv[1:]...))
	// A wrapper such as ./gradlew is also the tool that it is named after.
	return out, !knownTool
}

// isKnown reports whether a program's name tells what it does.
func isKnown(name string) bool { return tool.Knows(name) || isShell(name) }

// linkedTool returns the known program that file is a link to, or "".
func (e *evaluator) linkedTool(c tool.Call, file string) string {
	target := e.files.follow(file, true)
	if _, ok := e.onDisk(target); ok && target == file && !tool.Knows(c.Name()) && isLink(file) {
		target, _ = filepath.EvalSymlinks(file)
	}
	if name := path.Base(target); name != c.Name() && isKnown(name) {
		return target
	}
	return ""
}
