package oneliner

// A cursor is the tokens that are left of a group.
type cursor struct {
	src    string
	tokens []token
}

// A node is a token with the tokens inside it.
type node struct {
	token
	inside cursor
}

func (c *cursor) more() bool { return len(c.tokens) > 0 }

func (c *cursor) peek() token {
	if len(c.tokens) == 0 {
		return token{}
	}
	return c.tokens[0]
}

func (c *cursor) take() node {
	if len(c.tokens) == 0 {
		return node{}
	}
	t := c.tokens[0]
	n := node{t, cursor{c.src, c.tokens[1:t.width()]}}
	c.tokens = c.tokens[t.width():]
	return n
}

func (c *cursor) text(t token) string { return c.src[t.start:t.end] }

// symbol returns the next token's text if it is a word or an operator, and ";"
// for the end of a statement.
func (c *cursor) symbol() string {
	switch t := c.peek(); t.kind {
	case word, operator, endBlock:
		return c.text(t)
	case terminator:
		return ";"
	}
	return ""
}

// second returns the symbol after the next token.
func (c cursor) second() string {
	c.take()
	return c.symbol()
}

func (c *cursor) is(symbol string) bool { return c.symbol() == symbol }

func (c *cursor) accept(symbol string) bool {
	if !c.is(symbol) {
		return false
	}
	c.take()
	return true
}

// takeWhile takes tokens for as long as keep holds.
func (c *cursor) takeWhile(keep func() bool) cursor {
	from := c.tokens
	for c.more() && keep() {
		c.tokens = c.tokens[c.tokens[0].width():]
	}
	return cursor{c.src, from[:len(from)-len(c.tokens)]}
}

// until takes the tokens before symbol, or before the end of the statement.
func (c *cursor) until(symbol string) cursor {
	return c.takeWhile(func() bool { return !c.is(symbol) && c.peek().kind != terminator })
}

// maxTargets is how far the reader looks ahead for the "=" of "a, b = x".
const maxTargets = 16

// atTargets reports whether an assignment to several variables comes next.
func (c cursor) atTargets() bool {
	for n := range maxTargets {
		if k := c.take().kind; k != word && k != variable {
			return false
		}
		if !c.accept(",") {
			return n > 0 && c.is("=")
		}
	}
	return false
}
