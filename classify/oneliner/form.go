package oneliner

// A form reads the construct that follows a reserved word.
type form func(*reader, *cursor) value

// skipped is the form of a word that leaves the expression after it as it is.
func skipped(r *reader, c *cursor) value { return r.binary(c, multiplicative+1) }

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

// ignored is the form of a word that means nothing to the reader.
func ignored(*reader, *cursor) value { return unknown }
