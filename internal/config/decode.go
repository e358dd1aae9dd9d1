package config

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"agentrelay/internal/yamltree"
)

// A decoder fills a Config from YAML, and passes over nothing.
type decoder struct {
	// lines gives the line of each value, by a key such as "network.allow[2]".
	lines map[string]int
}

func (d *decoder) document(text []byte, into *Config) error {
	documents, err := yamltree.Parse(text)
	if fault, ok := errors.AsType[*yamltree.Error](err); ok {
		return syntaxError(text, fault.Line, fault.Cause)
	}
	documents = slices.DeleteFunc(documents, func(d yamltree.Document) bool { return d.Root.IsNull() })
	switch len(documents) {
	case 0:
		return nil
	case 1:
		return d.value(documents[0].Root, reflect.ValueOf(into).Elem(), "")
	}
	return errorAt(documents[1].Line, "a second document starts here; remove the --- and merge the two")
}

func (d *decoder) value(node yamltree.Node, into reflect.Value, key string) error {
	d.lines[key] = node.Line
	switch {
	case node.Tag() != "":
		return errorAt(node.Line, "%s: YAML reads %s as a tag; put the value in quotes", key, node.Tag())
	case node.IsNull():
		if into.Kind() == reflect.Struct || into.IsZero() {
			return nil
		}
		return errorAt(node.Line, "%s has no value; give it one ([] is an empty list), or remove the key to get the default", key)
	case into.Kind() == reflect.Struct:
		return d.section(node, into, key)
	case isList(into):
		return d.list(node, into, key)
	case !node.IsScalar():
		return errorAt(node.Line, "%s takes a single value; if it holds a colon or a bracket, put it in quotes", key)
	case strings.IndexAny(node.Text(), "“”„‘’") == 0:
		return errorAt(node.Line, "%s: YAML takes curly quotes for part of the value; type straight ones", key)
	}
	if err := setScalar(into, node.Text()); err != nil {
		return errorAt(node.Line, "%s: %v", key, err)
	}
	return nil
}

func isList(field reflect.Value) bool {
	_, isText := field.Addr().Interface().(encoding.TextUnmarshaler)
	return field.Kind() == reflect.Slice && !isText
}

func (d *decoder) section(node yamltree.Node, into reflect.Value, key string) error {
	names := make([]string, into.NumField())
	for i := range names {
		names[i] = into.Type().Field(i).Tag.Get("yaml")
	}
	if !node.IsMapping() {
		return errorAt(node.Line, "expected `key: value` lines here, with the keys %s", strings.Join(names, ", "))
	}
	for name, value := range node.Pairs() {
		child := strings.TrimPrefix(key+"."+name.Text(), ".")
		field := slices.Index(names, name.Text())
		if field < 0 {
			return errorAt(name.Line, "unknown key %q; %s", child, suggestKey(name.Text(), names))
		}
		if line, seen := d.lines[child]; seen {
			return errorAt(name.Line, "%s is already set at line %d; merge the two", child, line)
		}
		if isList(into.Field(field)) && meantAsSeveral(name, value) {
			return errorAt(value.Line, "%s: YAML reads this as one item; write [a, b], or start each line with a dash and a space", child)
		}
		if err := d.value(value, into.Field(field), child); err != nil {
			return err
		}
	}
	return nil
}

// meantAsSeveral reports whether a single value looks like a list that lacks its
// brackets or dashes. As one pattern, it would forbid nothing.
func meantAsSeveral(key, value yamltree.Node) bool {
	return value.IsScalar() && !value.IsNull() && !value.IsQuoted() && (value.Line > key.Line || strings.ContainsAny(value.Text(), ",\n"))
}

// list reads a sequence, or a single value as a list of one.
func (d *decoder) list(node yamltree.Node, into reflect.Value, key string) error {
	items := node.Items()
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if item.IsNull() || item.IsScalar() && item.Tag() == "" && strings.TrimSpace(item.Text()) == "" {
			return errorAt(item.Line, "%s has an empty item; remove it, or put it in quotes if you meant the text %q", key, item.Text())
		}
		if err := d.value(item, into.Index(i), itemKey(key, i)); err != nil {
			return err
		}
	}
	return nil
}

func itemKey(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

// syntaxError restates a fault in the YAML with its true line and a way out.
func syntaxError(text []byte, line int, cause string) error {
	find := func(pattern string) bool {
		at := regexp.MustCompile(pattern).FindIndex(text)
		if at != nil {
			line = 1 + bytes.Count(text[:at[1]], []byte("\n"))
		}
		return at != nil
	}
	switch {
	case (strings.Contains(cause, "anchor") || strings.Contains(cause, "alphabetic")) && find(`(?m)^[^#\n]*[-:\[,] *\*`):
		return errorAt(line, "YAML reads a leading * as a reference; put the pattern in quotes")
	case (strings.Contains(cause, "tab") || strings.Contains(cause, "cannot start")) && find(`(?m)^ *\t`):
		return errorAt(line, "a tab indents this line; use spaces")
	case strings.Contains(cause, "cannot start") && find("(?m)^```"):
		return errorAt(line, "this is a Markdown fence, not YAML; remove the ``` lines")
	case find(`(?m)^[^#\n"']*\x{A0}`):
		return errorAt(line, "this line has a no-break space, as text from a web page may; type its spaces again")
	case strings.Contains(cause, "mapping values") && find(`(?m)^[^#\n]*?\w: +[^'"\[{|>\s][^#\n]*: `):
		return errorAt(line, "YAML reads a colon and a space in a value as another key; put the whole value in single quotes")
	case strings.Contains(cause, "UTF-8"):
		find("\uFFFD") // a pattern's U+FFFD also matches an invalid byte
		return errorAt(max(line, 1), "this is not UTF-8 text; save the file as UTF-8")
	}
	return errorAt(max(line, 1), "%s; check the indentation, quotes and brackets from here on", cause)
}
