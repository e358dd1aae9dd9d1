package hooks

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestParsePayload(t *testing.T) {
	for text, want := range map[string]Payload{
		`{"session_id":"s","agent_id":"a","prompt_id":"p","cwd":"/w","tool_name":"Bash","tool_input":{"command":"ls"},"tool_use_id":"7"}`: {
			Session: "s", Subagent: "a", Turn: "p", Dir: "/w", Tool: "Bash", Call: "7", Input: json.RawMessage(`{"command":"ls"}`),
		},
		`{"sessionId":"s","timestamp":1,"cwd":"/w","toolName":"bash","toolArgs":"{}"}`: {
			Session: "s", Dir: "/w", Tool: "bash", Call: "bash", Input: json.RawMessage(`"{}"`),
		},
	} {
		if got, err := ParsePayload(PreTool, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "null", "{}", "[]", `{"tool_name":3}`, `{"tool_name":"Bash"`} {
		if _, err := ParsePayload(PreTool, text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzPayload(f *testing.F) {
	f.Add(`{"toolName":"bash","toolArgs":{"command":"%s\"}"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := ParsePayload(PreTool, text); err == nil && p.Tool == "" {
			t.Error("a call of no tool was accepted")
		}
		// Whatever a reason quotes, the answer is still a refusal.
		var answer struct{ Decision, Reason string }
		err := json.Unmarshal([]byte(FlatDecision.Refusal(PreTool, text)), &answer)
		if err != nil || answer.Decision != "deny" || strings.ToValidUTF8(text, "") == text && answer.Reason != text {
			t.Errorf("got %+v, %v", answer, err)
		}
	})
}
