package oneliner

import "strings"

// A Language describes a programming language to the tokenizer and the reader.
type Language struct {
	name string

	// How it is spelled.

	lineComments []string
	blockComment [2]string
	// documentation holds the words that, at the start of a line, open and close
	// text that is not code.
	documentation [2]string
	quotes        map[byte]quote
	// sigils are the characters that start a variable's name.
	sigils string
	// heredoc is the operator that starts one, or "".
	heredoc string
	// literal reads a form that only this language has, and reports whether
	// there was one at the tokenizer's position. It may be nil.
	literal func(*lexer) bool
	regexes bool
	blocks  blockStyle
	// lines means that a line break ends a statement.
	lines bool
	// commands means that a bare word starts a command, as in a shell. Names are
	// then case-insensitive.
	commands bool

	// How it is read.

	// concat is the operator that joins text.
	concat string
	// members are the operators that select a member.
	members set
	// keyword is the operator between the name of an argument and its value,
	// besides ":" and "=>".
	keyword string
	// bareCalls means that calls need no parentheses.
	bareCalls bool
	// arrows means JavaScript's x => y, tag`text` and {a} for {a: a}.
	arrows bool
	// topics means Perl's $_ and @_, its trailing loops and its $hash{key}.
	topics bool
	// forms are the reserved words that start a construct.
	forms map[string]form
	// connectives are the reserved words that stand between two expressions.
	connectives set

	// What its library does. Names are qualified with dots. One that starts with
	// a dot is a method of any value.

	calls      map[string]effect
	properties map[string]effect
	// synonyms maps a module or an object to the name that calls uses for it.
	synonyms map[string]string
}

// A blockStyle says how a language marks the body of a function or a loop.
type blockStyle uint8

const (
	braced blockStyle = iota
	indented
	ended // by the word "end"
)

// A quote describes one kind of string.
type quote struct {
	escapes escapeStyle
	holes   holeStyle
	// makes is the kind of token that holds the pieces: stringGroup unless set.
	makes kind
}

// An escapeStyle says which escapes a string has.
type escapeStyle uint8

const (
	backslashes escapeStyle = iota // \n, \x41 and the rest
	quoteOnly                      // \' and \\
	raw                            // a backslash protects a quote, and stays
	verbatim                       // none
	doubled                        // ''
	backticks                      // `n and ""
)

// A holeStyle says how a string embeds code.
type holeStyle uint8

const (
	noHoles     holeStyle = iota
	braces                // {code}
	dollarBrace           // ${code}
	hashBrace             // #{code}
	variables             // $name, and the language's longer forms
)

// global is the name of the object whose members are the top-level names.
const global = "<global>"

type set map[string]bool

func setOf(words string) set { return table(map[string]bool{words: true}) }

// table joins rows whose keys list names, separated by spaces. A name may have
// one group of alternatives: "os.{remove,unlink}".
func table[T any](groups ...map[string]T) map[string]T {
	all := map[string]T{}
	for _, rows := range groups {
		for names, row := range rows {
			for name := range strings.FieldsSeq(names) {
				before, rest, _ := strings.Cut(name, "{")
				choices, after, _ := strings.Cut(rest, "}")
				for choice := range strings.SplitSeq(choices, ",") {
					all[before+choice+after] = row
				}
			}
		}
	}
	return all
}
