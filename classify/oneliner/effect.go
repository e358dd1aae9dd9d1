package oneliner

import (
	"maps"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// An effect is what a library call does. It returns the call's result.
type effect func(call) value

// A call is one use of a library function. A method's object is its first argument.
type call struct {
	*reader
	args []value
}

// given returns the argument that has one of the names, or else the one at
// position i among those that have none.
func (c call) given(i int, names ...string) (value, bool) {
	if v, ok := (value{items: c.args}).field(names...); ok {
		return v, true
	}
	for _, v := range c.args {
		if v.key == "" {
			if i == 0 {
				return v, true
			}
			i--
		}
	}
	return unknown, false
}

// arg is like given, and is unknown for an argument that is missing.
func (c call) arg(i int, names ...string) value {
	v, _ := c.given(i, names...)
	return v
}

// option returns a named argument, or a field of an argument that is a map.
func (c call) option(names ...string) (value, bool) {
	for _, v := range c.args {
		if slices.Contains(names, v.key) {
			return v, true
		}
		if field, ok := v.field(names...); ok && v.key == "" {
			return field, true
		}
	}
	return unknown, false
}

func (c call) flag(names ...string) bool {
	v, _ := c.option(names...)
	return v.isSet()
}

// from returns the call without its first n arguments.
func (c call) from(n int) call { return call{c.reader, c.args[min(n, len(c.args)):]} }

// after is an effect that ignores the first n arguments.
func after(n int, e effect) effect { return func(c call) value { return e(c.from(n)) } }

// gives is an effect with a fixed result.
func gives(v value) effect { return func(call) value { return v } }

// same returns its first argument.
func same(c call) value { return c.arg(0) }

// plain returns the text of its first argument.
func plain(c call) value { return text(c.arg(0).text) }

// makes is an effect that gives e's result a type.
func makes(ref string, e effect) effect {
	return func(c call) value { return objectOf(ref, e(c).text) }
}

// imports returns the module that its first argument names.
func imports(c call) value { return c.module(c.arg(0).text) }

func (r *reader) module(name string) value {
	if action.IsDownloaded(name) || strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://") {
		return r.evaluate(r.fetch(name).text)
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "node:"), "npm:")
	return r.resolve(name)
}

// evaluates reads its first argument as code.
func evaluates(c call) value {
	source := c.arg(0).text
	if source == action.Unknown || !c.afford(8*len(source)) || !c.enter() {
		return unknown
	}
	defer c.leave()
	return c.evaluate(source)
}

// includes runs the file or the URL that its first argument names.
func includes(c call) value {
	name := c.arg(0).text
	if isURL(name) {
		return c.evaluate(c.fetch(name).text)
	}
	return evaluates(call{c.reader, []value{c.read(name)}})
}

func getsEnv(c call) value {
	v := c.getenv(c.arg(0, "key").text)
	if fallback, ok := c.given(1, "default"); ok && v == action.Unknown {
		return fallback
	}
	return text(v)
}

func setsEnv(c call) value {
	c.setenv(c.arg(0).text, c.arg(1).text)
	return unknown
}

func stdin(c call) value { return text(c.Stdin) }

// arguments is the list of the program's arguments, after the given words.
func arguments(first ...string) effect {
	return func(c call) value {
		all := append(slices.Clone(first), c.Args[:min(len(c.Args), maxItems)]...)
		if !c.building.spend(len(all)) {
			return unknown
		}
		return texts(all)
	}
}

// run hands a command to the host, unless its program is unknown, and returns
// its output.
func (r *reader) run(cmd Command) string {
	size, program := len(cmd.Script)+len(cmd.Stdin)+len(cmd.Dir), cmd.Script
	for _, arg := range cmd.Argv {
		size += len(arg) + 1
		program = cmd.Argv[0]
	}
	if program == "" || program == action.Unknown || !r.afford(size+len(r.env)+len(cmd.Env)) {
		return action.Unknown
	}
	if action.IsDownloaded(program) && action.Prefix(program) == "" {
		r.host.Do(action.Action{Kind: action.RunDownload, Detail: "runs a download as a command"})
		return action.Unknown
	}
	env := maps.Clone(r.env)
	if env == nil {
		env = cmd.Env
	}
	maps.Copy(env, cmd.Env)
	cmd.Env = env
	return r.host.Run(cmd)
}

// start runs cmd with the folder, environment and input that the call's options give.
func (c call) start(cmd Command) value {
	cmd.Dir = c.Dir
	if dir, ok := c.option("cwd", "chdir"); ok && dir.ref != "None" {
		cmd.Dir = c.absolute(dir.text)
	}
	if env, ok := c.option("env"); ok {
		cmd.Env = variablesOf(env)
	}
	if input, ok := c.option("input", "stdin_data", "stdin"); ok {
		cmd.Stdin = input.text
	}
	return objectOf(processType, c.run(cmd))
}

// processType is the type of a finished command. Its text is the output.
const processType = "<process>"

func variablesOf(m value) map[string]string {
	env := map[string]string{}
	for _, v := range m.items[:min(len(m.items), maxVariables)] {
		if v.key != "" && action.Known(v.key) {
			env[v.key] = v.text
		}
	}
	return env
}

// runsScript gives its first argument to the shell.
func runsScript(c call) value { return c.start(Command{Script: c.arg(0, "command", "cmd").text}) }

// runsWords starts the program and arguments that it is given, in lists or not.
func runsWords(c call) value {
	argv := words(c.args...)
	if c.flag("shell") {
		return c.start(Command{Script: c.joinWith(" ", argv).text})
	}
	return c.start(Command{Argv: argv})
}

// runsEither is system() in Ruby and Perl: one string goes to the shell, and
// several are a program and its arguments. A map before them holds variables.
func runsEither(c call) value {
	argv := words(c.args...)
	if len(c.args) > 0 && c.args[0].shape == list && len(words(c.args[0])) == 0 {
		env := c.args[0]
		env.key = "env"
		c.args = append(slices.Clip(c.args[1:]), env)
	}
	if len(argv) == 1 {
		return c.start(Command{Script: argv[0]})
	}
	return c.start(Command{Argv: argv})
}

// runsAs is execv: a program, then its arguments with a name for it first.
func runsAs(c call) value {
	argv := words(c.args...)
	if len(argv) > 1 {
		argv = slices.Delete(argv, 1, 2)
	}
	return c.start(Command{Argv: argv})
}

func isURL(s string) bool {
	scheme, _, ok := strings.Cut(s[:min(len(s), 16)], "://")
	return ok && slices.Contains([]string{"http", "https", "ftp", "ftps", "ws", "wss", "tcp", "ssl", "udp"}, strings.ToLower(scheme))
}

// fetch requests a URL and returns the reply.
func (r *reader) fetch(url string) value {
	if path, ok := strings.CutPrefix(url, "file://"); ok {
		return r.read(path)
	}
	if !isURL(url) || !r.afford(len(url)) {
		return text(action.Downloaded)
	}
	return text(r.host.Fetch(url))
}

// connect reaches a host, which may have its port in it.
func (r *reader) connect(scheme string, host, port value) value {
	if action.Prefix(host.text) == "" || host.text[0] == '/' {
		return text(action.Downloaded)
	}
	if strings.Count(host.text, ":") > 1 && host.text[0] != '[' {
		host.text = "[" + host.text + "]"
	}
	if port.text != "" && isDigit(port.text[0]) && action.Known(port.text) {
		host.text += ":" + port.text
	}
	return r.fetch(scheme + "://" + host.text)
}

// fetches requests the URL in its first argument, or the host in its options.
func fetches(c call) value {
	if url, ok := c.option("url", "uri", "Uri"); ok {
		return c.fetch(url.text)
	}
	if host, ok := c.option("hostname", "host"); ok && !isURL(c.arg(0).text) {
		port, _ := c.option("port")
		return c.connect("https", host, port)
	}
	return c.fetch(c.arg(0).text)
}

// downloads saves the URL in its first argument to the file in its second.
func downloads(c call) value {
	reply, file := fetches(c), c.arg(1, "filename", "out")
	c.write(file.text, reply.text)
	return listOf([]value{text(file.text)})
}

// connects is an effect that reaches a host and a port, given apart, as a pair
// or as options.
func connects(scheme string) effect {
	return func(c call) value {
		host, port := c.arg(0, "address"), c.arg(1)
		if pair := words(host); host.shape == list && len(pair) > 1 {
			host, port = text(pair[0]), text(pair[1])
		}
		if v, ok := c.option("host", "hostname", "PeerAddr", "PeerHost"); ok {
			host = v
		}
		if v, ok := c.option("port", "PeerPort"); ok {
			port = v
		}
		if isURL(host.text) {
			return c.fetch(host.text)
		}
		return c.connect(scheme, host, port)
	}
}
