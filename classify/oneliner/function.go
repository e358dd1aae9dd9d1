package oneliner

import "slices"

// A form reads the construct that follows a reserved word.
type form func(*reader, *cursor) value

// A function is one that the program defines. Its body is read where it is
// defined, with unknown arguments, and again at each call.
type function struct {
	// params are patterns to assign to. Their text is their default.
	params []value
	body   cursor
	active bool
}

// define reads a function's body once, and returns the function.
func (r *reader) define(params []value, body cursor) value {
	fn := &function{params: params, body: body}
	dir := r.Dir
	r.invoke(fn, nil)
	r.Dir = dir
	return value{text: unknown.text, fn: fn}
}

// invoke reads fn's body with the given arguments.
func (r *reader) invoke(fn *function, args []value) value {
	result := unknown
	fn.active = true
	r.scoped(func() {
		if r.Language.sigils != "" {
			r.set("$_", listOf(args)) // Perl's @_
		}
		for i, param := range fn.params {
			v, ok := call{r, args}.given(i, param.from)
			switch {
			case param.shape == spread && i < len(args):
				v = listOf(args[i:])
			case !ok && param.text != "":
				v = text(param.text)
			}
			r.assign(param, v)
		}
		result = r.block(fn.body)
	})
	fn.active = false
	return result.detached()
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
func (r *reader) parameters(c cursor) []value {
	var params []value
	for c.more() && len(params) < maxTargets {
		one := c.until(",")
		c.take()
		rest := one.is("*") || one.is("...")
		declared := one.until("=")
		found := r.targets(declared.until(":"))
		if len(found) == 0 {
			continue
		}
		param := found[len(found)-1] // after its type, if it has one
		param.text = ""
		if rest {
			param.shape = spread
		}
		if one.accept("=") {
			param.text = r.expression(&one).text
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
	var params []value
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
	fn := r.define(params, c.take().inside)
	r.set(name, fn)
	return fn
}

func (r *reader) atArrow(c *cursor) bool { return r.Language.sigils == "" && c.is("=>") }

// arrow reads "=> BODY".
func (r *reader) arrow(c *cursor, params []value) value {
	c.take()
	if c.peek().kind == curlies {
		return r.define(params, c.take().inside)
	}
	return r.expressionFunction(c, params)
}

// expressionFunction reads a function whose body is one expression. Only reading
// it shows where it ends.
func (r *reader) expressionFunction(c *cursor, params []value) value {
	from := c.tokens
	r.scoped(func() {
		for _, param := range params {
			r.assign(param, unknown)
		}
		r.expression(c)
	})
	body := cursor{c.src, from[:len(from)-len(c.tokens)]}
	return value{text: unknown.text, fn: &function{params: params, body: body}}
}

// apply reads the arguments of a call, and makes it. self is nil unless the
// callee is a method.
func (r *reader) apply(c *cursor, callee value, self *value) value {
	var args []value
	if c.peek().kind == parens {
		args = r.items(c.take().inside)
	} else if r.Language.bareCalls {
		args = r.bareArguments(c)
	}
	if r.Language.blocks == ended && c.atBlock() {
		args = append(args, r.rubyBlock(c.take().inside))
	}
	if self != nil {
		self.key = ""
		args = slices.Insert(args, 0, *self)
	}
	return r.call(callee, args)
}

// bareArguments reads the arguments of a call without parentheses.
func (r *reader) bareArguments(c *cursor) []value {
	if !r.atArgument(c) {
		return nil
	}
	all := c.takeWhile(func() bool {
		symbol := c.symbol()
		return symbol != ";" && symbol != "do" && !(c.peek().kind == word && r.Language.connectives[symbol])
	})
	return r.items(all)
}

func (r *reader) atArgument(c *cursor) bool {
	switch t := c.peek(); t.kind {
	case word:
		return !r.Language.connectives[c.text(t)]
	case variable, number, opaque, stringGroup, commandGroup, wordsGroup:
		return true
	case brackets:
		return t.spaced
	case operator:
		return t.spaced && c.is("*") && len(c.tokens) > 1 && !c.tokens[1].spaced
	}
	return false
}

// call makes a call. A function among the arguments is taken to be called back
// with the result.
func (r *reader) call(callee value, args []value) value {
	if callee.fn != nil {
		return r.replay(callee.fn, args...)
	}
	result := derived(callee, derived(args...))
	if effect := r.Language.calls[callee.ref]; effect != nil && callee.shape == named {
		if !r.afford(weight(args)) {
			return unknown
		}
		result = effect(call{r, args})
	}
	for _, arg := range args {
		if arg.fn != nil && (result.downloaded() || result.shape == object) {
			r.replay(arg.fn, result, result)
		}
	}
	return result.detached()
}

// weight estimates the work of going through a call's arguments, in bytes.
func weight(args []value) int {
	n := 0
	for i := range args {
		n += 1 + len(args[i].items)
	}
	return n / 8
}

// loop reads body once for each item of a known list, and otherwise once.
func (r *reader) loop(targets []value, over value, body cursor) []value {
	target := listOf(targets)
	if len(targets) == 1 {
		target = targets[0]
	}
	var results []value
	for _, item := range over.iterated() {
		if len(results) > 0 && !r.mayReplay(body, len(targets)) {
			return append(results, unknown)
		}
		r.assign(target, item)
		results = append(results, r.block(body).detached())
	}
	return results
}

// iterated returns the values that a loop over v sees: at least one.
func (v value) iterated() []value {
	if v.shape == list && len(v.items) > 0 && v.items[0].key == "" {
		return v.items
	}
	return []value{derived(v)}
}

// each is the effect of list.each(function) and list.map(function).
func each(c call) value {
	var results []value
	callback := c.args[len(c.args)-1]
	if !c.callable(callback) || !c.enter() {
		return derived(c.args...)
	}
	defer c.leave()
	for _, item := range c.arg(0).iterated() {
		if !c.replaying.spend(1) {
			break
		}
		results = append(results, c.call(callback, []value{item.detached()}))
	}
	return listOf(results)
}

// forForm reads the loops of the languages with braces: "(x of list)",
// "(list as x)" and "x (list)", then the body.
func forForm(r *reader, c *cursor) value {
	for c.accept("await") || c.accept("my") {
	}
	targets := []value{{from: "$_"}}
	if c.peek().kind == variable {
		targets[0].from = r.name(c, c.take().token)
	}
	if c.peek().kind != parens {
		return unknown
	}
	head := c.take().inside
	first := head.takeWhile(func() bool { return !head.is("of") && !head.is("in") && !head.is("as") })
	over := first
	if head.accept("as") {
		targets = r.targets(head)
	} else if head.take().kind != none {
		targets, over = r.targets(first), head
	}
	items := r.sequence(over)
	if c.peek().kind == curlies {
		r.loop(targets, items, c.take().inside)
	} else {
		r.loop(targets, items, c.until(";"))
	}
	return unknown
}

// sequence reads what a loop goes over: one list, or several values.
func (r *reader) sequence(c cursor) value {
	if r.Language.commands {
		return r.block(c)
	}
	items := r.items(c)
	if len(items) == 1 && (items[0].shape == list || !r.Language.bareCalls) {
		return items[0]
	}
	return listOf(items)
}

// skipped is the form of a word that leaves the expression after it as it is.
func skipped(r *reader, c *cursor) value { return r.binary(c, multiplicative+1) }

// returned is the form of a word that a whole expression follows.
func returned(r *reader, c *cursor) value { return r.expression(c) }

// condition is the form of "if (...)", which is no call, and which nothing after
// it continues.
func condition(r *reader, c *cursor) value {
	if c.peek().kind != parens {
		return unknown
	}
	r.block(c.take().inside)
	if k := c.peek().kind; k == parens || k == brackets {
		return r.expression(c)
	}
	return unknown
}
