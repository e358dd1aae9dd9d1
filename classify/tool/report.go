package tool

import (
	"cmp"
	"strings"

	"agentrelay/classify/action"
)

// Name returns the base name of the program.
func (c Call) Name() string { return baseName(c.Argv[0]) }

// baseName returns the last element of a path, without cleaning it.
func baseName(path string) string {
	path = strings.TrimRight(path, "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}

// Getenv returns a variable's value, or "".
func (c Call) Getenv(name string) string {
	if c.Env == nil {
		return ""
	}
	value, _ := c.Env.Lookup(name)
	return value
}

// Path resolves a name against the working directory, without cleaning it.
func (c Call) Path(name string) string {
	switch {
	case name == "" || name == ".":
		return c.Dir
	case name[0] == '/' || name[0] == 0:
		return name
	}
	return strings.TrimSuffix(c.Dir, "/") + "/" + name
}

// Do records an action of this call. What a remote call does to its own files
// and machine is left out.
func (c Call) Do(a action.Action) {
	if c.Remote {
		switch a.Kind {
		case action.Read, action.Write, action.Delete, action.Privilege, action.Tamper, action.Signal:
			return
		case action.Connect:
			if !strings.ContainsAny(a.Host, ".:") {
				return // a neighbour on a private network, such as a Compose service
			}
		}
	}
	a.Argv = c.Argv
	c.Host.Do(a)
}

// Report records an action that has only a kind and a description.
func (c Call) Report(kind action.Kind, detail string) {
	c.Do(action.Action{Kind: kind, Detail: detail})
}

// OnFile records a for the file that name stands for. An empty name is no file.
func (c Call) OnFile(name string, a action.Action) {
	if name != "" {
		a.Path = c.Path(name)
		if a.Kind == action.Write && IsDisk(a.Path) {
			a = action.Action{Kind: action.Destroy, Detail: "overwrites the device " + action.Show(a.Path)}
		}
		c.Do(a)
	}
}

// Read reports reading a file.
func (c Call) Read(name string) { c.OnFile(name, action.Action{Kind: action.Read}) }

// ReadTree reports reading a file, or all that is beneath a folder.
func (c Call) ReadTree(name string) {
	c.OnFile(name, action.Action{Kind: action.Read, Recursive: true})
}

// Write reports creating or replacing a file.
func (c Call) Write(name string) { c.OnFile(name, action.Action{Kind: action.Write}) }

// Keep reports a write that loses nothing, such as an append or a new folder.
func (c Call) Keep(name string) { c.OnFile(name, action.Action{Kind: action.Write, Keeps: true}) }

// Delete reports removing a file. A symlink is itself removed, unless the name
// ends in a slash.
func (c Call) Delete(name string) {
	c.OnFile(name, action.Action{Kind: action.Delete, NoFollow: namesLink(name)})
}

// DeleteTree is like Delete, and includes all that is beneath a folder.
func (c Call) DeleteTree(name string) {
	c.OnFile(name, action.Action{Kind: action.Delete, NoFollow: namesLink(name), Recursive: true})
}

// namesLink reports whether name, if it is a symlink, means the link itself.
func namesLink(name string) bool {
	return name != "." && !strings.HasSuffix(name, "/") && !strings.HasSuffix(name, "/.")
}

// IsDir reports whether name leads to a folder.
func (c Call) IsDir(name string) bool {
	path := c.Path(name)
	if c.Remote || !action.Known(path) {
		return false
	}
	mode, ok := c.Host.Stat(path)
	return ok && mode.IsDir()
}

// Content returns a file's text, or [action.Unknown]. "-" is standard input.
// It reports no action.
func (c Call) Content(name string) string {
	if name == "-" || name == "/dev/stdin" {
		return c.Stdin
	}
	if !c.Remote {
		if text, ok := c.Host.ReadFile(c.Path(name)); ok {
			return text
		}
	}
	return action.Unknown
}

// Filtered returns the output of a program that transforms its input or the
// named files in some unknown way: a download stays a download.
func (c Call) Filtered(names ...string) string {
	if action.IsDownloaded(c.Stdin) {
		return action.Downloaded
	}
	if strings.Contains(c.Stdin, ownProcess) {
		return ownProcess
	}
	for _, name := range names {
		if action.IsDownloaded(c.written(name)) {
			return action.Downloaded
		}
	}
	return action.Unknown
}

// Start evaluates a program that this one starts, with the same folder,
// environment and input, and returns its output.
func (c Call) Start(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	c.Argv = argv
	return c.Host.Exec(c)
}

// written returns what the commands so far have put in a file, or "".
func (c Call) written(name string) string {
	if c.Remote {
		return ""
	}
	text, _ := c.Host.Written(c.Path(name))
	return text
}

// wrote notes a file's new content.
func (c Call) wrote(name, text string) {
	if !c.Remote && name != "" {
		c.Host.Wrote(c.Path(name), text)
	}
}

func (c Call) madeDir(name string) {
	if !c.Remote && name != "" {
		c.Host.MadeDir(c.Path(name))
	}
}

// expandHome expands a leading "~/", for a path that the shell left alone.
func (c Call) expandHome(name string) string {
	if name != "~" && !strings.HasPrefix(name, "~/") {
		return name
	}
	if home := c.Getenv("HOME"); home != "" {
		return home + name[1:]
	}
	return action.Unknown + name[1:]
}

func (c Call) tempDir() string { return cmp.Or(c.Getenv("TMPDIR"), "/tmp") }

// assigned returns a variable's value if the command text set it, else "".
// What is inherited is the owner's own choice of server or mirror.
func (c Call) assigned(name string) string {
	if c.Env == nil || !c.Env.Changed(name) {
		return ""
	}
	return c.Getenv(name)
}

// exists reports whether name is known to lead to something.
func (c Call) exists(name string) bool {
	if c.Remote || !action.Known(name) {
		return false
	}
	_, ok := c.Host.Stat(c.Path(name))
	return ok
}
