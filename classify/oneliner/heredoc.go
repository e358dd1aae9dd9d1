package oneliner

import "strings"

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
