package tool

import (
	"strings"

	"agentrelay/classify/action"
)

// A sqlSession is one run of a client.
type sqlSession struct {
	c Call
	dialect
	file      string // the database, if it is a file
	harmless  bool   // the database is in memory or read-only
	included  int
	temporary map[string]bool
}

// runAll evaluates what the options give, or else standard input.
func (s *sqlSession) runAll(a *Args, texts ...string) string {
	s.temporary = map[string]bool{}
	texts = append(a.Values("sql-text"), texts...)
	for _, name := range a.Values("sql-file") {
		texts = append(texts, s.c.Content(name))
	}
	if len(texts) == 0 {
		texts = []string{s.c.Stdin}
	}
	for _, text := range texts {
		s.run(text)
	}
	return action.Unknown
}

func (s *sqlSession) run(text string) {
	scanner := sqlScanner{dialect: s.dialect, text: text, temporary: s.temporary, destroys: s.destroys, changes: s.changes, command: s.command}
	scanner.scan()
}

func (s *sqlSession) destroys(detail string) {
	if !s.harmless {
		s.c.Do(action.Action{Kind: action.Destroy, Detail: action.Show(detail), Path: s.file})
	}
}

func (s *sqlSession) changes() {
	if !s.harmless {
		s.c.Keep(s.file)
	}
}

// command evaluates a client's own command, such as \i or .shell.
func (s *sqlSession) command(line string) {
	const maxIncludes = 16 // a file may include itself
	name, rest, _ := strings.Cut(line, " ")
	file := s.c.expandHome(strings.Trim(rest, ` '";`))
	switch name {
	case "!", "shell", "system":
		s.c.Host.Shell(s.c, rest)
	case "i", "ir", "include", ".", "read":
		if s.c.Read(file); s.included < maxIncludes {
			s.included++
			s.run(s.c.Content(file))
		}
	case "o", "out", "output", "once", "backup", "save":
		s.c.Write(file)
	case "import":
		file, _, _ = strings.Cut(file, " ")
		s.c.Read(file)
	}
}
