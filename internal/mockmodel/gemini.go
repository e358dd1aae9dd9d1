package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// gemini is Google's generateContent API.
type gemini struct{ stream bool }

func (gemini) read(body []byte) (bool, map[string]string, error) {
	var request struct {
		Tools    []json.RawMessage
		Contents []struct {
			Parts []struct {
				FunctionResponse struct {
					ID       string
					Response json.RawMessage
				}
			}
		}
	}
	err := json.Unmarshal(body, &request)
	results := map[string]string{}
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			// Gemini CLI may put the tool's name in front of the ID.
			if id := part.FunctionResponse.ID; len(id) >= len(callID(0)) {
				results[id[len(id)-len(callID(0)):]] = string(part.FunctionResponse.Response)
			}
		}
	}
	return len(request.Tools) > 0, results, err
}

func (g gemini) reply(w http.ResponseWriter, step Step, id string) {
	part := `{"text":` + encode(step.Text) + `}`
	if step.Tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"id":%q,"name":%q,"args":%s}}`, id, step.Tool, step.arguments())
	}
	answer := `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":10,"totalTokenCount":110}}`
	if g.stream {
		w.Header().Set("Content-Type", "text/event-stream")
		answer = "data: " + answer + "\n\n"
	}
	fmt.Fprint(w, answer)
}
