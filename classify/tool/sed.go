package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() { register(sedTools) }

var sedTools = []Tool{
	{Names: "sed gsed", Run: runSed, Options: "e,expression= f,file=read i,I,in-place=? l,line-length= n,quiet,silent E,r,regexp-extended " +
		"s,separate z,null-data u,unbuffered follow-symlinks sandbox posix debug"},
}

func runSed(c Call, a *Args) string {
	scripts, files := a.Values("e"), a.Operands
	for _, name := range a.Values("f") {
		scripts = append(scripts, c.Content(name))
	}
	if len(scripts) == 0 && len(files) > 0 {
		// BSD sed takes the suffix of -i as a word of its own.
		if len(files) > 1 && a.Has("i") && (files[0] == "" || files[0][0] == '.') {
			files = files[1:]
		}
		scripts, files = files[:1], files[1:]
	}
	if !a.Has("sandbox") {
		(&sedScript{c: c, text: strings.Join(scripts, "\n")}).scan()
	}
	a.inputs = nil
	a.readOperands(c, files)
	if !a.Has("i") {
		return c.Filtered(a.inputs...)
	}
	for _, name := range files {
		c.OnFile(name, action.Action{Kind: action.Write, NoFollow: !a.Has("follow-symlinks")})
	}
	return ""
}

// sedScript finds the commands that touch files or run programs.
type sedScript struct {
	c    Call
	text string // what is left to scan
}

// scan stops at the first thing that it does not understand, as sed does.
func (s *sedScript) scan() {
	for s.text != "" {
		switch command := s.next(); command {
		case '/':
			s.delimited('/', true)
		case '\\':
			s.delimited(s.next(), true)
		case 's':
			s.substitute()
		case 'y':
			delimiter := s.next()
			s.delimited(delimiter, false)
			s.delimited(delimiter, false)
		case 'a', 'i', 'c':
			s.delimited('\n', false)
		case '#':
			s.line()
		case ':', 'b', 't', 'T', 'v':
			s.text = strings.TrimLeftFunc(s.text, func(r rune) bool { return r != ';' && r != '\n' })
		case 'r', 'R':
			s.c.Read(s.line())
		case 'w', 'W':
			s.c.Write(s.line())
		case 'e':
			s.execute(s.line())
		default:
			if strings.IndexByte(" \t\n;{}!,$~+IM=dDgGhHlnNpPqQxzF\x00\x01\x02"+digits, command) < 0 {
				return
			}
		}
	}
}

func (s *sedScript) next() byte {
	if s.text == "" {
		return '\n'
	}
	b := s.text[0]
	s.text = s.text[1:]
	return b
}

func (s *sedScript) line() (line string) {
	line, s.text, _ = strings.Cut(s.text, "\n")
	return strings.TrimSpace(line)
}

// delimited takes text up to an unescaped delimiter. In a pattern, one between
// brackets does not count.
func (s *sedScript) delimited(delimiter byte, pattern bool) string {
	text := s.text
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == delimiter:
			s.text = text[i+1:]
			return text[:i]
		case text[i] == '\\':
			i++
		case text[i] == '[' && pattern:
			end := bracketEnd(text[i:])
			pattern = end > 0
			i += end
		}
	}
	s.text = ""
	return text
}

// bracketEnd returns the index of the "]" that closes the bracket expression
// which text starts with, or 0 if there is none.
func bracketEnd(text string) int {
	i := 1
	if strings.HasPrefix(text[i:], "^") {
		i++
	}
	for first, inClass := i, false; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "[:"):
			inClass = true
		case text[i] == ']' && inClass:
			inClass = false
		case text[i] == ']' && i > first:
			return i
		}
	}
	return 0
}

func (s *sedScript) substitute() {
	delimiter := s.next()
	pattern := s.delimited(delimiter, true)
	replacement := s.delimited(delimiter, false)
	rest := strings.TrimLeft(s.text, "gpiImMe"+digits)
	if strings.Contains(s.text[:len(s.text)-len(rest)], "e") {
		if replacement = strings.ReplaceAll(replacement, "&", action.Unknown); !strings.HasSuffix(pattern, ".*") {
			replacement += action.Unknown
		}
		s.execute(replacement)
	}
	s.text = rest
}

// execute runs a command, or the line being edited if there is none.
func (s *sedScript) execute(command string) {
	if command == "" {
		command = s.c.Filtered()
	}
	s.c.Host.Shell(s.c, command)
}
