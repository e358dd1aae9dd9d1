package oneliner

import (
	"cmp"
	"strings"
)

// quoted reads a string from just after its opening quote. A nested opener
// takes one more closer to end. With no closer it runs to the end of the source.
func (l *lexer) quoted(q quote, opener, closer string) {
	l.push(cmp.Or(q.makes, stringGroup), 0)
	defer l.close()
	from, nested := l.pos, 0
	flush := func() {
		if l.pos > from {
			l.out = append(l.out, token{kind: piece, start: uint32(from), end: uint32(l.pos), escapes: q.escapes})
		}
	}
	for l.pos < len(l.src) && !l.tooDeep {
		c := l.src[l.pos]
		closes := closer != "" && c == closer[0] && l.has(closer)
		switch {
		case q.escapes.starts(c), closes && q.escapes >= doubled && l.at(1) == c:
			l.pos = min(l.pos+2, len(l.src))
		case closes && nested == 0:
			flush()
			l.pos += len(closer)
			return
		case closes:
			nested--
			l.pos++
		case opener != "" && c == opener[0]:
			nested++
			l.pos++
		case q.holes == braces && (c == '{' || c == '}') && l.at(1) == c:
			l.pos++
			flush()
			l.pos++
			from = l.pos
		case q.holes != noHoles && l.atHole(q.holes, c):
			flush()
			l.hole(q.holes)
			from = l.pos
		default:
			l.pos++
		}
	}
	flush()
}

var closers = map[byte]string{'(': ")", '[': "]", '{': "}", '<': ">"}

// delimited reads a string whose delimiter is the next character, as in q(text).
func (l *lexer) delimited(q quote) {
	if l.pos == len(l.src) {
		return
	}
	l.pos++
	opener := l.src[l.pos-1 : l.pos]
	if closer, ok := closers[opener[0]]; ok {
		l.quoted(q, opener, closer)
	} else {
		l.quoted(q, "", opener)
	}
}

// discard makes one opaque token of whatever read reads.
func (l *lexer) discard(read func()) {
	n, spaced := len(l.out), l.spaced
	read()
	l.out, l.spaced = l.out[:n], spaced
	l.pos += l.wordLength(l.pos) // a regular expression's flags
	l.emit(opaque, 0)
}

// regex reads a regular expression between slashes.
func (l *lexer) regex() {
	l.discard(func() {
		inClass := false
		for l.pos++; l.pos < len(l.src); l.pos++ {
			switch c := l.src[l.pos]; {
			case c == '\\' && l.pos+1 < len(l.src):
				l.pos++
			case c == '[' || c == ']':
				inClass = c == '['
			case c == '\n' && !l.lang.bareCalls:
				return
			case c == '/' && (!inClass || l.lang.bareCalls):
				l.pos++
				return
			}
		}
	})
}

func (l *lexer) atHole(style holeStyle, c byte) bool {
	next := l.at(1)
	switch style {
	case braces:
		return c == '{'
	case dollarBrace:
		return c == '$' && next == '{'
	case hashBrace:
		return c == '#' && next == '{'
	}
	if l.lang.commands {
		return c == '$' && (isWordByte(next) || next == '{' || next == '(')
	}
	isSigil := (c == '$' || c == '@') && strings.IndexByte(l.lang.sigils, c) >= 0
	return isSigil && (isWordByte(next) || next == '{') || c == '{' && next == '$' && !l.lang.topics
}

// hole reads the code embedded in a string, as a group.
func (l *lexer) hole(style holeStyle) {
	l.push(parens, 0)
	defer l.close()
	switch {
	case l.at(0) == '{':
		l.pos++
		l.code('}')
	case l.at(1) == '(':
		l.pos += 2
		l.code(')')
	case l.at(1) == '{' && (style != variables || !isWordByte(l.at(2))):
		l.pos += 2
		l.code('}')
	default:
		l.embeddedVariable()
	}
}

// embeddedVariable reads $name or ${name}, and in Perl and PHP one subscript.
func (l *lexer) embeddedVariable() {
	l.emit(variable, l.variableLength())
	if l.lang.commands || l.at(-1) == '}' {
		return
	}
	switch {
	case l.at(0) == '{' && l.lang.topics:
		l.push(curlies, 1)
		l.code('}')
		l.close()
	case l.at(0) == '[' && (isDigit(l.at(1)) || l.at(1) == '$'):
		l.push(brackets, 1)
		l.code(']')
		l.close()
	}
}

// variableLength measures $name, ${name} and PowerShell's $scope:name.
func (l *lexer) variableLength() int {
	n := 1
	if l.at(n) == '{' {
		n++
	}
	n += l.wordLength(l.pos + n)
	if l.lang.commands && l.at(n) == ':' && isWordByte(l.at(n+1)) {
		n += 1 + l.wordLength(l.pos+n+1)
	}
	if l.at(1) == '{' && l.at(n) == '}' {
		n++
	}
	return n
}

// skipFormat skips the format after the colon in an f-string's hole.
func (l *lexer) skipFormat() {
	for nested := 0; l.pos < len(l.src) && (l.at(0) != '}' || nested > 0); l.pos++ {
		switch l.at(0) {
		case '{':
			nested++
		case '}':
			nested--
		}
	}
}
