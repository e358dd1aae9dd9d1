package stream

import "agentrelay/internal/night"

type geminiEvent struct {
	Type, Role, Content, Status string
	SessionID                   string `json:"session_id"`
	Error                       struct{ Message string }
	// Stats are the turn's own. Input includes the cached tokens, and Total the model's thoughts.
	Stats *struct {
		Total  int64 `json:"total_tokens"`
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
		Cached int64
	}
}

func decodeGemini(r *Reader, line []byte) {
	const longestMessage = 64 << 10
	e := decode[geminiEvent](line)
	r.session(e.SessionID)
	// A message comes in pieces, and ends with the first event of another type.
	piece, open := e.Type == "message" && e.Role == "assistant", r.lastID != ""
	if r.lastID = ""; piece {
		if r.lastID = e.Type; !open {
			r.Message = ""
		}
		if r.step(""); len(r.Message) < longestMessage {
			r.Message += e.Content
		}
	} else if open {
		r.say(r.Message)
	}
	switch {
	case e.Type == "tool_use" || e.Type == "tool_result":
		r.step("")
	case e.Type == "result" && e.Status == "error":
		r.fail(0, e.Error.Message)
	case e.Type == "result":
		r.Trouble, r.Over = nil, true
	}
	if s := e.Stats; s != nil {
		r.use(night.Usage{Tokens: &night.Tokens{Input: s.Input - s.Cached, Output: max(s.Output, s.Total-s.Input), CacheRead: s.Cached}})
	}
}
