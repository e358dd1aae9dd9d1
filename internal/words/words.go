// Package words converts between a command's words and its shell text, for
// text so plain that no shell parser is needed.
package words

import (
	"strings"

	"github.com/mattn/go-shellwords"
)

// Split returns the words of text, as a shell would see them. It reports false
// for anything but a plain word list: text with no shell syntax besides spaces
// and quotes.
func Split(text string) ([]string, bool) {
	var quote byte
	for i := range len(text) {
		switch c := text[i]; {
		case c < ' ' || c > '~' || c == '\\' || c == '$' || c == '`':
			return nil, false
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c != ' ' && !bare(c):
			return nil, false
		}
	}
	list, err := new(shellwords.Parser).Parse(text)
	return list, err == nil && quote == 0
}

// bare reports whether c means itself outside quotes.
func bare(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("_-./:,+@%=", c) >= 0
}

// Quote returns word as text that any POSIX shell reads back as that one word.
func Quote(word string) string {
	plain := word != "" && word[0] != '='
	for i := 0; plain && i < len(word); i++ {
		plain = bare(word[i])
	}
	if plain {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join returns the shell text of a command.
func Join(argv []string) string {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
