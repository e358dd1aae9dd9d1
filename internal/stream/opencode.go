package stream

import (
	"cmp"
	"time"

	"agentrelay/internal/night"
)

type opencodeEvent struct {
	Type, SessionID string
	// Part has the figures of one step.
	Part struct {
		Text, Reason string
		Cost         float64
		Tokens       struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message         string
			StatusCode      int
			ResponseHeaders struct {
				RetryAfter string `json:"retry-after"`
			}
		}
	}
}

func decodeOpenCode(r *Reader, line []byte) {
	e := decode[opencodeEvent](line)
	r.session(e.SessionID)
	switch e.Type {
	case "text":
		r.message(e.Part.Text)
	case "tool_use":
		r.step("")
	case "step_finish":
		t := e.Part.Tokens
		u := night.Usage{Tokens: &night.Tokens{Input: t.Input, Output: t.Output + t.Reasoning, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write}}
		// It says 0 for a model whose price it does not know.
		if e.Part.Cost > 0 {
			u.USD = &e.Part.Cost
		}
		r.use(u)
		r.Over = e.Part.Reason == "stop"
	case "error":
		data := e.Error.Data
		r.fail(data.StatusCode, cmp.Or(data.Message, e.Error.Name))
		if e.Error.Name == "ProviderAuthError" {
			r.Trouble.Cause = night.Login
		}
		if pause, err := time.ParseDuration(data.ResponseHeaders.RetryAfter + "s"); err == nil {
			r.Trouble.Until = r.Now().Add(pause)
		}
	}
}
