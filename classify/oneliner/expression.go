package oneliner

import "slices"

// Operators bind at one of these levels. Those that can't make text share one.
const (
	assignment = iota + 1
	loose
	additive
	multiplicative
)

var levels = table(map[string]int{
	`= := += .= ||= ??= -= *= /= &&=`:                        assignment,
	`|| ?? // && ? == != === !== < > <= >= <=> =~ !~ & ^ ..`: loose,
	`+ - . <<`: additive,
	`/ % * **`: multiplicative,
})

// expression reads at least one token, unless the statement has ended.
func (r *reader) expression(c *cursor) value { return r.binary(c, assignment) }

// binary reads an expression whose operators bind at level or tighter.
func (r *reader) binary(c *cursor, level int) value {
	if !c.more() || c.peek().kind == terminator || !r.enter() {
		return unknown
	}
	defer r.leave()
	v := r.postfix(c, r.operand(c))
	for !r.stopped {
		op := c.symbol()
		binds := r.level(c, op)
		if binds < level {
			break
		}
		c.take()
		v = r.operate(c, v, op, binds)
	}
	return v
}

// level returns how tightly the next token binds: 0 if it is no operator.
func (r *reader) level(c *cursor, op string) int {
	switch k := c.peek().kind; {
	case k == word && r.Language.connectives[op], op == "|" && !r.Language.commands:
		return loose
	case k == operator && (op != "&" && op != ">" || !r.Language.commands):
		return levels[op]
	}
	return 0
}

// operate reads the right side of an operator and applies it.
func (r *reader) operate(c *cursor, left value, op string, level int) value {
	switch {
	case level == assignment:
		return r.assignment(c, left, op)
	case op == "as":
		if target := r.binary(c, multiplicative); r.Language.blocks == indented {
			r.assign(target, left)
		}
		return left
	case op == "?":
		then := r.expression(c)
		c.accept(":")
		return derived(then, r.binary(c, loose))
	case op == "-f":
		return r.format(left.text, r.commaList(c, r.binary(c, additive)).asItems())
	}
	right := r.binary(c, level+1)
	switch op {
	case "-join":
		return joinsList(r.with(left.detached(), right))
	case r.Language.concat:
		return r.add(left, right)
	case "<<":
		return r.extend(left, right)
	case "/":
		if left.ref == pathType || right.ref == pathType {
			return objectOf(pathType, r.joinPaths([]string{left.text, right.text}, true))
		}
	case "|":
		if left.shape == named && right.shape == named {
			return r.resolve(left.ref + "|" + right.ref) // flags such as O_WRONLY|O_CREAT
		}
	case "%":
		return r.printf(left.text, right.asItems())
	case "||", "??", "//", "or":
		if left.text == "" || left.blank() && right.shape == named {
			return right
		}
		left.from = ""
		return left
	}
	return derived(left, right)
}

// assigned reads what follows "=", which in PowerShell may be a command.
func (r *reader) assigned(c *cursor) value {
	if r.Language.commands {
		return r.pipeline(c)
	}
	return r.expression(c)
}

func (r *reader) assignment(c *cursor, target value, op string) value {
	v := r.assigned(c)
	switch op {
	case "=", ":=", "||=", "??=":
	case r.Language.concat + "=":
		v = r.add(target, v)
	case "/=":
		v = objectOf(pathType, r.joinPaths([]string{target.text, v.text}, true))
	default:
		v = unknown
	}
	r.assign(target, v)
	v.from = target.from // a parameter with a default is still that parameter
	return v
}

// add joins two texts, two lists, or a Pathname and a name.
func (r *reader) add(a, b value) value {
	switch {
	case a.shape == list && r.mayCopy(len(a.items)):
		return listOf(appendItem(slices.Clip(a.items), r.spreadOf(b)))
	case a.ref == pathType && a.shape == object:
		return objectOf(pathType, r.joinPaths([]string{a.text, b.text}, true))
	case a.blank() && b.blank():
		return unknown
	}
	return text(r.concat(a.text, b.text))
}

// extend adds more to the list or the text in a variable.
func (r *reader) extend(to value, more ...value) value {
	var v value
	switch {
	case to.shape == list:
		v = r.add(to, listOf(more))
	case to.shape == scalar && len(more) == 1:
		v = r.add(to, more[0])
	default:
		return derived(to)
	}
	r.set(to.from, v)
	v.from = to.from
	return v
}
