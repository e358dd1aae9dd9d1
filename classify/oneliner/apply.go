package oneliner

import (
	"slices"

	"agentrelay/classify/action"
)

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
		return symbol != ";" && symbol != "do" && !r.Language.connectives[symbol]
	})
	return r.items(all)
}

func (r *reader) atArgument(c *cursor) bool {
	switch t := c.peek(); t.kind {
	case word:
		return !r.Language.connectives[c.text(t)]
	case variable, number, opaque, stringGroup, commandGroup, globGroup, wordsGroup:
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
		switch {
		case arg.fn != nil && (result.downloaded() || result.shape == object):
			r.replay(arg.fn, result, result)
		case result.downloaded() && r.callable(arg):
			r.call(arg, []value{text(action.Downloaded)})
		}
	}
	return result.detached()
}

// weight estimates the work of going through a call's arguments.
func weight(args []value) int {
	n := 0
	for i := range args {
		n += 1 + len(args[i].items)
	}
	return n / 8
}
