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

// heredoc reads <<TAG and its body, which starts on the next line, and reports
// whether there was one.
func (l *lexer) heredoc() bool {
	n := len(l.lang.heredoc)
	if n == 0 || !l.has(l.lang.heredoc) {
		return false
	}
	marked := l.at(n) == '~' || l.at(n) == '-'
	if marked {
		n++
	}
	if l.lang.topics && l.at(n) == ' ' && l.at(n+1) == '\'' {
		n++
	}
	q, quotes := l.lang.quotes[l.at(n)]
	length := l.wordLength(l.pos + n)
	if quotes {
		mark := l.at(n)
		for n++; length < maxRefLength && l.at(n+length) > ' ' && l.at(n+length) != mark; {
			length++
		}
		if l.at(n+length) != mark {
			return false
		}
	} else {
		q = l.lang.quotes['"']
	}
	tag := l.src[l.pos+n : l.pos+n+length]
	if tag == "" || isDigit(tag[0]) || !marked && !quotes && tag != strings.ToUpper(tag) {
		return false
	}
	if q.holes == noHoles {
		q.escapes = verbatim
	}
	if quotes {
		n++
	}
	after := min(l.pos+n+len(tag), len(l.src))
	if l.resume <= l.pos {
		l.lineEnd = l.endOfLine()
		l.resume = l.lineEnd + 1
	}
	start := min(l.resume, len(l.src))
	end, resume := l.heredocEnd(start, tag)
	if !l.lang.bareCalls { // PHP leaves out the indentation and the last line break
		body := strings.TrimLeft(l.src[start:end], " \t")
		start = end - len(body)
		end = start + len(strings.TrimSuffix(body, "\n"))
	}
	whole, lineEnd := l.src, l.lineEnd
	l.src, l.pos, l.resume = whole[:end], start, 0
	l.quoted(q, "", "")
	l.src, l.pos, l.lineEnd, l.resume = whole, after, lineEnd, resume
	return true
}

// heredocEnd returns where a body ends, and where code goes on after its tag.
func (l *lexer) heredocEnd(start int, tag string) (end, resume int) {
	end = start
	for line := range strings.Lines(l.src[start:]) {
		rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), tag)
		switch {
		case ok && strings.TrimSpace(rest) == "":
			return end, end + len(line)
		case ok && !l.lang.bareCalls && !isWordByte(rest[0]): // PHP goes on in the same line
			return end, end + len(line) - len(rest)
		}
		end += len(line)
	}
	return end, end + 1
}
