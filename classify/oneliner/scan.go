package oneliner

import (
	"slices"
	"strings"
)

// emit adds a token for the next n bytes. The result is valid until the next one.
func (l *lexer) emit(k kind, n int) *token {
	if len(l.out) == cap(l.out) {
		l.out = slices.Grow(l.out, len(l.out)) // append would copy far more often
	}
	l.out = append(l.out, token{kind: k, start: uint32(l.pos), end: uint32(l.pos + n), spaced: l.spaced})
	l.pos += n
	l.spaced = false
	l.afterValue = k != operator && k != terminator && k < parens
	return &l.out[len(l.out)-1]
}

// push opens a group whose opener is the next n bytes.
func (l *lexer) push(k kind, n int) {
	l.open = append(l.open, len(l.out))
	l.tooDeep = l.tooDeep || len(l.open) > MaxDepth
	l.emit(k, n)
}

// close ends the innermost group.
func (l *lexer) close() {
	i := l.open[len(l.open)-1]
	l.open = l.open[:len(l.open)-1]
	l.out[i].span = uint32(len(l.out) - i - 1)
	l.afterValue, l.spaced = true, false
}

// closeBracket ends the innermost bracket above floor, and the blocks left open in it.
func (l *lexer) closeBracket(floor int) {
	for len(l.open) > floor {
		wasBracket := l.innermost().kind != endBlock
		l.close()
		if wasBracket {
			return
		}
	}
}

func (l *lexer) innermost() token {
	if len(l.open) == 0 {
		return token{}
	}
	return l.out[l.open[len(l.open)-1]]
}

func (l *lexer) last() token {
	if len(l.out) == 0 {
		return token{}
	}
	return l.out[len(l.out)-1]
}

// at returns the byte at an offset from the position, or 0 outside the source.
func (l *lexer) at(offset int) byte {
	if i := l.pos + offset; i >= 0 && i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) has(prefix string) bool { return strings.HasPrefix(l.src[l.pos:], prefix) }

// find returns the position of the next s, or the end of the source.
func (l *lexer) find(s string) int {
	if i := strings.Index(l.src[l.pos:], s); i >= 0 {
		return l.pos + i
	}
	return len(l.src)
}

func (l *lexer) endOfLine() int { return l.find("\n") }

func (l *lexer) skipPast(s string) { l.pos = min(l.find(s)+len(s), len(l.src)) }

func (l *lexer) wordLength(from int) int {
	i := from
	for i < len(l.src) && isWordByte(l.src[i]) {
		i++
	}
	return i - from
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c >= 0x80
}
