package oneliner

import "strings"

// A lexer turns source into tokens.
type lexer struct {
	lang *Language
	src  string // cut short while the body of a heredoc is read
	pos  int
	out  []token
	// open holds the indexes of the groups that are not yet closed.
	open []int
	// afterValue means that a "/" here divides.
	afterValue bool
	spaced     bool
	// lineEnd and resume are the start and the end of the heredoc bodies that
	// follow the current line.
	lineEnd, resume int
	tooDeep         bool
}

// tokenize returns the tokens of src, and false if it nests too deeply.
func tokenize(lang *Language, src string) ([]token, bool) {
	l := lexer{lang: lang, src: src, out: make([]token, 0, min(len(src)/3+8, 1<<16))}
	l.skipDocumentation()
	l.code(0)
	return l.out, !l.tooDeep
}

// code reads tokens up to and including an unmatched stop, or to the end.
func (l *lexer) code(stop byte) {
	floor := len(l.open)
	inFormat := stop != 0 && l.lang.blocks == indented
	for l.pos < len(l.src) && !l.tooDeep {
		c := l.src[l.pos]
		switch {
		case len(l.open) == floor && stop != 0 && c == stop:
			l.pos++
			return
		case len(l.open) == floor && inFormat && c == ':':
			l.skipFormat()
		case c == ')' || c == ']' || c == '}':
			l.pos++
			l.closeBracket(floor)
		default:
			l.next(c)
		}
	}
	for len(l.open) > floor {
		l.close()
	}
}

// next reads the token, white space or comment that starts with c.
func (l *lexer) next(c byte) {
	switch {
	case c == ' ' || c == '\t' || c == '\r':
		l.pos++
		l.spaced = true
	case c == '\n':
		l.newline()
	case c == 0:
		l.emit(opaque, min(2, len(l.src)-l.pos))
	case !isWordByte(c) && l.skipComment():
	case l.lang.literal != nil && l.lang.literal(l):
	case c == '(':
		l.push(parens, 1)
	case c == '[':
		l.push(brackets, 1)
	case c == '{':
		l.push(curlies, 1)
	case c == ';':
		l.emit(terminator, 1).span = sameLine
	case isDigit(c):
		l.emit(number, l.wordLength(l.pos))
	case isWordByte(c) || c == '$' && l.lang.sigils == "":
		l.word()
	default:
		l.punctuation(c)
	}
}

func (l *lexer) punctuation(c byte) {
	if q, ok := l.lang.quotes[c]; ok {
		l.pos++
		l.quoted(q, "", l.src[l.pos-1:l.pos])
		return
	}
	switch {
	case c == '\\' && (l.at(1) == '\n' || l.at(1) == '\r'):
		l.pos = min(l.endOfLine()+1, len(l.src))
		l.spaced = true
	case strings.IndexByte(l.lang.sigils, c) >= 0 && isWordByte(l.at(1)):
		l.emit(variable, 1+l.wordLength(l.pos+1))
	case c == '<' && l.heredoc():
	case c == '/' && l.lang.regexes && l.expectsOperand():
		l.regex()
	default:
		l.operator()
	}
}

var longOperators = setOf(`=== !== ... ||= &&= ??= <=> ?-> == != <= >= => -> :: := += -= *= /= .= || && ?? ?. &. ++ -- ** // << >> =~ !~ ..`)

func (l *lexer) operator() {
	n := min(3, len(l.src)-l.pos)
	for n > 1 && (isWordByte(l.at(n-1)) || !longOperators[l.src[l.pos:l.pos+n]]) {
		n--
	}
	op, was := l.src[l.pos:l.pos+n], l.afterValue
	l.emit(operator, n)
	l.afterValue = was && (op == "++" || op == "--")
}

// beforeOperand holds the words after which a "/" starts a regular expression.
var beforeOperand = setOf(`return typeof case when if elsif unless while until and or not split grep`)

func (l *lexer) word() {
	start := l.pos
	l.emit(word, 1+l.wordLength(start+1))
	if l.lang.regexes && beforeOperand[l.src[start:l.pos]] {
		l.afterValue = false
	}
}

// expectsOperand reports whether the character here starts a value instead of
// being an operator. In "puts /x/" the spacing decides.
func (l *lexer) expectsOperand() bool {
	return !l.afterValue || l.lang.bareCalls && l.last().kind == word && l.spaced && l.at(1) != ' ' && l.at(1) != '='
}

func (l *lexer) newline() {
	l.pos++
	if l.pos > l.lineEnd && l.resume > l.pos {
		l.pos = min(l.resume, len(l.src))
	}
	l.skipDocumentation()
	lineStart := l.pos
	for l.at(0) == ' ' || l.at(0) == '\t' {
		l.pos++
	}
	if l.endsStatement() {
		if l.last().kind != terminator || l.afterValue {
			l.emit(terminator, 0)
		}
		l.out[len(l.out)-1].span = uint32(l.pos - lineStart)
	}
	l.spaced = true
}

// endsStatement reports whether the line break just read ends a statement.
func (l *lexer) endsStatement() bool {
	switch {
	case !l.lang.lines:
		return false
	case l.lang.blocks == indented:
		return len(l.open) == 0
	case l.last().kind == operator && !l.afterValue:
		return false
	}
	return l.lang.commands || l.at(0) != '.'
}

func (l *lexer) skipComment() bool {
	rest := l.src[l.pos:]
	if open := l.lang.blockComment[0]; open != "" && strings.HasPrefix(rest, open) {
		l.skipPast(l.lang.blockComment[1])
		l.spaced = true
		return true
	}
	for _, open := range l.lang.lineComments {
		if strings.HasPrefix(rest, open) {
			l.pos = l.endOfLine()
			return true
		}
	}
	return false
}

// skipDocumentation is called at the start of a line.
func (l *lexer) skipDocumentation() {
	open, rest := l.lang.documentation[0], l.src[l.pos:]
	switch {
	case open == "":
	case strings.HasPrefix(rest, "__END__"), strings.HasPrefix(rest, "__DATA__"):
		l.pos = len(l.src)
	case strings.HasPrefix(rest, open) && len(rest) > 1 && isWordByte(rest[1]):
		l.skipPast("\n" + l.lang.documentation[1])
		l.pos = l.endOfLine()
	}
}
