package config

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrelay/internal/words"
)

// setScalar stores text in a field of any of the config's scalar types.
func setScalar(into reflect.Value, text string) (err error) {
	switch field := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return field.UnmarshalText([]byte(text))
	case *time.Duration:
		if *field, err = time.ParseDuration(strings.ReplaceAll(text, " ", "")); err != nil || *field < 0 {
			return fmt.Errorf("%q is not a length of time; write it like 90s, 10m or 8h", text)
		}
	case *bool:
		if *field, err = strconv.ParseBool(text); err != nil {
			return fmt.Errorf("%q is neither true nor false", text)
		}
	case *int:
		if *field, err = strconv.Atoi(text); err != nil || *field < 1 {
			return fmt.Errorf("%q is not a count; write a whole number from 1", text)
		}
	case *int64:
		if *field, err = strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64); err != nil || *field < 0 {
			return fmt.Errorf("%q is not a limit; write a whole number like 5_000_000, or 0 for none", text)
		}
	case *float64:
		var ok bool
		if *field, ok = amount(text); !ok {
			return fmt.Errorf("%q is not an amount; write a plain number like 2 or 1.5", text)
		}
	default:
		into.SetString(text)
	}
	return nil
}

// amount reads a number that is finite and not negative.
func amount(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && n >= 0 && !math.IsInf(n, 0)
}

// UnmarshalText reads a size with a unit: 512m, 4g, 4GB or 4GiB.
func (b *Bytes) UnmarshalText(text []byte) error {
	size := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(string(text)), "b"), "i")
	for power, unit := range []string{"k", "m", "g", "t"} {
		digits, found := strings.CutSuffix(size, unit)
		n, ok := amount(strings.TrimSpace(digits))
		if n = math.Ldexp(n, 10*(power+1)); found && ok && n < math.MaxInt64 {
			*b = Bytes(n)
			return nil
		}
	}
	return fmt.Errorf("%q is not a size; write it like 512m or 4g", text)
}

// UnmarshalText splits a plain word list.
func (w *Words) UnmarshalText(text []byte) error {
	list, ok := words.Split(string(text))
	if !ok || len(list) == 0 {
		return fmt.Errorf("%q is not a plain list of words; leave out wildcards and shell syntax, or quote them", text)
	}
	*w = list
	return nil
}

// UnmarshalText accepts a rule's name.
func (r *Rule) UnmarshalText(text []byte) error { return choose(r, text, Rules...) }

// UnmarshalText accepts never or verified.
func (p *Push) UnmarshalText(text []byte) error { return choose(p, text, PushNever, PushVerified) }

// UnmarshalText accepts ask or allow.
func (u *UnsupervisedPush) UnmarshalText(text []byte) error {
	return choose(u, text, UnsupervisedAsk, UnsupervisedAllow)
}

// UnmarshalText accepts a back end's name.
func (m *Mode) UnmarshalText(text []byte) error {
	return choose(m, text, ModeAuto, ModeNative, ModeDocker, ModeOff)
}

func choose[T ~string](into *T, text []byte, choices ...T) error {
	if *into = T(strings.ToLower(string(text))); slices.Contains(choices, *into) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("%q is not one of %s; did you mean %q?", text, strings.Join(names, ", "), nearest(string(text), names))
}
