package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() { register(awkTools) }

var awkTools = []Tool{
	{Names: "awk gawk mawk nawk", Style: InOrder, Run: runAwk, Options: "F,field-separator= v,assign= f,file,E,exec=read e,source= i,include= l,load= W= S,sandbox"},
}

func runAwk(c Call, a *Args) string {
	programs, files := a.Values("e"), a.Operands
	for _, name := range a.Values("f") {
		programs = append(programs, c.Content(name))
	}
	if len(programs) == 0 {
		programs, files = []string{a.Operand(0)}, a.From(1)
	}
	program := strings.Join(programs, "\n")
	if !a.Has("S") && (strings.ContainsAny(program, "|><") || strings.Contains(program, "system")) {
		p := awkProgram{c: c, tokens: awkTokens(program), variables: map[string]string{}}
		for _, assignment := range a.Values("v") {
			name, value, _ := strings.Cut(assignment, "=")
			p.variables[name] = value
		}
		p.scan()
	}
	a.inputs = nil
	for _, word := range files {
		if name, _, assigns := strings.Cut(word, "="); assigns && strings.Trim(name, wordBytes) == "" {
			continue
		}
		if a.apply(c, roleRead, word); strings.HasPrefix(a.Value("i"), "inplace") {
			c.Write(word)
		}
	}
	if c.Stdin == processList {
		return selectProcesses(program, false)
	}
	return c.Filtered(a.inputs...)
}

const wordBytes = letters + digits + "_"

// An awkToken is a word, an operator, or the value of a string.
type awkToken struct {
	text   string
	quoted bool
}

func (t awkToken) isWord() bool {
	return !t.quoted && t.text != "" && strings.Contains(wordBytes+"$", t.text[:1])
}

// awkTokens splits a program, leaving out comments and regular expressions.
func awkTokens(text string) []awkToken {
	var tokens []awkToken
	rest := sedScript{text: text}
	afterValue := false // a slash here divides
	for rest.text != "" {
		start := rest.text
		var t awkToken
		switch b := rest.next(); {
		case b == ' ' || b == '\t':
			continue
		case b == '#':
			rest.line()
			t.text = "\n"
		case b == '"':
			t = awkToken{expandEscapes(strings.ReplaceAll(rest.delimited('"', false), `\"`, `"`), false), true}
		case b == '/' && !afterValue:
			rest.delimited('/', false)
			t.text = "0"
		case strings.IndexByte(wordBytes+"$", b) >= 0:
			rest.text = strings.TrimLeft(rest.text, wordBytes+".")
			t.text = start[:len(start)-len(rest.text)]
		case strings.IndexByte("|><=", b) >= 0 && rest.text != "" && (rest.text[0] == b || rest.text[0] == '='):
			t.text, rest.text = start[:2], start[2:]
		default:
			t.text = start[:1]
		}
		tokens = append(tokens, t)
		afterValue = t.quoted || t.isWord() && t.text != "print" || t.text == ")" || t.text == "]"
	}
	return tokens
}

// awkProgram finds the calls of system and the redirections.
type awkProgram struct {
	c         Call
	tokens    []awkToken
	variables map[string]string
}

func (p *awkProgram) is(i int, text string) bool {
	return i >= 0 && i < len(p.tokens) && !p.tokens[i].quoted && p.tokens[i].text == text
}

func (p *awkProgram) scan() {
	depth, printAt, printDepth := 0, -1, 0
	for i, t := range p.tokens {
		if t.quoted {
			continue
		}
		redirects := printAt >= 0 && depth == printDepth
		switch {
		case t.text == "(":
			depth++
		case t.text == ")":
			depth--
		case t.text == "print" || t.text == "printf":
			printAt, printDepth = i, depth
		case t.text == ";" || t.text == "\n" || t.text == "}":
			printAt = -1
		case t.text == "=" && i > 0 && p.tokens[i-1].isWord():
			p.variables[p.tokens[i-1].text] = p.value(i + 1)
		case t.text == "system" && p.is(i+1, "("):
			p.c.Host.Shell(p.c, p.value(i+2))
		case t.text == "|" && p.is(i+1, "getline"):
			p.c.Host.Shell(p.c, p.valueBefore(i))
		case t.text == "<" && (p.is(i-1, "getline") || p.is(i-2, "getline")):
			p.c.Read(p.value(i + 1))
		case redirects:
			p.redirect(i, printAt)
		}
	}
}

func (p *awkProgram) redirect(i, printAt int) {
	switch p.tokens[i].text {
	case "|":
		piped := p.c
		piped.Stdin = p.value(printAt + 1)
		p.c.Host.Shell(piped, p.value(i+1))
	case ">", ">>":
		name := p.value(i + 1)
		if action.Prefix(name) == "" {
			name = "./" + name // made of fields, which are seldom whole paths
		}
		p.c.OnFile(name, action.Action{Kind: action.Write, Keeps: p.is(i, ">>")})
	}
}

// maxConcatenation bounds the parts of one value, and so the work for it.
const maxConcatenation = 32

// value evaluates the concatenation that starts at token i.
func (p *awkProgram) value(i int) string {
	if p.is(i, "(") {
		i++
	}
	text := ""
	for end := min(i+maxConcatenation, len(p.tokens)); i < end; i++ {
		t := p.tokens[i]
		known, assigned := p.variables[t.text]
		switch {
		case p.is(i, "ENVIRON") && p.is(i+3, "]") && p.tokens[i+2].quoted:
			text += p.c.Getenv(p.tokens[i+2].text)
			i += 3
		case t.quoted:
			text += t.text
		case !t.isWord():
			return text
		case assigned && len(text)+len(known) < 4096:
			text += known
		default:
			text += p.c.Filtered()
		}
	}
	return text
}

// valueBefore evaluates the concatenation that ends before token end.
func (p *awkProgram) valueBefore(end int) string {
	if p.is(end-1, ")") {
		end--
	}
	start := end
	for start > 0 && end-start < maxConcatenation && (p.tokens[start-1].quoted || p.tokens[start-1].isWord()) {
		start--
	}
	return p.value(start)
}
