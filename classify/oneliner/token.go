package oneliner

// A kind is a sort of token.
type kind uint8

const (
	none       kind = iota // past the last token
	word                   // a name or a reserved word
	variable               // a name with a sigil
	number                 // digits
	operator               // punctuation
	terminator             // the end of a statement
	piece                  // literal text, with its escapes still in it
	opaque                 // a regular expression, or a hole in the source

	// A group is followed by the tokens inside it. No token marks its end.
	parens
	brackets
	curlies
	endBlock     // from a reserved word to its "end"
	stringGroup  // pieces and embedded code
	commandGroup // a string that is run by the shell
	globGroup    // a string that is matched against files
	wordsGroup   // a string that is split into words
)

// A token is a range of the source. It has no pointers, so that millions of
// them cost the garbage collector nothing.
type token struct {
	start, end uint32
	// span is the number of tokens inside a group. For a terminator it is the
	// indentation of the next line, or sameLine.
	span    uint32
	kind    kind
	spaced  bool // white space comes before it
	escapes escapeStyle
}

const sameLine = ^uint32(0)

// width is the number of tokens that t takes up, with those inside it.
func (t token) width() int {
	if t.kind >= parens {
		return int(t.span) + 1
	}
	return 1
}
