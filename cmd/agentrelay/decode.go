package main

import (
	"errors"
	"reflect"
	"time"

	"github.com/alecthomas/kong"
)

// keepBytes has kong take each string as it was typed. Its own decoder would
// replace the bytes of a path that are not UTF-8.
func keepBytes() kong.Option {
	return kong.KindMapper(reflect.String, kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
		token, err := ctx.Scan.PopValue("string")
		if err == nil {
			target.SetString(token.String())
		}
		return err
	}))
}

// explainDurations has a mistyped time say which units there are.
func explainDurations() kong.Option {
	return kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
		token, err := ctx.Scan.PopValue("time")
		if err != nil {
			return err
		}
		length, err := time.ParseDuration(token.String())
		if err != nil || length < 0 {
			return errors.New("give a time in s, m or h, such as 30m")
		}
		target.SetInt(int64(length))
		return nil
	}))
}
