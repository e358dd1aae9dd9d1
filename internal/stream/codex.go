package stream

import "agentrelay/internal/night"

type codexEvent struct {
	Type     string
	ThreadID string `json:"thread_id"`
	Item     struct{ Type, Text string }
	Message  string
	Error    struct{ Message string }
	// Usage runs on across resumes. Input includes the cached tokens.
	Usage *struct {
		Input      int64 `json:"input_tokens"`
		CacheRead  int64 `json:"cached_input_tokens"`
		CacheWrite int64 `json:"cache_write_input_tokens"`
		Output     int64 `json:"output_tokens"`
	}
}

func decodeCodex(r *Reader, line []byte) {
	e := decode[codexEvent](line)
	r.session(e.ThreadID)
	switch {
	case e.Type == "error":
		r.trouble(0, e.Message)
	case e.Type == "turn.failed":
		r.fail(0, e.Error.Message)
	case e.Type == "turn.completed":
		r.Trouble, r.Over, r.Failed = nil, true, false
		if u := e.Usage; u != nil {
			r.total(night.Usage{Tokens: &night.Tokens{
				Input: u.Input - u.CacheRead - u.CacheWrite, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite,
			}})
		}
	case e.Type == "item.completed" && e.Item.Type == "agent_message":
		r.message(e.Item.Text)
	case e.Item.Type != "" && e.Item.Type != "error":
		r.step("")
	}
}
