package oneliner

import (
	"strings"
	"sync"
)

// PowerShell returns the table for PowerShell. Its names are in lower case.
func PowerShell() *Language { return powershell() }

var powershell = sync.OnceValue(func() *Language {
	return &Language{
		name:         "PowerShell",
		lineComments: []string{"#"},
		blockComment: [2]string{"<#", "#>"},
		quotes:       map[byte]quote{'\'': {escapes: doubled}, '"': {escapes: backticks, holes: variables}},
		sigils:       "$",
		literal:      powershellLiteral,
		lines:        true,
		commands:     true,
		concat:       "+",
		members:      setOf(". ::"),
		keyword:      "=",
		connectives:  setOf("* / % - -f -eq -ne -gt -ge -lt -le -and -or -like -notlike -match -notmatch -contains -in -is -replace -split -join"),
		forms: table(map[string]form{
			"function filter": functionForm, "foreach": forForm,
			"if elseif while switch for until": condition,
			"else try catch finally do param":  ignored,
			"return":                           (*reader).pipeline,
		}),
		properties: table(map[string]effect{
			"$home":  home,
			"$pwd":   workingDir,
			"$args":  arguments(),
			"$input": stdin,
			"$null":  gives(text("")),
			"$true":  gives(text("1")),
		}),
		calls: table(commonMethods, cmdlets(), map[string]effect{
			"io.file.read{alltext,alllines,allbytes,lines} io.file.open{read,text}": reads,
			"io.file.writeall{text,lines,bytes} io.file.create{,text}":              writes,
			"io.file.appendall{text,lines} io.directory.createdirectory":            keeps,
			"io.file.delete":                     removes,
			"io.directory.delete":                removesTree,
			"io.{file,directory}.move":           renames,
			"io.file.copy":                       copies,
			"io.path.combine":                    joins,
			"io.path.gettemppath":                tempDir,
			"environment.getenvironmentvariable": getsEnv,
			"scriptblock.create":                 evaluates,
			"diagnostics.process.start": func(c call) value {
				return c.start(Command{Script: c.joinWith(" ", words(c.args...)).text})
			},
			"net.{webclient,http.httpclient}.new":    newClient,
			"net.{webrequest,httpwebrequest}.create": fetches,
			"net.sockets.tcpclient.new":              connects("tcp"),
			clientType + ".{downloadstring,downloaddata,openread,uploadstring,uploaddata,getasync,getstringasync,postasync}": after(1, fetches),
			clientType + ".downloadfile": after(1, downloads),
			clientType + ".uploadfile": func(c call) value {
				c.read(c.last().text)
				return fetches(c.from(1))
			},
			".replace": replaces,
		}),
	}
})

// powershellLiteral reads what PowerShell has in place of names and most
// operators: bare words, which end only at white space or punctuation.
func powershellLiteral(l *lexer) bool {
	c, next := l.at(0), l.at(1)
	attached := l.afterValue && !l.spaced
	switch {
	case c == '`' && (next == '\n' || next == '\r'):
		l.skipPast("\n")
		l.spaced = true
	case c == '@' && (next == '"' || next == '\''):
		q := l.lang.quotes[next]
		if q.holes == noHoles {
			q.escapes = verbatim
		}
		l.skipPast("\n")
		l.quoted(q, "", "\n"+string(next)+"@")
	case (c == '@' || c == '$') && next == '(':
		l.push(parens, 2)
	case c == '@' && next == '{':
		l.push(curlies, 2)
	case c == '$' && (isWordByte(next) || next == '{'),
		c == '@' && isWordByte(next) && l.bareWordLength() == 1+l.wordLength(l.pos+1):
		l.emit(variable, l.variableLength())
	case attached && (c == '.' && isWordByte(next) || l.has("::")):
		l.operator()
		l.emit(word, l.wordLength(l.pos))
	case c == '>' || next == '>' && (isDigit(c) || c == '*'):
		n := 1
		for l.at(n) == '>' || l.at(n) == '&' || l.at(n-1) == '&' && isDigit(l.at(n)) {
			n++
		}
		l.emit(operator, n)
	case strings.IndexByte("(){}[];,|&=+'\"", c) >= 0:
		return false
	default:
		l.emit(word, l.bareWordLength())
	}
	return true
}

func (l *lexer) bareWordLength() int {
	n := 1
	for l.at(n) > ' ' && strings.IndexByte("(){}];,|&'\"$>", l.at(n)) < 0 {
		if l.at(n) == '=' && l.innermost().kind == curlies && l.at(0) != '-' {
			break // a key
		}
		n++
	}
	return n
}

// typeName returns the name that the table has for a .NET type.
func typeName(name string) string { return strings.TrimPrefix(strings.ToLower(name), "system.") }
