package oneliner

import (
	"cmp"
	"strings"

	"agentrelay/classify/action"
)

// commandOperand reads the operands that PowerShell spells its own way, and
// reports whether there was one.
func (r *reader) commandOperand(c *cursor) (value, bool) {
	switch t := c.peek(); {
	case t.kind == brackets:
		inside := c.take().inside
		if k := c.peek().kind; k == variable || k == stringGroup || k == parens {
			return r.operand(c), true // a cast
		}
		return r.resolve(typeName(inside.symbol())), true
	case t.kind == parens:
		return r.block(c.take().inside), true
	case t.kind == curlies && c.text(t) == "{":
		return r.define(nil, c.take().inside), true
	case t.kind == curlies:
		return listOf(r.items(c.take().inside)), true
	case t.kind == word && r.Language.forms[r.name(c, t)] == nil:
		return text(c.text(c.take().token)), true
	}
	return value{}, false
}

// commaList reads the rest of "a, b, c" after its first value.
func (r *reader) commaList(c *cursor, first value) value {
	if !c.is(",") {
		return first
	}
	items := []value{first}
	for c.accept(",") {
		items = appendItem(items, r.argument(c))
	}
	return listOf(items)
}

// pipeline reads commands and expressions joined by "|", and at least one token.
func (r *reader) pipeline(c *cursor) value {
	if !c.more() || c.is(";") || !r.enter() {
		return unknown
	}
	defer r.leave()
	var piped *value
	for {
		v := r.stage(c, piped)
		if !c.accept("|") || r.stopped {
			c.accept("&&")
			c.accept("||")
			return v
		}
		piped = &v
	}
}

// stage reads one part of a pipeline. piped is nil for the first.
func (r *reader) stage(c *cursor, piped *value) value {
	t := c.peek()
	isCommand := t.kind == word && !isDigit(c.text(t)[0]) && (piped != nil || r.Language.forms[r.name(c, t)] == nil)
	if !c.accept("&") && !c.accept(".") && !isCommand {
		v := r.commaList(c, r.expression(c))
		for c.atRedirect() {
			r.redirect(c, v)
		}
		return v
	}
	name := r.argument(c)
	var args []value
	var redirects []cursor
	for c.more() && !r.stopped && !c.is(";") && !c.is("|") && !c.is("&&") && !c.is("||") && !c.is("&") {
		if c.atRedirect() {
			redirects = append(redirects, *c)
			if !strings.Contains(c.text(c.take().token), "&") {
				c.takeWord()
			}
			continue
		}
		if t := c.peek(); t.kind == variable && c.text(t)[0] == '@' {
			args = appendItem(args, r.splatted(c.text(c.take().token)))
			continue
		}
		isParameter := c.peek().kind == word && len(c.symbol()) > 1 && c.symbol()[0] == '-'
		arg := r.commaList(c, r.argument(c)).detached()
		if isParameter {
			arg.from = parameterMark
		}
		args = appendItem(args, arg)
	}
	v := r.command(name, args, piped)
	for i := range redirects {
		r.redirect(&redirects[i], v)
	}
	return v
}

// takeWord takes a token and those that follow it with no space between.
func (c *cursor) takeWord() cursor {
	first := true
	return c.takeWhile(func() bool {
		t := c.peek()
		joined := first || !t.spaced && (t.kind != operator || !strings.ContainsAny(c.text(t), ",|&>"))
		first = false
		return joined && t.kind != terminator
	})
}

// argument reads one word of a command, which may be made of several parts.
func (r *reader) argument(c *cursor) value {
	one := c.takeWord()
	var parts []value
	for one.more() && r.enter() {
		if t := one.peek(); t.kind == word || t.kind == operator || t.kind == number {
			parts = append(parts, text(backticks.decode(one.text(one.take().token))))
		} else {
			parts = append(parts, r.postfix(&one, r.operand(&one)))
		}
		r.leave()
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return text(r.concat(words(parts...)...))
}

func (c *cursor) atRedirect() bool {
	return c.peek().kind == operator && strings.Contains(c.symbol(), ">")
}

// redirect reads "> FILE", which receives output.
func (r *reader) redirect(c *cursor, output value) {
	op := c.text(c.take().token)
	if strings.Contains(op, "&") {
		return
	}
	if name := r.providerPath(r.argument(c).text); strings.HasSuffix(op, ">>") {
		r.keep(name)
	} else {
		r.write(name, output.text)
	}
}

// command runs a function, a cmdlet or else a program.
func (r *reader) command(name value, args []value, piped *value) value {
	if len(name.text) > maxPath {
		return derived(name)
	}
	lower := strings.ToLower(name.text)
	if _, cmdlet, ok := strings.Cut(lower, `\`); ok && strings.HasPrefix(lower, "microsoft.powershell.") {
		lower = cmdlet
	}
	if fn := cmp.Or(name.fn, r.vars[lower].fn); fn != nil {
		return r.replay(fn, bindToFunction(fn, args)...)
	}
	input := text("") // a cmdlet gets it as its last argument
	if piped != nil {
		input = piped.detached()
	}
	input.key = pipedKey
	if r.Language.calls[lower] != nil {
		return r.call(r.resolve(lower), append(args, input))
	}
	if verb, _, ok := strings.Cut(lower, "-"); ok && cmdletVerbs[verb] {
		return derived(input, listOf(args))
	}
	if strings.HasSuffix(lower, ".ps1") {
		return includes(r.with(text(r.providerPath(name.text))))
	}
	argv := words(append([]value{name.detached()}, args...)...)
	for i, arg := range argv {
		if arg == "~" || strings.HasPrefix(arg, "~/") {
			argv[i] = r.expandHome(arg)
		}
	}
	if name.text == action.Downloaded || len(argv) == 0 {
		return derived(name)
	}
	return text(strings.TrimSuffix(r.run(Command{Argv: argv, Dir: r.Dir, Stdin: input.text}), "\n"))
}
