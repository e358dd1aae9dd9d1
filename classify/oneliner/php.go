package oneliner

import (
	"strings"
	"sync"
)

// PHP returns the table for PHP.
func PHP() *Language { return php() }

var php = sync.OnceValue(func() *Language {
	return &Language{
		name:         "PHP",
		blockComment: [2]string{"/*", "*/"},
		quotes: map[byte]quote{
			'\'': {escapes: quoteOnly}, '"': {holes: variables}, '`': {holes: variables, makes: commandGroup},
		},
		sigils:  "$",
		heredoc: "<<<",
		literal: phpLiteral,
		concat:  ".",
		members: setOf("-> ?-> ::"),
		forms: table(map[string]form{
			"function": functionForm, "fn": phpArrow, "foreach": forForm,
			"new":                    skipped,
			"return echo print else": (*reader).expression,
			"if elseif while switch": condition,
			"include include_once require require_once": func(r *reader, c *cursor) value {
				return includes(r.with(r.expression(c)))
			},
		}),
		synonyms: table(map[string]string{"$_ENV $_SERVER": environment}),
		properties: table(map[string]effect{
			"STDIN":               stdin,
			"$argv":               arguments("php"),
			"__DIR__":             workingDir,
			"DIRECTORY_SEPARATOR": gives(text("/")),
			"PHP_EOL":             gives(text("\n")),
		}),
		calls: table(map[string]effect{
			"system exec shell_exec passthru popen": runsScript,
			"proc_open":                             func(c call) value { return runsEither(c.with(c.arg(0))) },
			"pcntl_exec":                            runsWords,
			"eval":                                  evaluates,
			"getenv":                                getsEnv,
			"putenv": func(c call) value {
				name, v, _ := strings.Cut(c.arg(0).text, "=")
				c.setenv(name, v)
				return unknown
			},
			"define": func(c call) value {
				c.set(c.arg(0).text, c.arg(1))
				return unknown
			},
			"array_map":      phpMap,
			"str_replace":    func(c call) value { return replaces(c.with(c.arg(2), c.arg(0), c.arg(1))) },
			"sprintf":        printsFormat,
			"implode join":   joinsItems,
			"base64_decode":  decodesBase64,
			"trim":           trims,
			"escapeshellarg": quotesWord,
			"array":          func(c call) value { return listOf(c.args) },

			"file_get_contents file readfile parse_ini_file": loads,
			"stream_get_contents fread fgets":                plain,
			"fopen SplFileObject": func(c call) value {
				if isURL(c.file()) {
					return fetches(c)
				}
				return opens(c)
			},
			"file_put_contents": func(c call) value {
				if strings.Contains(c.arg(2, "flags").ref, "FILE_APPEND") {
					return keeps(c)
				}
				return writes(c)
			},
			"error_log": func(c call) value {
				if c.arg(1).text == "3" { // appends to a file
					return keeps(c.from(2))
				}
				return unknown
			},
			"fwrite fputs":            outputs,
			"unlink rmdir":            removes,
			"rename":                  renames,
			"copy":                    copies,
			"symlink link":            links,
			"mkdir touch chmod chown": keeps,
			"chdir":                   changesDir,
			"getcwd":                  workingDir,
			"dirname":                 parent,
			"realpath":                resolves,
			"glob":                    globs,
			"sys_get_temp_dir":        tempDir,

			"curl_init get_headers":          fetches,
			"fsockopen stream_socket_client": connects("tcp"),
			"curl_setopt": func(c call) value {
				if c.arg(1).ref == "CURLOPT_URL" {
					return fetches(c.from(2))
				}
				return unknown
			},
		}),
	}
})

// phpLiteral skips the tag that opens code, the text from the one that closes it,
// and a line comment, which that tag also ends.
func phpLiteral(l *lexer) bool {
	switch {
	case l.has("<?php"):
		l.pos += len("<?php")
	case l.has("?>"):
		l.emit(terminator, len("?>"))
		l.pos = l.find("<?")
	case l.has("//"), l.has("#") && !l.has("#["):
		for l.pos < len(l.src) && l.at(0) != '\n' && !l.has("?>") {
			l.pos++
		}
	default:
		return false
	}
	return true
}

// phpArrow reads "fn (PARAMETERS) => BODY".
func phpArrow(r *reader, c *cursor) value {
	params := r.parameters(c.take().inside)
	c.accept("=>")
	return r.expressionFunction(c, params)
}

// phpMap is array_map, whose function may be given by name.
func phpMap(c call) value {
	callback := c.arg(0)
	if callback.fn == nil {
		callback = c.lookup(callback.text)
	}
	return each(c.with(c.arg(1), callback))
}
