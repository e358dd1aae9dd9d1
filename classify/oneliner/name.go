package oneliner

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// environment is the name of the object that holds the environment variables.
const environment = "<env>"

// A binding is a variable's earlier state.
type binding struct {
	name  string
	value value
	bound bool
}

// identifier reads what starts with a word or a variable.
func (r *reader) identifier(c *cursor, t token) value {
	name := r.name(c, t)
	if form := r.Language.forms[name]; form != nil {
		return form(r, c)
	}
	if r.atArrow(c) {
		return r.arrow(c, parameterNamed(name))
	}
	v := r.lookup(name)
	isModule := 'A' <= name[0] && name[0] <= 'Z' && r.Language.members[c.symbol()] // URI.open, not URI(text)
	if t.kind == word && r.Language.bareCalls && !isModule && !c.is("=") && !c.is("=>") && r.callable(v) {
		return r.apply(c, v, nil)
	}
	v.from = name
	if r.Language.commands && strings.HasPrefix(name, "$env:") {
		return r.member(r.resolve(environment), strings.ToUpper(name[len("$env:"):]))
	}
	return v
}

// lookup returns what a name stands for: a variable, or else part of the library.
func (r *reader) lookup(name string) value {
	if v, ok := r.vars[name]; ok {
		return v
	}
	for _, module := range r.wildcards {
		if v := r.resolve(module + "." + name); v.shape != named || r.callable(v) || v.ref == environment {
			return v
		}
	}
	return r.resolve(name)
}

// resolve returns the part of the library that has a qualified name.
func (r *reader) resolve(ref string) value {
	if len(ref) > maxRefLength {
		return unknown
	}
	if same, ok := r.Language.synonyms[ref]; ok {
		ref = same
	}
	if property := r.Language.properties[ref]; property != nil {
		return property(call{r, nil})
	}
	return value{shape: named, ref: ref, text: action.Unknown}
}

func (r *reader) callable(v value) bool {
	return v.fn != nil || v.shape == named && r.Language.calls[v.ref] != nil
}

// methodMark starts the name that a method of the program is stored under, so
// that it hides no function.
const methodMark = "."

// selector reads a member's name, and its arguments if it is called.
func (r *reader) selector(c *cursor, of value) value {
	if c.peek().kind != word {
		return of // a?.[0], $a->{b}
	}
	name := r.name(c, c.take().token)
	called := c.peek().kind == parens || r.Language.bareCalls && !c.is("=")
	if own := r.vars[methodMark+name]; called && own.fn != nil && (of.from == "self" || of.from == "cls") {
		return r.apply(c, own, nil)
	}
	if of.shape != named && called {
		if method := r.method(of, name); method != "" {
			return r.apply(c, value{shape: named, ref: method}, &of)
		}
	}
	v := r.member(of, name)
	switch {
	case called && of.ref == environment && r.Language.calls[environment+"."+name] != nil:
		return r.apply(c, r.resolve(environment+"."+name), nil)
	case called && (r.callable(v) || r.Language.commands || r.Language.blocks == ended && c.atBlock()):
		return r.apply(c, v, nil)
	}
	return v
}

// method returns the name in the library of a method of v, or "".
func (r *reader) method(v value, name string) string {
	if v.shape == object && r.Language.calls[v.ref+"."+name] != nil {
		return v.ref + "." + name
	}
	if r.Language.calls["."+name] != nil {
		return "." + name
	}
	return ""
}

// member returns a member of v without calling it.
func (r *reader) member(v value, name string) value {
	if len(name) > maxRefLength || !action.Known(name) {
		return derived(v)
	}
	switch {
	case v.ref == environment:
		return value{text: r.getenv(name), from: environment + name}
	case v.ref == global:
		return r.resolve(name)
	case v.shape == named:
		return r.resolve(v.ref + "." + name)
	case v.shape == object:
		if property := r.Language.properties[v.ref+"."+name]; property != nil {
			return property(r.with(v))
		}
	case v.shape == list, v.blank():
		return r.subscript(v, []value{text(name)})
	}
	return derived(v)
}

// getenv returns a variable's value. One that is not set is unknown, since the
// program may have loaded it from anywhere.
func (r *reader) getenv(name string) string {
	if v, ok := r.env[name]; ok {
		return v
	}
	if v, ok := r.host.Getenv(name); ok {
		return v
	}
	return action.Unknown
}

// maxVariables is the number of environment variables that a program can set.
const maxVariables = 256

func (r *reader) setenv(name, v string) {
	if r.env == nil {
		r.env = map[string]string{}
	}
	if _, ok := r.env[name]; ok || len(r.env) < maxVariables {
		r.env[name] = v
	}
}

// fieldOf names the place of a field in a map variable.
func fieldOf(name, key string) string {
	if name == "" || strings.Contains(name, " ") || len(name)+len(key) > maxRefLength {
		return ""
	}
	return name + " " + key
}

// assign stores v where target was read from, or takes it apart if target is a
// pattern.
func (r *reader) assign(target, v value) {
	if target.from != "" || target.shape != list {
		r.set(target.from, v)
		return
	}
	if !r.mayCopy(len(target.items)) || !r.enter() {
		return
	}
	defer r.leave()
	for i, part := range target.items {
		switch {
		case part.key != "":
			r.assign(part, r.member(v, part.key))
		case v.shape == list && i < len(v.items):
			r.assign(part, v.items[i])
		default:
			r.assign(part, derived(v))
		}
	}
}

// set stores v in a variable, an environment variable or a field.
func (r *reader) set(name string, v value) {
	v = v.detached()
	if variable, ok := strings.CutPrefix(name, environment); ok {
		r.setenv(variable, v.text)
		return
	}
	if owner, key, ok := strings.Cut(name, " "); ok {
		v.key = key
		fields := r.vars[owner]
		if fields.shape != list {
			fields = listOf(nil)
		}
		name, v = owner, r.add(fields, listOf([]value{v}))
	}
	if name == "" {
		return
	}
	if r.functions > 0 {
		old, bound := r.vars[name]
		r.shadowed = append(r.shadowed, binding{name, old, bound})
	}
	r.vars[name] = v
}

// scoped runs body and then undoes its assignments. Those of downloads stay, as
// callbacks collect a reply in an outer variable.
func (r *reader) scoped(body func()) {
	mark := len(r.shadowed)
	r.functions++
	body()
	r.functions--
	for _, b := range slices.Backward(r.shadowed[mark:]) {
		switch now := r.vars[b.name]; {
		case b.bound && now.downloaded():
		case b.bound:
			r.vars[b.name] = b.value
		default:
			delete(r.vars, b.name)
		}
	}
	r.shadowed = r.shadowed[:mark]
}

// targets returns the variables of a loop or of an assignment, in order.
func (r *reader) targets(c cursor) []value {
	var all []value
	for c.more() {
		switch n := c.take(); {
		case n.kind == parens || n.kind == brackets || n.kind == curlies:
			all = append(all, listOf(r.targets(n.inside)))
		case (n.kind == word || n.kind == variable) && r.Language.forms[c.text(n.token)] == nil:
			all = append(all, value{from: r.name(&c, n.token)})
		}
	}
	return all
}
