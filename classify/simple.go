package classify

import (
	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/tool"
)

// simple evaluates a simple command whose words have been expanded.
func (e *evaluator) simple(call *syntax.CallExpr, words list) outcome {
	if len(words.items) == 0 {
		for _, node := range call.Assigns {
			e.assign(e.expandAssignment(node))
		}
		return e.result(e.substs)
	}
	var saved []binding
	for _, node := range call.Assigns {
		a := e.expandAssignment(node)
		saved = append(saved, binding{a.name, e.s.vars.get(a.name)})
		e.declareOne(a, exported, 0)
	}
	o := e.aliased(call.Args[0], words)
	if saved == nil {
		return o
	}
	return e.then(o, func() { e.restore(saved) })
}

// dispatch evaluates a function, a builtin or a program.
func (e *evaluator) dispatch(words list) outcome {
	if len(words.items) == 0 {
		return e.result(yes)
	}
	if f := e.s.functions.get(words.items[0]); f != nil {
		return e.invoke(f, words)
	}
	return e.builtinOrProgram(words)
}

func (e *evaluator) builtinOrProgram(words list) outcome {
	if len(words.items) == 0 {
		return e.result(yes)
	}
	e.enter()
	defer e.leave()
	if run := builtins[words.items[0]]; run != nil {
		return run(e, list{words.items[1:], words.loose})
	}
	if isEmpty(words.items[0]) == maybe && words.loose && len(words.items) > 1 {
		// The unknown word may be none at all, or a prefix such as "sudo".
		s := e.s
		e.branch(true, func() outcome { return e.dispatch(list{words.items[1:], true}) })
		e.s = s
	}
	return e.start(words.items, e.s)
}

// start evaluates a program, with env as its environment.
func (e *evaluator) start(argv []string, env tool.Env) outcome {
	out := e.fds.output(1)
	c := tool.Call{
		Argv: argv, Dir: e.s.dir, Env: env, Stdin: e.fds.input(0).text,
		Remote: e.remote, Unheard: out == nil, Doomed: out != nil && out.doomed, Host: e,
	}
	e.print(e.Exec(c))
	if isEmpty(argv[0]) == maybe {
		e.setOption(unseenCode, true) // it may be a builtin such as eval
	}
	return e.result(maybe)
}
