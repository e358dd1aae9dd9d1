package classify

import "strings"

// flags holds a builtin's one-letter options, with their values.
type flags map[byte]string

func (f flags) has(letter byte) bool {
	_, ok := f[letter]
	return ok
}

// cutFlags splits a builtin's arguments. valued lists the options that take a value.
func cutFlags(words []string, valued string) (flags, []string) {
	f := flags{}
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' {
		word := words[0]
		if words = words[1:]; word == "--" {
			break
		}
		for i := 1; i < len(word); i++ {
			if f[word[i]] = ""; strings.IndexByte(valued, word[i]) < 0 {
				continue
			}
			if f[word[i]] = word[i+1:]; i+1 == len(word) && len(words) > 0 {
				f[word[i]], words = words[0], words[1:]
			}
			break
		}
	}
	return f, words
}

func withoutDashes(args list) list {
	if len(args.items) > 0 && args.items[0] == "--" {
		args.items = args.items[1:]
	}
	return args
}

// countArgument returns the optional count of break, continue or shift.
func countArgument(args list) number {
	if len(args.items) == 0 {
		return known(1)
	}
	return decimal(args.items[0])
}

// cutShellOptions reads the first of words, such as "-eo" or "+x", for set or a
// shell's command line. It returns the words that follow it and its values.
func cutShellOptions(words []string, set func(name string, on bool)) []string {
	word, words := words[0], words[1:]
	for _, letter := range word[1:] {
		name := string(letter)
		if (letter == 'o' || letter == 'O') && len(words) > 0 {
			name, words = words[0], words[1:]
		}
		set(name, word[0] == '-')
	}
	return words
}

// startsWithOption reports whether the first of words starts with "-" or "+".
func startsWithOption(words []string) bool {
	return len(words) > 0 && strings.IndexAny(words[0], "-+") == 0
}
