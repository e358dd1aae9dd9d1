// Package exact is JSON that keeps every byte of a string, for what AgentRelay
// stores and sends to itself. Paths, arguments and variables need not be UTF-8,
// and encoding/json would replace the bytes that are not.
//
// Such a byte is written as NUL and two hex digits, and so is NUL itself. A value
// with neither is encoded just as encoding/json does it, at about the same cost.
// Types that encode themselves are left to do so.
package exact

import (
	"bytes"
	"encoding"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"strings"
	"unicode/utf8"
)

// How encoding/json writes a NUL, and a byte that it has replaced.
var nul, replaced = []byte(`\u0000`), []byte(`\ufffd`)

// Marshal is like [json.Marshal].
func Marshal[T any](value T) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil || !bytes.Contains(data, nul) && !bytes.Contains(data, replaced) {
		return data, err
	}
	rewriter{change: escape, shared: true}.rewrite(reflect.ValueOf(&value).Elem())
	return json.Marshal(value)
}

// Unmarshal is the inverse of [Marshal].
func Unmarshal[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	if err == nil && bytes.Contains(data, nul) {
		rewriter{change: unescape}.rewrite(reflect.ValueOf(into).Elem())
	}
	return err
}

func escape(s string) string {
	var out []byte
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 {
			out = hex.AppendEncode(append(out, 0), []byte{s[0]})
		} else {
			out = append(out, s[:size]...)
		}
		s = s[size:]
	}
	return string(out)
}

func unescape(s string) string {
	parts := strings.Split(s, "\x00")
	for i, part := range parts[1:] {
		if b, _ := hex.DecodeString(part[:min(len(part), 2)]); len(b) == 1 {
			parts[i+1] = string(b) + part[2:]
		} else {
			parts[i+1] = "\x00" + part
		}
	}
	return strings.Join(parts, "")
}

// A rewriter changes each string that encoding/json would reach.
type rewriter struct {
	change func(string) string
	// shared means that what the value points to is the caller's, and must be copied first.
	shared bool
}

// rewrite changes v, which must be addressable.
func (r rewriter) rewrite(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.IsZero() || encodesItself(v.Type()):
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				r.rewrite(v.Field(i))
			}
		}
	case !v.CanSet():
	case kind == reflect.String:
		v.SetString(r.change(v.String()))
	case kind == reflect.Pointer && r.shared:
		v.Set(r.copyOf(v.Elem()).Addr())
	case kind == reflect.Pointer:
		r.rewrite(v.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		if kind == reflect.Slice && r.shared {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		}
		for i := range v.Len() {
			r.rewrite(v.Index(i))
		}
	case kind == reflect.Map:
		fresh := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			fresh.SetMapIndex(r.copyOf(key), r.copyOf(value))
		}
		v.Set(fresh)
	}
}

// copyOf returns a rewritten copy of v.
func (r rewriter) copyOf(v reflect.Value) reflect.Value {
	fresh := reflect.New(v.Type()).Elem()
	fresh.Set(v)
	r.rewrite(fresh)
	return fresh
}

func encodesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}
