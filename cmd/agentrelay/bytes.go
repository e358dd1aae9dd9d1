package main

import (
	"reflect"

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
