package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// anthropic is a request to Anthropic's Messages API.
type anthropic struct {
	Model    string
	Tools    []json.RawMessage
	Messages []struct{ Content json.RawMessage }
}

func (a *anthropic) read(body []byte) (bool, map[string]string, error) {
	err := json.Unmarshal(body, a)
	results := map[string]string{}
	for _, message := range a.Messages {
		var blocks []struct {
			ToolUseID string `json:"tool_use_id"`
			Content   json.RawMessage
		}
		_ = json.Unmarshal(message.Content, &blocks) // plain text has no blocks
		for _, block := range blocks {
			results[block.ToolUseID] = string(block.Content)
		}
	}
	return len(a.Tools) > 0, results, err
}

func (a *anthropic) reply(w http.ResponseWriter, step Step, id string) {
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(step.Text)+`}`, "end_turn"
	if step.Tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, id, step.Tool)
		delta, stop = `{"type":"input_json_delta","partial_json":`+encode(step.arguments())+`}`, "tool_use"
	}
	event(w, "message_start", fmt.Sprintf(`"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],`+
		`"usage":{"input_tokens":100,"output_tokens":1}}`, time.Now().UnixNano(), encode(a.Model)))
	event(w, "content_block_start", `"index":0,"content_block":`+block)
	event(w, "content_block_delta", `"index":0,"delta":`+delta)
	event(w, "content_block_stop", `"index":0`)
	event(w, "message_delta", fmt.Sprintf(`"delta":{"stop_reason":%q},"usage":{"output_tokens":10}`, stop))
	event(w, "message_stop", "")
}
