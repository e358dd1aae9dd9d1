package oneliner

import (
	"fmt"
	"strings"

	"agentrelay/classify/action"
)

// A reader evaluates a program as far as it can be known.
type reader struct {
	Program
	host Host
	vars map[string]value
	// env holds the environment variables that the program has set.
	env map[string]string
	// wildcards are the modules whose every name was imported.
	wildcards []string
	// shadowed holds the earlier values of the variables that the functions in
	// progress have set.
	shadowed []binding
	// functions counts those functions.
	functions int
	// declared holds the functions that are still to be read if nothing calls them.
	declared []*function
	depth    int
	stopped  bool

	// building pays for making text and lists, replaying for reading a body
	// again, and reporting for what is handed to the host.
	building, replaying, reporting budget
}

// A budget is an amount of work, in bytes.
type budget int

func (b *budget) spend(n int) bool {
	if int(*b) < n {
		return false
	}
	*b -= budget(n)
	return true
}

func newReader(p Program, host Host) *reader {
	size := len(p.Source) + len(p.Stdin)
	for _, arg := range p.Args {
		size += len(arg)
	}
	return &reader{
		Program: p, host: host, vars: map[string]value{},
		building:  budget(4*size + 1<<20),
		replaying: budget(size/4 + 1<<16),
		reporting: budget(8*size + 4<<20),
	}
}

// evaluate reads source in the program's language.
func (r *reader) evaluate(source string) value {
	tokens, ok := tokenize(r.Language, source)
	if !ok {
		r.stopTooDeep()
		return unknown
	}
	return r.block(cursor{source, tokens})
}

// stop gives up on the program.
func (r *reader) stop(why string) {
	if !r.stopped {
		r.host.Do(action.Action{Kind: action.Unreadable, Detail: "the " + r.Language.name + " program " + why})
	}
	r.stopped = true
}

func (r *reader) stopTooDeep() { r.stop(fmt.Sprintf("nests more than %d deep", MaxDepth)) }

// enter counts one level of nesting, and reports whether to go on. If so, the
// caller must leave.
func (r *reader) enter() bool {
	if r.depth > 2*MaxDepth {
		r.stopTooDeep()
	}
	if !r.stopped {
		r.depth++
	}
	return !r.stopped
}

func (r *reader) leave() { r.depth-- }

// afford reports whether n more bytes may be handed to the host.
func (r *reader) afford(n int) bool {
	if !r.reporting.spend(n) {
		r.stop("does too much to follow")
	}
	return !r.stopped
}

// block reads statements, and returns the value of the last.
func (r *reader) block(c cursor) value {
	result := unknown
	for c.more() && !r.stopped {
		if c.peek().kind == terminator || c.is(",") {
			c.take()
		} else {
			result = r.statement(&c)
		}
	}
	return result
}

// statement reads at least one token.
func (r *reader) statement(c *cursor) value {
	switch {
	case r.Language.commands:
		return r.pipeline(c)
	case r.Language.blocks == indented && c.peek().kind == word && c.second() == ":" && r.Language.forms[c.symbol()] == nil:
		target := value{from: c.symbol()} // a variable with a type
		c.until("=")
		if c.accept("=") {
			return r.assignment(c, target, "=")
		}
		return unknown
	case r.Language.lines && c.atTargets():
		targets := r.targets(c.until("="))
		c.take()
		v := r.expression(c)
		if c.accept(",") {
			v = listOf(append([]value{v}, r.items(c.until(";"))...))
		}
		r.assign(listOf(targets), v)
		return v
	case r.Language.topics && r.trailingLoop(c):
		return unknown
	}
	return r.expression(c)
}

// items reads the elements of a list or a map, or the arguments of a call.
func (r *reader) items(c cursor) []value {
	if r.Language.blocks == indented {
		if results, ok := r.comprehension(c); ok {
			return results
		}
	}
	var items []value
	for c.more() && !r.stopped {
		if c.peek().kind == terminator || c.is(",") {
			c.take()
		} else {
			items = appendItem(items, r.item(&c))
		}
	}
	return items
}

// item reads one element, with its key if it has one.
func (r *reader) item(c *cursor) value {
	var key string
	if next := c.second(); c.peek().kind == word && !c.is("lambda") &&
		(next == ":" || next == "=>" && r.Language.bareCalls || next != "" && next == r.Language.keyword) {
		key = r.name(c, c.take().token)
		c.take()
	}
	var v value
	if key != "" {
		v = r.assigned(c)
	} else {
		v = r.expression(c)
	}
	if c.accept(":") || c.accept("=>") {
		key = v.text
		v = r.expression(c)
	}
	v.key = key
	if len(key) > shortText {
		v.key = action.Unknown
	}
	return v
}

// name returns the name that a word or a variable is stored under. Perl's $x,
// @x and %x share one.
func (r *reader) name(c *cursor, t token) string {
	name := c.text(t)
	if t.kind == variable && len(name) > 1 && r.Language.topics && (name[0] == '@' || name[0] == '%') {
		name = "$" + name[1:]
	}
	if t.kind == variable && len(name) > 2 && name[1] == '{' {
		name = "$" + strings.TrimSuffix(name[2:], "}")
	}
	if r.Language.commands {
		return strings.ToLower(name)
	}
	return name
}
