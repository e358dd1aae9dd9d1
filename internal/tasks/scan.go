package tasks

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"agentrelay/internal/lazy"
)

const marker = `(?:[-*+•◦–—]|\d{1,9}[.)]|[a-zA-Z][.)])`

var (
	// box matches up to an item's text. Its groups are what is in the box, or the box as one sign.
	box = lazy.Regexp(`^(?:#{1,6} +)?(?:` + marker + `\s*){0,2}(?:\*\*|__)?(?:\\?\[(\s*[xX✓✔~/-]?\s*)\\?\]|([☐□⬜☑☒✅])\x{fe0f}?)`)
	// bullet matches up to the text of an item with no box.
	bullet = lazy.Regexp(`^` + marker + `\s+`)
	// stray matches an empty box anywhere outside a code span.
	stray   = lazy.Regexp("^[^`]*(?:`[^`]*`[^`]*)*\\[ \\]")
	heading = lazy.Regexp(`^(#{1,6})\s+(.*?)[\s#]*$`)
	rule    = lazy.Regexp(`^(?:[-=*_] *){3,}$`)
	fence   = lazy.Regexp("^(?:(`{3,})[^`]*|(~{3,}).*)$")
)

// A scanner goes through a file once, line by line.
type scanner struct {
	list       List
	background []string
	// item is the one whose lines are being gathered, if any.
	item *item
	// above holds the headings and items that the current line stands under.
	above []parent
	// closer ends the code fence or comment that is open, if any. opened is the number
	// of its first line, or else of the current one.
	closer string
	opened int
	// hidden is set if that fence or comment holds a box.
	hidden bool
}

type item struct {
	indent int
	open   bool
	lines  []string
	under  string
}

// A parent is a heading or an item. A heading's depth is negative.
type parent struct {
	depth int
	text  string
}

func scan(text string) (*List, error) {
	var s scanner
	for i, line := range strings.Split(text, "\n") {
		if s.closer == "" {
			s.opened, s.hidden = i+1, false
		}
		if s.line(strings.TrimRightFunc(line, unicode.IsSpace)); len(s.list.Tasks) > maxTasks {
			break
		}
	}
	switch s.endItem(); {
	case len(s.list.Tasks) > maxTasks:
		return nil, fmt.Errorf("it has over %d tasks; split it", maxTasks)
	case s.closer != "" && s.hidden:
		return nil, fmt.Errorf("line %d starts a code block or comment that never ends, and hides the tasks below; close it with %s", s.opened, s.closer)
	}
	s.list.Background = strings.TrimSpace(strings.Join(s.background, "\n"))
	return &s.list, nil
}

func (s *scanner) line(line string) {
	indent, text := unindent(line)
	if s.verbatim(line, indent, text) {
		return
	}
	inside := s.item != nil && (text == "" || indent > s.item.indent)
	rest, open, isBox := checkbox(text)
	switch {
	// One space more is a slip of the hand, not a step of the item above.
	case isBox && (!inside || !s.item.open || indent == s.item.indent+1):
		s.endItem()
		s.item = &item{indent: indent, open: open, lines: []string{rest}, under: s.enter(indent, rest)}
	case inside || s.continues(text):
		s.keep(line)
	default:
		s.endItem()
		s.keep(line)
		if stray().MatchString(text) {
			s.list.Strays = append(s.list.Strays, s.opened)
		}
		if m := heading().FindStringSubmatch(text); m != nil {
			s.enter(len(m[1])-7, m[2])
		} else if bullet().MatchString(text) {
			s.enter(indent, bullet().ReplaceAllString(text, ""))
		}
	}
}

// verbatim takes a line of a code fence or comment, and reports whether it was one.
func (s *scanner) verbatim(line string, indent int, text string) bool {
	const commentEnd = "-->"
	if s.closer == "" {
		if m := fence().FindStringSubmatch(text); m != nil {
			if s.closer = m[1] + m[2]; s.item != nil && indent <= s.item.indent && !s.continues(text) {
				s.endItem()
			}
			s.keep(line)
			return true
		}
		if !strings.HasPrefix(text, "<!--") {
			return false
		}
		s.closer = commentEnd
	}
	s.hidden = s.hidden || box().MatchString(text)
	if s.closer != commentEnd {
		s.keep(line)
	}
	if s.closer == commentEnd && strings.Contains(text, commentEnd) || strings.HasPrefix(text, s.closer) && strings.Trim(text, s.closer[:1]) == "" {
		s.closer = ""
	}
	return true
}

// continues reports whether text, though not indented, goes on from the item's last line.
func (s *scanner) continues(text string) bool {
	return s.item != nil && s.item.lines[len(s.item.lines)-1] != "" &&
		!heading().MatchString(text) && !bullet().MatchString(text) && !rule().MatchString(text)
}

// keep adds a line to the current item, or else to the background.
func (s *scanner) keep(line string) {
	if s.item != nil {
		s.item.lines = append(s.item.lines, line)
	} else if line != "" || len(s.background) > 0 && s.background[len(s.background)-1] != "" {
		s.background = append(s.background, line)
	}
}

// enter notes a heading or an item, and returns what it stands under.
func (s *scanner) enter(depth int, text string) string {
	const deepest = 10
	s.above = slices.DeleteFunc(s.above, func(p parent) bool { return p.depth >= depth || p.depth == depth-1 && p.depth >= 0 })
	var names []string
	for _, p := range s.above {
		names = append(names, p.text)
	}
	if len(s.above) < deepest {
		s.above = append(s.above, parent{depth, clip(text)})
	}
	return strings.Join(names, " > ")
}

func (s *scanner) endItem() {
	if s.item == nil {
		return
	}
	if text := strings.TrimSpace(strings.Join(s.item.lines, "\n")); s.item.open && text != "" {
		s.list.Tasks = append(s.list.Tasks, Task{Title: title(text), Text: text, Under: s.item.under})
	} else {
		s.list.Checked++
	}
	s.item = nil
}

// checkbox returns the text after a line's box, and whether the item is still to do.
func checkbox(text string) (rest string, open, ok bool) {
	m := box().FindStringSubmatch(text)
	if m == nil {
		return "", false, false
	}
	rest = text[len(m[0]):]
	mark := strings.TrimSpace(m[1] + m[2])
	// "[x](url)" is a link, "[x]: url" defines one, and "[]string" is code.
	if mark != "" && strings.IndexAny(rest, "(:") == 0 || m[0] == "[]" && strings.TrimSpace(rest) == rest {
		return "", false, false
	}
	return strings.TrimSpace(rest), strings.Contains("/☐□⬜", mark), true
}

// unindent returns the column where a line's text starts, and that text. The marks
// of a quotation count as indentation.
func unindent(line string) (column int, text string) {
	const tab = 4
	for i, r := range line {
		switch {
		case r == '\t':
			column += tab - column%tab
		case unicode.IsSpace(r) || r == '>':
			column++
		case !unicode.Is(unicode.Cf, r): // such as the zero-width space of pasted text
			return column, line[i:]
		}
	}
	return column, ""
}
