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
		lineComments: []string{"//", "#"},
		blockComment: [2]string{"/*", "*/"},
		quotes: map[byte]quote{
			'\'': {escapes: quoteOnly}, '"': {holes: variables}, '`': {holes: variables, makes: commandGroup},
		},
		sigils:  "$",
		heredoc: "<<<",
		literal: phpTag,
		concat:  ".",
		members: setOf("-> ?-> ::"),
		forms: table(map[string]form{
			"function": functionForm, "foreach": forForm,
			"new":                    skipped,
			"return echo print else": returned,
			"if elseif while switch": condition,
			"include include_once require require_once": func(r *reader, c *cursor) value {
				return includes(r.with(r.expression(c)))
			},
		}),
		synonyms: table(map[string]string{"$_ENV $_SERVER": environment}),
		properties: table(map[string]effect{
			"STDIN":   stdin,
			"$argv":   arguments("php"),
			"__DIR__": workingDir,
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
			"sprintf":        printsFormat,
			"implode join":   joinsItems,
			"base64_decode":  decodesBase64,
			"trim":           trims,
			"escapeshellarg": quotesWord,
			"array":          func(c call) value { return listOf(c.args) },

			"file_get_contents file readfile parse_ini_file": loads,
			"stream_get_contents fread fgets":                plain,
			"fopen": func(c call) value {
				if isURL(c.file()) {
					return fetches(c)
				}
				return opens(c)
			},
			"file_put_contents": func(c call) value {
				if c.arg(2).ref == "FILE_APPEND" {
					return keeps(c)
				}
				return writes(c)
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

// phpTag skips the tag that opens code, and the text from the one that closes it.
func phpTag(l *lexer) bool {
	switch {
	case l.has("<?php"):
		l.pos += len("<?php")
	case l.has("?>"):
		l.emit(terminator, len("?>"))
		l.pos = l.find("<?")
	default:
		return false
	}
	return true
}
