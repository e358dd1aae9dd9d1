package config

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// A decoder fills a Config from YAML nodes. yaml's own decoder drops too much
// in silence: tags, null items and later documents.
type decoder struct {
	// lines gives the line of each value, by a key such as "network.allow[2]".
	lines map[string]int
}

func (d *decoder) document(text []byte, into *Config) error {
	stream := yaml.NewDecoder(bytes.NewReader(text))
	var first yaml.Node
	if err := stream.Decode(&first); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return syntaxError(text, err)
	}
	for {
		var next yaml.Node
		switch err := stream.Decode(&next); {
		case errors.Is(err, io.EOF):
			return d.value(first.Content[0], reflect.ValueOf(into).Elem(), "")
		case err != nil:
			return syntaxError(text, err)
		case next.Content[0].Tag != "!!null":
			return errorAt(next.Line, "a second document starts here; remove the --- and merge the two")
		}
	}
}

func (d *decoder) value(node *yaml.Node, into reflect.Value, key string) error {
	d.lines[key] = node.Line
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case node.Style&yaml.TaggedStyle != 0:
		return errorAt(node.Line, "%s: YAML reads %s as a tag; put the value in quotes", key, node.Tag)
	case node.Tag == "!!null":
		if into.Kind() == reflect.Struct || into.IsZero() {
			return nil
		}
		return errorAt(node.Line, "%s has no value; give it one ([] is an empty list), or remove the key to get the default", key)
	case into.Kind() == reflect.Struct:
		return d.section(node, into, key)
	case into.Kind() == reflect.Slice && !isText:
		return d.list(node, into, key)
	case node.Kind != yaml.ScalarNode:
		return errorAt(node.Line, "%s takes a single value; if it holds a colon or a bracket, put it in quotes", key)
	}
	if err := setScalar(into, node.Value); err != nil {
		return errorAt(node.Line, "%s: %v", key, err)
	}
	return nil
}

func (d *decoder) section(node *yaml.Node, into reflect.Value, key string) error {
	names := make([]string, into.NumField())
	for i := range names {
		names[i] = into.Type().Field(i).Tag.Get("yaml")
	}
	if node.Kind != yaml.MappingNode {
		return errorAt(node.Line, "expected `key: value` lines here, with the keys %s", strings.Join(names, ", "))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0]
		child := strings.TrimPrefix(key+"."+name.Value, ".")
		field := slices.Index(names, name.Value)
		if field < 0 {
			return errorAt(name.Line, "unknown key %q; %s", child, suggestKey(name.Value, names))
		}
		if line, seen := d.lines[child]; seen {
			return errorAt(name.Line, "%s is already set at line %d; merge the two", child, line)
		}
		if err := d.value(pair[1], into.Field(field), child); err != nil {
			return err
		}
	}
	return nil
}

// list reads a sequence, or a single value as a list of one.
func (d *decoder) list(node *yaml.Node, into reflect.Value, key string) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		blank := item.Kind == yaml.ScalarNode && item.Style&yaml.TaggedStyle == 0 && strings.TrimSpace(item.Value) == ""
		if blank || item.Tag == "!!null" {
			return errorAt(item.Line, "%s has an empty item; remove it, or put it in quotes if you meant the text %q", key, item.Value)
		}
		if err := d.value(item, into.Index(i), itemKey(key, i)); err != nil {
			return err
		}
	}
	return nil
}

func itemKey(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

// syntaxError restates yaml's error with a line and a way out.
func syntaxError(text []byte, err error) error {
	parts := regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	if parts == nil {
		return errorAt(1, "%v", err)
	}
	line, _ := strconv.Atoi(parts[1])
	cause := parts[2]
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
	case strings.Contains(cause, "mapping values") && find(`(?m)^[^#\n]*?\w: +[^'"\[{|>\s][^#\n]*: `):
		return errorAt(line, "YAML reads a colon and a space in a value as another key; put the whole value in single quotes")
	case strings.Contains(cause, "UTF-8"):
		find("\uFFFD") // a pattern's U+FFFD also matches an invalid byte
		return errorAt(max(line, 1), "this is not UTF-8 text; save the file as UTF-8")
	}
	return errorAt(max(line, 1), "%s; check the indentation, quotes and brackets from here on", cause)
}
