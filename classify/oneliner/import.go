package oneliner

import (
	"strings"

	"agentrelay/classify/action"
)

// maxWildcards is the number of "import *" that are followed.
const maxWildcards = 16

// importAll makes every member of a module a top-level name.
func (r *reader) importAll(module value) value {
	if len(r.wildcards) < maxWildcards {
		r.wildcards = append(r.wildcards, module.ref)
	}
	return unknown
}

// importNames binds the members of a module that c lists, as "a, b as c".
func (r *reader) importNames(module value, c cursor) {
	for c.more() {
		if n := c.take(); n.kind == word {
			name := c.text(n.token)
			v := r.member(module, name)
			if c.accept("as") {
				name = c.text(c.take().token)
			}
			r.set(name, v)
		}
	}
}

// imports returns the module that its first argument names.
func imports(c call) value { return c.module(c.arg(0).text) }

func (r *reader) module(name string) value {
	if action.IsDownloaded(name) || strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://") {
		return r.evaluate(r.fetch(name).text)
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "node:"), "npm:")
	return r.resolve(name)
}

// evaluates reads its first argument as code.
func evaluates(c call) value {
	source := c.arg(0).text
	if source == action.Unknown || !c.afford(8*len(source)) || !c.enter() {
		return unknown
	}
	defer c.leave()
	return c.evaluate(source)
}

// includes runs the file or the URL that its first argument names.
func includes(c call) value {
	name := c.arg(0).text
	if isURL(name) {
		return c.evaluate(c.fetch(name).text)
	}
	return evaluates(c.with(c.read(name)))
}
