package oneliner

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// A value is what the reader knows of the result of an expression.
type value struct {
	shape shape
	// text is the value as a string, a path or a URL. Where that isn't known it
	// is a hole.
	text string
	// ref is the qualified name of a module or a function, or an object's type.
	ref   string
	items []value
	fn    *function
	// key is the value's name among the arguments of a call, or in a map.
	key string
	// from is the variable that the value was read from, which an assignment sets.
	from string
}

// A shape says which fields of a value count.
type shape uint8

const (
	scalar shape = iota // text
	named               // ref
	object              // ref and text: its methods get it as their first argument
	list                // items; in a map they have keys
	spread              // items, which take its place in a list
)

// The types of objects that several libraries have, and what their text is.
const (
	pathType       = "<path>"       // the path
	temporaryType  = "<temporary>"  // the path of a temporary folder
	inputType      = "<input>"      // the content of a file that is open for reading
	outputType     = "<output>"     // the path of a file that is open for writing
	processType    = "<process>"    // the output of a finished command
	clientType     = "<client>"     // the base URL of an HTTP client, or ""
	socketType     = "<socket>"     // unknown
	repositoryType = "<repository>" // the folder of a repository, as for the next two
	gitType        = "<git>"
	remoteType     = "<remote>"
)

// Limits on what is remembered. Past them a value is unknown.
const (
	maxItems     = 1024
	maxRefLength = 80
)

var unknown = value{text: action.Unknown}

func text(s string) value { return value{text: s} }

func objectOf(ref, s string) value { return value{shape: object, ref: ref, text: s} }

func listOf(items []value) value {
	return value{shape: list, text: derived(items...).text, items: items}
}

func texts(words []string) value {
	items := make([]value, len(words))
	for i, w := range words {
		items[i] = text(w)
	}
	return listOf(items)
}

// derived is an unknown value computed from others. It is downloaded if one of them is.
func derived(from ...value) value {
	for i := range from {
		if from[i].downloaded() {
			return text(action.Downloaded)
		}
	}
	return unknown
}

// downloaded looks only at the ends of long text, to take constant time.
// [reader.concat] keeps a download there.
func (v *value) downloaded() bool {
	if n := len(v.text); n > 2*shortText {
		return action.IsDownloaded(v.text[:shortText]) || action.IsDownloaded(v.text[n-shortText:])
	}
	return action.IsDownloaded(v.text)
}

// blank reports whether nothing at all is known of v.
func (v *value) blank() bool {
	return v.text == action.Unknown && v.shape == scalar && v.fn == nil
}

// isSet reports whether v is known to be true, as an option.
func (v value) isSet() bool {
	return v.ref == "True" || v.ref == "true" || v.text == "1"
}

// field returns the item with one of the keys, the last if there are several.
func (v value) field(keys ...string) (value, bool) {
	for i := len(v.items) - 1; i >= 0; i-- {
		if key := v.items[i].key; key != "" && slices.Contains(keys, key) {
			return v.items[i], true
		}
	}
	return unknown, false
}

// words returns the text of each value, with lists flattened by one level and
// options left out.
func words(values ...value) []string {
	var all []string
	for _, v := range values {
		if v.key != "" || v.fn != nil {
			continue
		}
		if v.shape != list {
			all = append(all, v.text)
		}
		for _, item := range v.items {
			if v.shape == list && item.key == "" && len(all) < maxItems {
				all = append(all, item.text)
			}
		}
	}
	return all
}

// appendItem adds v to the items of a list. A full list ends in an unknown item.
func appendItem(items []value, v value) []value {
	switch {
	case len(items) >= maxItems:
		return items
	case len(items) == maxItems-1:
		return append(items, unknown)
	case v.shape != spread:
		return append(items, v)
	}
	for _, item := range v.items {
		items = appendItem(items, item)
	}
	return items
}

// spreadOf returns v as *v or ...v gives it.
func (r *reader) spreadOf(v value) value {
	if v.shape == list && r.mayCopy(len(v.items)) {
		v.shape = spread
		return v
	}
	return value{text: derived(v).text, from: v.from}
}

// mayCopy pays for going through n items. A few are free.
func (r *reader) mayCopy(n int) bool { return n <= 32 || r.building.spend(16*n) }

// shortText is the length up to which making text is free.
const shortText = 256

// concat joins text. The result is unknown once the program has built too much.
func (r *reader) concat(parts ...string) string {
	size := 0
	for _, p := range parts {
		size += len(p)
	}
	if size <= shortText || len(parts) == 1 {
		return strings.Join(parts, "")
	}
	taint := texts(parts).text
	switch {
	case !r.building.spend(size):
		return taint
	case taint == action.Downloaded:
		return strings.Join(parts, "") + taint
	}
	return strings.Join(parts, "")
}

// detached returns an item as a value of its own.
func (v value) detached() value {
	v.key, v.from = "", ""
	return v
}

// asItems returns the items of a list, or else the value alone.
func (v value) asItems() []value {
	if v.shape == list {
		return v.items
	}
	return []value{v}
}

// iterated returns the values that a loop over v sees: at least one.
func (v value) iterated() []value {
	if v.shape == list && len(v.items) > 0 && v.items[0].key == "" {
		return v.items
	}
	return []value{derived(v)}
}
