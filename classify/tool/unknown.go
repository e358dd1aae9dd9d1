package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// outputOptions name a destination in nearly every program that has them.
var outputOptions = []string{
	"-o", "--output", "--out", "--outfile", "--out-file", "--output-file", "--outdir", "--out-dir", "--output-dir", "--dest", "--destination", "--log-file",
}

// runUnknown reports a program that has no row, and what the shape of its
// arguments suggests. Only whole words count, never a part of a sentence.
func runUnknown(c Call) string {
	c.Report(action.Opaque, action.Show(c.Name()))
	words, option := c.Argv[1:], ""
	for i, word := range words {
		if word == "--" && i+1 < len(words) && startsCommand(words[i+1:]) {
			return c.Start(words[i+1:])
		}
		if strings.HasPrefix(word, "-") {
			var attached bool
			if option, word, attached = strings.Cut(word, "="); !attached {
				continue
			}
		}
		guess(c, option, word)
		option = ""
	}
	return c.Filtered()
}

// startsCommand reports whether the words after "--" look like a command with
// arguments, as in "doppler run -- npm publish".
func startsCommand(words []string) bool { return len(words) > 1 && lookup(words[0]) != nil }

// guess reports what a word suggests. option is the one before it, or "".
func guess(c Call, option, word string) {
	if word == "" || !action.Known(word) || strings.ContainsAny(word, " \t\n") || strings.Contains(option, "exclude") || strings.Contains(option, "ignore") {
		return
	}
	if scheme, _, isURL := cutScheme(word); isURL {
		// After another option a URL is often only text, such as a link to put in a page.
		if addr := ParseURL(word); addr.Host != "" && schemePorts[scheme] != 0 && (!strings.HasPrefix(option, "--") || namesServer(option)) {
			c.Do(action.Action{Kind: action.Connect, Host: addr.Host, Port: addr.Port, Guessed: true})
		}
		return
	}
	switch {
	case !strings.ContainsAny(word, "./_"):
	case slices.Contains(outputOptions, option):
		c.OnFile(word, action.Action{Kind: action.Write, Keeps: true, Guessed: true})
	default:
		c.OnFile(word, action.Action{Kind: action.Read, Guessed: true})
	}
}

func namesServer(option string) bool {
	return slices.Contains([]string{"--url", "--uri", "--endpoint", "--server", "--host", "--proxy", "--remote", "--upload", "--to", "--from", "--webhook"}, option)
}
