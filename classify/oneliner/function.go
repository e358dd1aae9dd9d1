package oneliner

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// A function is one that the program defines. Its body is read at each call,
// and with unknown arguments if the reader sees no call.
type function struct {
	params []parameter
	body   cursor
	// dir is the working directory where it was defined.
	dir            string
	active, called bool
}

// A parameter receives one argument, or the rest of them.
type parameter struct {
	// target is a variable or a pattern.
	target value
	// fallback is the default, or nil.
	fallback *value
	// rest takes the remaining arguments, and keywords those that have names.
	rest, keywords bool
}

func parameterNamed(name string) []parameter { return []parameter{{target: value{from: name}}} }

// define reads a function's body once, and returns the function.
func (r *reader) define(params []parameter, body cursor) value {
	fn := &function{params: params, body: body, dir: r.Dir}
	r.assume(fn)
	return value{text: action.Unknown, fn: fn}
}

// declare defines a function that has a name. One at the top level is not read
// yet: its calls may show that a folder or a URL it is given is a harmless one.
func (r *reader) declare(name string, params []parameter, body cursor) value {
	var v value
	if name == "" || r.functions > 0 {
		v = r.define(params, body)
	} else {
		v = value{text: action.Unknown, fn: &function{params: params, body: body, dir: r.Dir}}
		r.declared = append(r.declared, v.fn)
	}
	r.set(name, v)
	return v
}

// readUncalled reads the declared functions that were not seen to be called.
// The last comes first, as it is the likeliest to call the others.
func (r *reader) readUncalled() {
	for _, fn := range slices.Backward(r.declared) {
		if !fn.called {
			r.assume(fn)
		}
	}
}

// assume reads fn's body as if something called it with unknown arguments.
func (r *reader) assume(fn *function) {
	dir := r.Dir
	r.Dir = fn.dir
	r.invoke(fn, nil)
	r.Dir = dir
}

// invoke reads fn's body with the given arguments.
func (r *reader) invoke(fn *function, args []value) value {
	result := unknown
	fn.active, fn.called = true, true
	r.scoped(func() {
		if r.Language.topics {
			r.set("$_", listOf(args)) // Perl's @_
		}
		for i, param := range fn.params {
			r.assign(param.target, param.receive(r.with(args...), i))
		}
		result = r.block(fn.body)
	})
	fn.active = false
	return result.detached()
}

// receive returns the value that p, the parameter at position i, gets in a call.
func (p parameter) receive(c call, i int) value {
	if p.rest || p.keywords {
		if p.rest {
			c = c.from(i)
		}
		return listOf(slices.DeleteFunc(slices.Clone(c.args), func(v value) bool { return (v.key == "") == p.keywords }))
	}
	v, ok := c.given(i, p.target.from)
	if !ok && p.fallback != nil {
		return *p.fallback
	}
	return v
}

// replay calls fn, unless it is recursive or too much was read again already.
func (r *reader) replay(fn *function, args ...value) value {
	if fn.active || !r.mayReplay(fn.body, len(fn.params)+len(args)) {
		return derived(args...)
	}
	return r.invoke(fn, args)
}

// mayReplay pays for reading body again.
func (r *reader) mayReplay(body cursor, extra int) bool {
	if body.more() {
		first, last := body.tokens[0], body.tokens[len(body.tokens)-1]
		extra += len(body.tokens) + max(0, int(last.end)-int(first.start))/16
	}
	return r.replaying.spend(extra + 1)
}

// parameters reads a function's parameter list.
func (r *reader) parameters(c cursor) []parameter {
	var params []parameter
	for c.more() && len(params) < maxTargets {
		one := c.until(",")
		c.take()
		param := parameter{rest: one.is("*") || one.is("..."), keywords: one.is("**")}
		declared := one.until("=")
		found := r.targets(declared.until(":"))
		if len(found) == 0 {
			continue
		}
		param.target = found[len(found)-1] // after its type, if it has one
		if one.accept("=") {
			param.fallback = new(r.expression(&one))
		}
		params = append(params, param)
	}
	return params
}

// functionForm reads "NAME(PARAMETERS) { BODY }", where all but the body is optional.
func functionForm(r *reader, c *cursor) value {
	c.accept("*")
	var name string
	if c.peek().kind == word {
		name = r.name(c, c.take().token)
	}
	var params []parameter
	if c.peek().kind == parens {
		params = r.parameters(c.take().inside)
	}
	for range maxTargets { // a return type, or PHP's use (...)
		if k := c.peek().kind; k != curlies && k != terminator {
			c.take()
		}
	}
	if c.peek().kind != curlies {
		return unknown
	}
	body := c.take().inside
	if rest := body; r.Language.commands { // PowerShell's param(...) starts the body
		rest.takeWhile(func() bool { return rest.is(";") || rest.peek().kind == brackets })
		if strings.EqualFold(rest.text(rest.take().token), "param") {
			params, body = r.parameters(rest.take().inside), rest
		}
	}
	return r.declare(name, params, body)
}

func (r *reader) atArrow(c *cursor) bool { return r.Language.arrows && c.is("=>") }

// arrow reads "=> BODY".
func (r *reader) arrow(c *cursor, params []parameter) value {
	c.take()
	if c.peek().kind == curlies {
		return r.define(params, c.take().inside)
	}
	return r.expressionFunction(c, params)
}

// expressionFunction reads a function whose body is one expression. Only reading
// it shows where it ends.
func (r *reader) expressionFunction(c *cursor, params []parameter) value {
	from := c.tokens
	r.scoped(func() {
		for _, param := range params {
			r.assign(param.target, unknown)
		}
		r.expression(c)
	})
	body := cursor{c.src, from[:len(from)-len(c.tokens)]}
	return value{text: action.Unknown, fn: &function{params: params, body: body}}
}
