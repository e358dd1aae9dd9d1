package tool

import (
	"slices"
	"strings"
)

// A dialect is how a database client's text departs from standard SQL.
type dialect struct {
	backslashes  bool // they escape within strings, "#" starts a comment, and "/*!" does not
	dollarQuotes bool // $tag$ text $tag$
	// meta starts a command for the client itself, which runs to the end of the
	// line. A dot does so only at the start of a statement.
	meta byte
}

// sqlScanner splits text into statements. Strings and comments stay data.
type sqlScanner struct {
	dialect
	text string // what is left to scan
	// words holds the statement so far: bare words in lower case, a quoted name
	// after a double quote, and "'" for a string.
	words     []string
	temporary map[string]bool // tables that the text itself made as temporary

	destroys func(detail string)
	changes  func()            // a statement changes the database in a lesser way
	command  func(line string) // gets a client's command, without its first byte
}

func (s *sqlScanner) scan() {
	for s.text != "" {
		switch b := s.text[0]; {
		case b == ';':
			s.text = s.text[1:]
			s.endStatement()
		case strings.HasPrefix(s.text, "--"), b == '#' && s.backslashes:
			s.until("\n")
		case strings.HasPrefix(s.text, "/*!") && s.backslashes:
			s.text = strings.TrimLeft(s.text[3:], digits)
		case strings.HasPrefix(s.text, "/*"):
			s.until("*/")
		case b == s.meta && b != 0 && (b != '.' || len(s.words) == 0):
			s.endStatement()
			s.command(strings.TrimSpace(s.until("\n")[1:]))
		case b == '\'' || b == '"' || b == '`':
			s.quoted(b)
		case b == '$' && s.dollarQuotes:
			s.dollarQuoted()
		default:
			s.word()
		}
	}
	s.endStatement()
}

// until takes the text up to end, and skips end.
func (s *sqlScanner) until(end string) (taken string) {
	taken, s.text, _ = strings.Cut(s.text, end)
	return taken
}

func (s *sqlScanner) word() {
	rest := strings.TrimLeft(s.text, wordBytes+"\x00\x01\x02")
	if len(rest) == len(s.text) {
		rest = s.text[1:]
	}
	if word := s.text[:len(s.text)-len(rest)]; strings.TrimSpace(word) != "" {
		s.words = append(s.words, strings.ToLower(word))
	}
	s.text = rest
}

func (s *sqlScanner) quoted(quote byte) {
	s.text = s.text[1:]
	var content string
	if s.backslashes || len(s.words) > 0 && s.words[len(s.words)-1] == "e" {
		content, s.text = cutUnescaped(s.text, quote)
	} else {
		content = s.until(string(quote))
	}
	if quote == '\'' {
		s.words = append(s.words, "'")
	} else {
		s.words = append(s.words, `"`+content)
	}
}

// dollarQuoted skips a string, unless it is the body of DO, which runs at once.
func (s *sqlScanner) dollarQuoted() {
	rest := strings.TrimLeft(s.text[1:], letters+"_")
	if !strings.HasPrefix(rest, "$") {
		s.word()
		return
	}
	tag := s.text[:len(s.text)-len(rest)+1]
	s.text = rest[1:]
	body := s.until(tag)
	if len(s.words) > 0 && s.words[0] == "do" {
		block := *s
		block.text, block.words, block.dollarQuotes = body, []string{"begin"}, false
		block.scan()
	}
	s.words = append(s.words, "'")
}

func (s *sqlScanner) endStatement() {
	words := s.words
	s.words = nil
	if len(words) == 0 {
		return
	}
	// In a block or after a query's definitions, the verb comes later.
	if vocabulary("begin if else for with use go").has(words[0]) || words[0] == "explain" && slices.Contains(words, "analyze") {
		if i := slices.IndexFunc(words, vocabulary("drop truncate delete").has); i >= 0 {
			words = words[i:]
		}
	}
	if detail := s.damage(words); detail != "" {
		s.destroys(detail)
	} else if vocabulary("insert update delete replace create alter drop vacuum").has(words[0]) {
		s.changes()
	}
}

// damage describes the data that a statement destroys, or returns "".
func (s *sqlScanner) damage(words []string) string {
	if len(words) < 2 {
		return ""
	}
	name := objectName(words[1:])
	switch verb, object := words[0], words[1]; {
	case verb == "create" && strings.HasPrefix(object, "temp"):
		s.temporary[name] = true
	case s.temporary[name] && !slices.Contains(words, ","):
	case verb == "drop" && vocabulary("table tables database schema keyspace tablespace").has(object):
		return "drops the " + object + " " + name
	case verb == "drop" && object == "owned":
		return "drops all that a role owns"
	case verb == "truncate" && object != "(", verb == "delete" && matchesEveryRow(words):
		return "empties the table " + name
	case verb == "alter" && object == "table" && dropsData(words):
		return "drops part of the table " + name
	}
	return ""
}

// objectName returns the first word that is not part of a statement's opening.
func objectName(words []string) string {
	for _, word := range words {
		switch word {
		case "table", "tables", "database", "schema", "keyspace", "tablespace", "if", "not", "exists", "from", "only", "temp", "temporary":
		default:
			return strings.TrimPrefix(word, `"`)
		}
	}
	return ""
}

func matchesEveryRow(words []string) bool {
	i := slices.Index(words, "where")
	if i < 0 {
		return !slices.Contains(words, "limit") && !slices.Contains(words, "join")
	}
	condition := strings.Join(words[i+1:], "")
	return condition == "1=1" || condition == "true" || condition == "1"
}

// dropsData reports whether ALTER TABLE drops a column or a partition, rather
// than a constraint, an index or a default.
func dropsData(words []string) bool {
	for i, word := range words[:len(words)-1] {
		if word == "drop" && !vocabulary("constraint index key foreign primary check default not identity expression").has(words[i+1]) {
			return true
		}
	}
	return false
}

// cutUnescaped splits text at the first delimiter that no backslash escapes.
func cutUnescaped(text string, delimiter byte) (before, after string) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case delimiter:
			return text[:i], text[i+1:]
		case '\\':
			i++
		}
	}
	return text, ""
}
