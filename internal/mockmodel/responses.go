package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// responses is OpenAI's Responses API.
type responses struct{}

// Codex lists its tools among the input, and makes no side requests.
func (responses) read(body []byte) (bool, map[string]string, error) {
	var request struct {
		Input []struct {
			CallID string `json:"call_id"`
			Output json.RawMessage
		}
	}
	err := json.Unmarshal(body, &request)
	results := map[string]string{}
	for _, item := range request.Input {
		if item.Output != nil {
			results[item.CallID] = string(item.Output)
		}
	}
	return true, results, err
}

func (responses) reply(w http.ResponseWriter, step Step, id string) {
	serial := time.Now().UnixNano()
	item := fmt.Sprintf(`{"type":"message","role":"assistant","id":"msg_%d","content":[{"type":"output_text","text":%s}]}`, serial, encode(step.Text))
	if step.Freeform {
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":%q,"input":%s}`, id, step.Tool, encode(step.Raw))
	} else if step.Tool != "" {
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%s}`, id, step.Tool, encode(step.arguments()))
	}
	event(w, "response.created", fmt.Sprintf(`"response":{"id":"resp_%d"}`, serial))
	event(w, "response.output_item.done", `"item":`+item)
	event(w, "response.completed", fmt.Sprintf(`"response":{"id":"resp_%d","usage":{"input_tokens":100,`+
		`"input_tokens_details":{"cached_tokens":20},"output_tokens":10,"total_tokens":110}}`, serial))
}
