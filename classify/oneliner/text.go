package oneliner

import (
	"encoding/base64"
	"os"
	"strings"

	"agentrelay/classify/action"
	shellwords "agentrelay/internal/words"
)

// commonMethods are the methods of text, lists and open files that have one
// meaning in every language that has them.
var commonMethods = map[string]effect{
	".{toString,to_s,to_str,tostring,decode,encode,read,text,freeze,dup,to_path}": plain,
	".{strip,rstrip,trim,trimEnd,chomp}":                                          trims,
	".split":                                                                      splits,
	".format":                                                                     formats,
	".{replaceAll,gsub}":                                                          replaces,
	".{append,push}":                                                              pushes,
	".{extend,concat}":                                                            concatenates,
	".{each,forEach,map,flatMap}":                                                 each,
	".{write,puts,print,end,writelines}":                                          outputs,
	".{items,entries}":                                                            entries,
	".keys":                                                                       column(0),
	".values":                                                                     column(1),
	".pipe":                                                                       pipes,
	".{copy,to_a}":                                                                same,
}

// editable reports whether text may be searched and rebuilt, and pays for it.
func (c call) editable(s string) bool { return len(s) <= shortText || c.building.spend(len(s)) }

func trims(c call) value {
	if len(c.args) > 1 || !c.editable(c.arg(0).text) {
		return derived(c.args...)
	}
	return text(strings.TrimSpace(c.arg(0).text))
}

func splits(c call) value {
	s := c.arg(0).text
	separator, given := c.given(1, "sep")
	switch {
	case action.Prefix(s) == "" || !c.editable(s):
		return derived(c.args...)
	case !given || separator.text == " ":
		return texts(fields(s))
	case separator.text == "" || !action.Known(separator.text):
		return derived(c.args...)
	}
	return texts(strings.SplitN(s, separator.text, maxItems))
}

// splitsWords is shlex.split.
func splitsWords(c call) value {
	s := c.arg(0).text
	if !c.editable(s) {
		return derived(c.args...)
	}
	if split, ok := shellwords.Split(s); ok {
		return texts(split[:min(len(split), maxItems)])
	}
	return texts(fields(s))
}

// quotesWord is shlex.quote.
func quotesWord(c call) value {
	if s := c.arg(0).text; action.Known(s) && c.editable(s) {
		return text(shellwords.Quote(s))
	}
	return plain(c)
}

func (r *reader) joinWith(separator string, parts []string) value {
	all := make([]string, 0, 2*len(parts))
	for i, part := range parts {
		if i > 0 {
			all = append(all, separator)
		}
		all = append(all, part)
	}
	return text(r.concat(all...))
}

// joinsItems is separator.join(list), and Perl's join(separator, list).
func joinsItems(c call) value { return c.joinWith(c.arg(0).text, words(c.from(1).args...)) }

// joinsList is list.join(separator).
func joinsList(c call) value {
	separator, ok := c.given(1)
	if !ok {
		separator = text("")
	}
	return c.joinWith(separator.text, words(c.arg(0)))
}

func replaces(c call) value {
	s, old := c.arg(0).text, c.arg(1).text
	if old == "" || !action.Known(old) || !c.editable(s) {
		return derived(c.args...)
	}
	return c.joinWith(c.arg(2).text, strings.SplitN(s, old, maxItems))
}

func expandsVariables(c call) value {
	if len(c.file()) > maxPath {
		return unknown
	}
	var size int
	expanded := os.Expand(c.file(), func(name string) string {
		v := c.getenv(name)
		if size += len(v); size > maxPath {
			return action.Unknown
		}
		return v
	})
	return text(expanded)
}

func decodesBase64(c call) value {
	if s := c.arg(0).text; c.editable(s) {
		if data, err := base64.StdEncoding.DecodeString(s); err == nil && action.Known(string(data)) {
			return text(string(data))
		}
	}
	return derived(c.args...)
}

// fields splits text at white space, up to maxItems words.
func fields(s string) []string {
	var all []string
	for field := range strings.FieldsSeq(s) {
		if len(all) == maxItems {
			return append(all, action.Unknown)
		}
		all = append(all, field)
	}
	return all
}
