package oneliner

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

// each is the effect of list.each(function) and list.map(function).
func each(c call) value {
	var results []value
	callback := c.last()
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
	c.accept("await")
	c.accept("my")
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
		if targets = r.targets(head.until("=>")); head.accept("=>") { // PHP's $key => $value
			r.assign(listOf(targets), unknown)
			targets = r.targets(head)
		}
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

// comprehension reads "x for x in list if test", and reports whether c is one.
func (r *reader) comprehension(c cursor) ([]value, bool) {
	body := c.until("for")
	if !c.accept("for") {
		return nil, false
	}
	targets := r.targets(c.until("in"))
	c.accept("in")
	over := r.block(c.takeWhile(func() bool { return !c.is("if") && !c.is("for") }))
	var results []value
	r.scoped(func() {
		results = r.loop(targets, over, body)
		r.block(c)
	})
	return results, true
}

// trailingLoop reads "STATEMENT for LIST", and reports whether c is at one.
func (r *reader) trailingLoop(c *cursor) bool {
	rest, n := *c, 0
	body := rest.takeWhile(func() bool {
		n++
		return n < maxTargets && !rest.is(";") && !rest.is("for") && !rest.is("foreach")
	})
	if !body.more() || body.tokens[0].kind == curlies || rest.second() == "my" || !rest.accept("for") && !rest.accept("foreach") {
		return false
	}
	over := rest.takeWhile(func() bool { return !rest.is(";") && !rest.is("for") && !rest.is("foreach") && !rest.atSpacedBlock() })
	if rest.atSpacedBlock() {
		return false // a loop of its own, after a block
	}
	r.loop([]value{{from: "$_"}}, r.sequence(over), body)
	*c = rest
	return true
}

func (c *cursor) atSpacedBlock() bool { return c.peek().kind == curlies && c.peek().spaced }
