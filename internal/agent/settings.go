package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An object is a JSON object that keeps the order and the text of its members, so
// that the owner's settings come through an edit as they were.
type object []member

type member struct {
	name  string
	value json.RawMessage
}

// parseObject reads an object. Blank text and null are an empty one.
func parseObject(text []byte) (object, error) {
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte(byteOrderMark))); len(text) == 0 || string(text) == "null" {
		return nil, nil
	}
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("it is not plain JSON: %w", err)
	} else if text[0] != '{' {
		return nil, errors.New("a JSON object was expected")
	}
	var o object
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, _ = decoder.Token() // the opening brace
	for decoder.More() {
		var value json.RawMessage
		name, err := decoder.Token()
		if err == nil {
			err = decoder.Decode(&value)
		}
		if err != nil {
			return nil, err
		}
		o = append(o, member{fmt.Sprint(name), value})
	}
	return o, nil
}

// get returns a member's value, or nil. Of two with one name, the last counts.
func (o object) get(name string) json.RawMessage {
	for _, m := range slices.Backward(o) {
		if m.name == name {
			return m.value
		}
	}
	return nil
}

// with returns the object with a member set, or for nil removed.
func (o object) with(name string, value json.RawMessage) object {
	named := func(m member) bool { return m.name == name }
	at := slices.IndexFunc(o, named)
	if o = slices.DeleteFunc(slices.Clone(o), named); value == nil {
		return o
	} else if at < 0 {
		at = len(o)
	}
	return slices.Insert(o, at, member{name, value})
}

func (o object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = string(encode(m.name)) + ":" + string(m.value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// text lays the object out as agents write their settings.
func (o object) text() string {
	var out bytes.Buffer
	_ = json.Indent(&out, encode(o), "", "  ") // it is valid
	return out.String() + "\n"
}

// encode returns the compact JSON of a value whose type always has one.
func encode[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

// parseList reads the list in a member. A missing one is empty.
func (o object) parseList(name string) (list []json.RawMessage, err error) {
	if value := o.get(name); value != nil && json.Unmarshal(value, &list) != nil {
		return nil, fmt.Errorf("its %q is not a list", name)
	}
	return list, nil
}

// withHooks returns settings with entries at the end of their events' lists, in
// place of any that were installed before. With none, it only takes those out.
func (o object) withHooks(entries entries) (object, error) {
	events, err := parseObject(o.get("hooks"))
	if err != nil {
		return nil, fmt.Errorf(`in its "hooks": %w`, err)
	}
	had := len(events)
	for _, m := range events {
		if list, _ := events.parseList(m.name); slices.ContainsFunc(list, holdsOurs) {
			events = events.with(m.name, withoutOurs(list))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		list, err := events.parseList(name)
		if err != nil {
			return nil, err
		}
		events = events.with(name, encode(append(list, entries[name])))
	}
	switch {
	case len(events) > 0:
		return o.with("hooks", encode(events)), nil
	case had > 0:
		return o.with("hooks", nil), nil
	}
	return o, nil
}

// holdsOurs reports whether text runs a hook that `install` put in.
func holdsOurs(text json.RawMessage) bool { return installedCommand().Match(text) }

// withoutOurs returns a list of groups less our handlers, or nil if that is all it held.
func withoutOurs(groups []json.RawMessage) json.RawMessage {
	var kept []json.RawMessage
	for _, text := range groups {
		g, _ := parseObject(text)
		handlers, _ := g.parseList("hooks")
		if !slices.ContainsFunc(handlers, holdsOurs) {
			kept = append(kept, text)
		} else if handlers = slices.DeleteFunc(handlers, holdsOurs); len(handlers) > 0 {
			kept = append(kept, encode(g.with("hooks", encode(handlers))))
		}
	}
	if kept == nil {
		return nil
	}
	return encode(kept)
}
