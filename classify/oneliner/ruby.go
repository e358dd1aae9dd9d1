package oneliner

import (
	"strings"
	"sync"
)

// Ruby returns the table for Ruby.
func Ruby() *Language { return ruby() }

var ruby = sync.OnceValue(func() *Language {
	return &Language{
		name:          "Ruby",
		lineComments:  []string{"#"},
		documentation: [2]string{"=begin", "=end"},
		quotes: map[byte]quote{
			'\'': {escapes: quoteOnly}, '"': {holes: hashBrace}, '`': {holes: hashBrace, makes: commandGroup},
		},
		sigils:      "$@",
		heredoc:     "<<",
		literal:     rubyLiteral,
		regexes:     true,
		blocks:      ended,
		lines:       true,
		concat:      "+",
		members:     setOf(". :: &."),
		bareCalls:   true,
		connectives: setOf("and or if unless while until rescue then"),
		forms:       table(map[string]form{"not": skipped, "return": (*reader).expression}),
		synonyms: table(map[string]string{
			"Kernel":                            global,
			"ENV":                               environment,
			"IO":                                "File",
			"Pathname":                          pathType,
			"Process.spawn":                     "spawn",
			"HTTParty Faraday RestClient Excon": "HTTP",
		}),
		properties: table(map[string]effect{"STDIN $stdin ARGF": stdin, "ARGV": arguments()}),
		calls: table(commonMethods, rubyFiles, map[string]effect{
			"system exec spawn Process.exec File.popen PTY.spawn":       runsEither,
			"Open3.{capture2,capture2e,capture3,popen2,popen2e,popen3}": runsEither,
			"Open3.pipeline":                    forEach(runsScript),
			"eval instance_eval":                evaluates,
			"include":                           func(c call) value { return c.importAll(c.arg(0)) },
			"load":                              includes,
			"Base64.{decode64,strict_decode64}": decodesBase64,
			"gets":                              stdin,
			"format sprintf":                    printsFormat,
			".join":                             joinsList,
			".sub":                              replaces,
			".shellsplit Shellwords.{split,shellsplit}": splitsWords,
			".shellescape Shellwords.escape":            quotesWord,
			environment + ".fetch":                      getsEnv,
			"Dotenv.{load,parse}":                       loadsDotenv,

			"URI URI.parse": makes("<uri>", plain),
			"URI.open <uri>.{open,read} HTTP.{get,post,put,patch,delete,head}": fetches,
			"Net.HTTP.{get,get_response,get_print,post,post_form}":             connects("http"),
			"Net.HTTP.{start,new}":                               connects("http"),
			"TCPSocket.{new,open} Socket.tcp Net.FTP.{new,open}": connects("tcp"),
			"<uri>.{host,hostname}":                              plain, // connects takes a URL too
		}),
	}
})

var rubyFiles = map[string]effect{
	"open":                                  rubyOpen,
	"File.{open,new}":                       opens,
	"File.{read,binread,readlines,foreach}": reads,
	"{YAML,JSON}.load_file CSV.{read,foreach}": parses,
	"File.{write,binwrite}":                    writes,
	"File.truncate":                            truncates,
	"File.rename":                              renames,
	"File.copy_stream":                         copies,
	"File.{delete,unlink} Dir.{rmdir,delete,unlink} FileUtils.{rm,rm_f,remove,remove_file,safe_unlink,rmdir}": forEach(removes),
	"FileUtils.{rm_r,rm_rf,rmtree,remove_dir,remove_entry,remove_entry_secure}":                               forEach(removesTree),
	"Dir.mkdir": keeps,
	"FileUtils.{touch,mkdir,mkdir_p,makedirs,mkpath}":       forEach(keeps),
	"File.chmod FileUtils.{chmod,chmod_R}":                  after(1, forEach(keeps)),
	"File.chown FileUtils.{chown,chown_R}":                  after(2, forEach(keeps)),
	"File.{symlink,link} FileUtils.{ln,ln_s,ln_sf,symlink}": links,
	"FileUtils.{cp,copy,copy_file,install}":                 cp,
	"FileUtils.{cp_r,copy_entry}":                           cpRecursive,
	"FileUtils.{mv,move}":                                   mv,
	"Dir.chdir FileUtils.{cd,chdir}":                        changesDir,
	"Dir.{pwd,getwd} FileUtils.pwd":                         workingDir,
	"Dir.home":                                              home,
	"Dir.tmpdir":                                            tempDir,
	"Dir.mktmpdir":                                          makes(temporaryType, newTempDir),
	"Dir.{glob,[]}":                                         globs,
	"File.join":                                             appendsPaths,
	"File.dirname":                                          parent,
	"File.basename":                                         baseName,
	"File.{expand_path,absolute_path,realpath}":             expandsPath,

	pathType + "{,.new,.join}":                       makes(pathType, joins),
	pathType + ".{expand_path,realpath}":             makes(pathType, expandsPath),
	pathType + ".{read,binread,readlines,each_line}": reads,
	pathType + ".{write,binwrite}":                   writes,
	pathType + ".open":                               opens,
	pathType + ".{delete,unlink,rmdir}":              removes,
	pathType + ".rmtree":                             removesTree,
	pathType + ".rename":                             renames,
	pathType + ".{mkdir,mkpath}":                     keeps,
}

// expandsPath is File.expand_path(name, folder).
func expandsPath(c call) value {
	parts := []string{c.expandHome(c.file())}
	if dir, ok := c.given(1); ok {
		parts = []string{c.expandHome(dir.text), parts[0]}
	}
	return text(c.absolute(c.joinPaths(parts, true)))
}

// rubyOpen is Kernel.open, which also runs "|command" and fetches URLs.
func rubyOpen(c call) value {
	if script, ok := strings.CutPrefix(c.file(), "|"); ok {
		return c.start(Command{Script: script})
	}
	if isURL(c.file()) {
		return fetches(c)
	}
	return opens(c)
}

var percentQuotes = map[byte]quote{
	'q': {escapes: quoteOnly},
	'Q': {holes: hashBrace},
	'x': {holes: hashBrace, makes: commandGroup},
	'w': {escapes: quoteOnly, makes: wordsGroup},
	'W': {holes: hashBrace, makes: wordsGroup},
	'i': {escapes: quoteOnly, makes: wordsGroup},
	'r': {holes: hashBrace, escapes: raw},
}

// rubyLiteral reads %w(...) and its kin, symbols, $', and the words that open
// and close a block.
func rubyLiteral(l *lexer) bool {
	switch c := l.at(0); {
	case c == '%':
		return rubyPercent(l)
	case c == ':' && isWordByte(l.at(1)) && !isWordByte(l.at(-1)) && l.at(-1) != ':':
		l.pos++
		l.emit(piece, l.wordLength(l.pos))
	case c == '$' && l.at(1) != 0 && !isWordByte(l.at(1)), c == '?' && !l.afterValue && strings.IndexByte(`'"#/`, l.at(1)) >= 0:
		l.emit(opaque, 2)
	case isWordByte(c) && !isDigit(c):
		rubyWord(l)
	default:
		return false
	}
	return true
}

func rubyPercent(l *lexer) bool {
	letter := l.at(1)
	q, lettered := percentQuotes[letter]
	switch {
	case !l.expectsOperand():
		return false
	case lettered && l.at(2) > ' ' && !isWordByte(l.at(2)):
		l.pos += 2
	case closers[letter] != "":
		q = percentQuotes['Q']
		l.pos++
	default:
		return false
	}
	if letter == 'r' {
		l.discard(func() { l.delimited(q) })
	} else {
		l.delimited(q)
	}
	return true
}

var (
	alwaysOpens = setOf("do def class module begin case for")
	mayOpen     = setOf("if unless while until") // unless they follow a statement
	takesDo     = setOf("while until for")
)

func rubyWord(l *lexer) {
	n := l.wordLength(l.pos)
	if (l.at(n) == '?' || l.at(n) == '!') && l.at(n+1) != '=' {
		l.emit(word, n+1)
		return
	}
	name, block := l.src[l.pos:l.pos+n], l.innermost()
	switch {
	case l.at(-1) == '.' || l.at(n) == ':':
		l.word()
	case name == "end" && block.kind == endBlock:
		l.pos += n
		l.close()
	case name == "do" && block.kind == endBlock && takesDo[l.src[block.start:block.end]] && l.sameLine(block):
		l.emit(terminator, n)
	case alwaysOpens[name], mayOpen[name] && !l.afterValue:
		l.push(endBlock, n)
	default:
		l.word()
	}
}

// sameLine reports whether t is a little earlier in the statement being read.
func (l *lexer) sameLine(t token) bool {
	return l.pos-int(t.end) < shortText && !strings.ContainsAny(l.src[t.end:l.pos], "\n;")
}

// atBlock reports whether a Ruby block comes next.
func (c *cursor) atBlock() bool { return c.peek().kind == curlies || c.is("do") }

// rubyBlock reads "|PARAMETERS| BODY" as a function.
func (r *reader) rubyBlock(c cursor) value {
	params := parameterNamed("it")
	if c.accept("|") {
		params = r.parameters(c.until("|"))
		c.take()
	}
	return r.define(params, c)
}

// endBlock reads what is between a reserved word and its "end".
func (r *reader) endBlock(opener string, c cursor) value {
	switch opener {
	case "do":
		return r.rubyBlock(c)
	case "for":
		targets := r.targets(c.until("in"))
		c.accept("in")
		over := r.block(c.until(";"))
		r.loop(targets, over, c)
	case "def":
		name := dotted(&c)
		var params []parameter
		if c.peek().kind == parens {
			params = r.parameters(c.take().inside)
		} else {
			params = r.parameters(c.until(";"))
		}
		r.declare(name, params, c)
	default:
		r.block(c)
	}
	return unknown
}
