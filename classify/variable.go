package classify

import (
	"slices"
	"strconv"

	"agentrelay/classify/action"
)

// A variable is a value with its attributes. A scalar is a list of one item,
// and an unset variable has none.
type variable struct {
	list
	// keys names the items of an associative or sparse array; otherwise nil.
	keys []string
	attributes
}

type attributes uint8

const (
	exported attributes = 1 << iota
	associative
	reference // the value names another variable
	integer
	readOnly
	caseFolded
)

// attributesOf returns the attributes that the flags of declare stand for.
func attributesOf(flags string) (all attributes) {
	for _, letter := range flags {
		all |= attributeFlags[letter]
	}
	return all
}

var attributeFlags = map[rune]attributes{
	'x': exported, 'A': associative, 'n': reference, 'i': integer, 'r': readOnly, 'l': caseFolded, 'u': caseFolded,
}

// element returns the item under key, which is in decimal unless the array is
// associative, and whether there is one.
func (v variable) element(key string) (string, truth) {
	if hasHole(key) || slices.ContainsFunc(v.keys, hasHole) {
		return action.HoleFor(v.items...), maybe
	}
	if v.keys == nil {
		i, err := strconv.Atoi(key)
		if err != nil {
			return "", no
		}
		if i < 0 {
			i += len(v.items)
		}
		return v.at(i)
	}
	if i := slices.Index(v.keys, key); i >= 0 {
		return v.items[i], yes
	}
	return "", no
}

func (v variable) text() (string, truth) {
	if v.keys == nil {
		return v.at(0)
	}
	return v.element("0")
}

func (v variable) allKeys() []string {
	if v.keys != nil {
		return slices.Clone(v.keys)
	}
	keys := make([]string, len(v.items))
	for i := range keys {
		keys[i] = strconv.Itoa(i)
	}
	return keys
}

// withElement returns v with text stored under key.
func (v variable) withElement(key, text string) variable {
	if key == "0" && v.keys == nil && len(v.items) <= 1 {
		v.list = scalar(text)
		return v
	}
	if hasHole(key) || v.loose {
		v.list, v.keys = list{[]string{action.HoleFor(append([]string{text}, v.items...)...)}, true}, nil
		return v
	}
	keys := v.allKeys()
	if i := slices.Index(keys, key); i >= 0 {
		v.items = slices.Clone(v.items)
		v.items[i] = text
		return v
	}
	at := len(keys)
	if n, _ := strconv.Atoi(key); v.attributes&associative == 0 {
		at, _ = slices.BinarySearchFunc(keys, n, func(k string, n int) int {
			m, _ := strconv.Atoi(k)
			return m - n
		})
	}
	if v.keys != nil || key != strconv.Itoa(len(keys)) {
		v.keys = slices.Insert(keys, at, key)
	}
	v.items = slices.Insert(slices.Clone(v.items), at, text)
	return v
}

// withoutElement returns v with nothing under key.
func (v variable) withoutElement(key string) variable {
	if hasHole(key) || v.loose {
		return v.withElement(action.Unknown, "")
	}
	keys := v.allKeys()
	if i := slices.Index(keys, key); i >= 0 {
		v.keys, v.items = slices.Delete(keys, i, i+1), slices.Delete(slices.Clone(v.items), i, i+1)
	}
	return v
}

// nextKey returns the index that an appended item gets.
func (v variable) nextKey() string {
	if len(v.keys) == 0 {
		return strconv.Itoa(len(v.items))
	}
	last, _ := strconv.Atoi(v.keys[len(v.keys)-1])
	return strconv.Itoa(last + 1)
}

func (v variable) equal(w variable) bool {
	return v.attributes == w.attributes && v.list.equal(w.list) && slices.Equal(v.keys, w.keys)
}

// either returns a variable that stands for both v and w.
func (v variable) either(w variable) variable {
	both := variable{attributes: (v.attributes | w.attributes) &^ readOnly}
	switch {
	case !slices.Equal(v.keys, w.keys) || v.keys != nil && !v.list.equal(w.list):
		both.list = list{[]string{action.HoleFor(slices.Concat(v.items, w.items)...)}, true}
	case len(v.items) == 1 && len(w.items) == 1:
		both.list = list{[]string{action.Either(v.items[0], w.items[0])}, v.loose || w.loose}
	case len(v.items)+len(w.items) == 1:
		both.list = list{[]string{action.HoleFor(slices.Concat(v.items, w.items)...)}, true}
	default:
		both.list, both.keys = v.list.either(w.list), v.keys
	}
	return both
}
