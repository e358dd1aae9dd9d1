package oneliner

import (
	"cmp"
	"strconv"

	"agentrelay/classify/action"
)

// operand reads a value, up to the calls, members and subscripts that follow it.
func (r *reader) operand(c *cursor) value {
	if r.Language.commands {
		if v, ok := r.commandOperand(c); ok {
			return v
		}
	}
	n := c.take()
	switch n.kind {
	case word, variable:
		return r.identifier(c, n.token)
	case number, piece:
		return text(c.text(n.token))
	case opaque:
		if c.text(n.token) == action.Downloaded {
			r.host.Do(action.Action{Kind: action.RunDownload, Detail: "runs a download as " + r.Language.name})
		}
		return unknown
	case operator:
		return r.prefixed(c, c.text(n.token))
	case stringGroup:
		return r.template(n.inside)
	case commandGroup:
		return text(r.run(Command{Script: r.template(n.inside).text, Dir: r.Dir}))
	case globGroup:
		return globsFromHome(r.with(r.template(n.inside)))
	case wordsGroup:
		return texts(fields(r.template(n.inside).text))
	case endBlock:
		return r.endBlock(c.text(n.token), n.inside)
	case parens:
		return r.parenthesized(c, n.inside)
	case curlies:
		if r.Language.bareCalls && !n.inside.atPair() {
			return r.block(n.inside)
		}
		if r.Language.arrows {
			return fieldsOf(r.items(n.inside))
		}
	}
	return listOf(r.items(n.inside))
}

// fieldsOf returns a JavaScript object, in which {a} is short for {a: a}.
func fieldsOf(items []value) value {
	for i := range items {
		items[i].key = cmp.Or(items[i].key, items[i].from, action.Unknown)
	}
	return listOf(items)
}

// atPair reports whether a map's first key comes next.
func (c cursor) atPair() bool { return c.second() == "=>" || c.second() == ":" }

func (r *reader) prefixed(c *cursor, op string) value {
	switch op {
	case "*", "**", "...":
		return r.spreadOf(r.binary(c, additive))
	case "\\", "&", "@", "::":
		return r.binary(c, multiplicative+1)
	}
	return unknown
}

func (r *reader) parenthesized(c *cursor, inside cursor) value {
	if r.atArrow(c) {
		return r.arrow(c, r.parameters(inside))
	}
	items := r.items(inside)
	endsInComma := inside.more() && inside.text(inside.tokens[len(inside.tokens)-1]) == ","
	isTarget := c.is("=") && r.Language.bareCalls
	if len(items) == 1 && !endsInComma && !isTarget && items[0].key == "" {
		return items[0]
	}
	return listOf(items)
}

// template reads the inside of a string.
func (r *reader) template(c cursor) value {
	var few [4]string
	parts := few[:0]
	for c.more() {
		n := c.take()
		if n.kind == piece {
			parts = append(parts, n.escapes.decode(c.text(n.token)))
			continue
		}
		if conversion := n.inside; r.Language.blocks == indented {
			n.inside = conversion.until("!")
		}
		v := r.block(n.inside)
		if v.shape == list && r.Language.sigils != "" && r.mayCopy(len(v.items)) {
			v = r.joinWith(" ", words(v))
		}
		parts = append(parts, v.text)
	}
	return text(r.concat(parts...))
}

// postfix reads the members, calls and subscripts after v.
func (r *reader) postfix(c *cursor, v value) value {
	lang := r.Language
	for c.more() && !r.stopped {
		t := c.peek()
		attached := !t.spaced || !lang.bareCalls && !lang.commands
		switch {
		case t.kind == operator && lang.members[c.text(t)]:
			c.take()
			v = r.selector(c, v)
		case t.kind == parens && attached && !lang.commands:
			v = r.apply(c, v, nil)
		case t.kind == brackets && attached:
			v = r.subscript(v, r.items(c.take().inside))
		case t.kind == curlies && !t.spaced && lang.topics:
			v = r.subscript(v, []value{r.hashKey(c.take().inside)})
		case t.kind == stringGroup && lang.blocks == indented && v.shape == scalar:
			v = r.add(v, r.template(c.take().inside))
		case t.kind == stringGroup && !t.spaced && v.shape == named && lang.arrows:
			v = r.call(v, []value{r.template(c.take().inside)}) // a tagged template
		default:
			return v
		}
	}
	return v
}

// hashKey reads what is between the braces of Perl's $h{key}.
func (r *reader) hashKey(c cursor) value {
	if len(c.tokens) == 1 && c.peek().kind == word {
		return text(c.symbol())
	}
	return r.block(c)
}

func (r *reader) subscript(v value, index []value) value {
	if len(index) != 1 {
		return derived(v)
	}
	key := index[0].text
	switch {
	case v.shape == named && r.Language.calls[v.ref+".[]"] != nil:
		return r.call(r.resolve(v.ref+".[]"), index)
	case v.shape == named:
		return r.member(v, key)
	case v.shape != list && !v.blank() || !r.mayCopy(len(v.items)/8):
		return derived(v)
	}
	if index[0].key != "" && index[0].blank() { // list[1:]
		return slicesFrom(r.with(v.detached(), text(index[0].key)))
	}
	if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(v.items) && index[0].key == "" {
		return v.items[i].detached()
	}
	item, ok := v.field(key)
	if !ok || !action.Known(key) {
		item = derived(v)
	}
	item.key, item.from = "", fieldOf(v.from, key)
	return item
}
