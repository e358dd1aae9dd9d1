package stream

import "agentrelay/internal/night"

// Copilot counts neither tokens nor dollars, and names its session only at the end.
// Its premiumRequests is not taken: that can be 0 for a session that was billed.
type copilotEvent struct {
	Type, SessionID string
	Data            struct {
		Content, Message, ErrorMessage, ErrorType string
		StatusCode                                int
	}
}

func decodeCopilot(r *Reader, line []byte) {
	e := decode[copilotEvent](line)
	r.session(e.SessionID)
	switch e.Type {
	case "assistant.message":
		r.message(e.Data.Content)
	case "assistant.message_delta", "tool.execution_start", "tool.execution_partial_result", "tool.execution_complete":
		r.step("")
	case "model.call_failure":
		r.trouble(e.Data.StatusCode, e.Data.ErrorMessage)
	case "session.error":
		if r.fail(e.Data.StatusCode, e.Data.Message); e.Data.ErrorType == "authentication" {
			r.Trouble.Cause = night.Login
		}
	}
}
