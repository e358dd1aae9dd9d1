package oneliner

import (
	"maps"
	"slices"

	"agentrelay/classify/action"
)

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

// opensRepository is an effect that returns an object for the folder in its
// first argument, or else for the working directory.
func opensRepository(ref string) effect {
	return func(c call) value {
		if dir, ok := c.given(0, "path"); ok {
			return objectOf(ref, c.absolute(dir.text))
		}
		return objectOf(ref, c.Dir)
	}
}

// gitCalls returns rows for the methods of a type that are named after git's
// subcommands, and take their arguments.
func gitCalls(ref string, subcommands ...string) map[string]effect {
	rows := map[string]effect{}
	for _, subcommand := range subcommands {
		rows[ref+"."+subcommand] = func(c call) value {
			c.run(Command{Argv: append([]string{"git", subcommand}, words(c.from(1).args...)...), Dir: c.absolute(c.arg(0).text)})
			return c.arg(0)
		}
	}
	return rows
}
