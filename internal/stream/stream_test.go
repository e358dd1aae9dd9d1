package stream

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"agentrelay/internal/night"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func recordings(t testing.TB, agent string) map[string]string {
	archive, err := txtar.ParseFile("testdata/" + agent + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]string{}
	for _, file := range archive.Files {
		byName[file.Name] = string(file.Data)
	}
	return byName
}

func read(agent, output string, totals night.Usage) Turn {
	r := New(agent, totals)
	r.Now = func() time.Time { return noon }
	for line := range strings.Lines(output) {
		if rest, isErr := strings.CutPrefix(line, "! "); isErr {
			r.Stderr([]byte(rest))
		} else {
			r.Stdout([]byte(line))
		}
	}
	return r.Turn
}

func figures(u night.Usage) string {
	text := "no tokens"
	if u.Tokens != nil {
		text = fmt.Sprint(u.Tokens.Total())
	}
	if u.USD != nil {
		text += fmt.Sprintf(" $%.5f", *u.USD)
	}
	if u.Estimated {
		text += "?"
	}
	return text
}

// The mock model charges 110 tokens a request. These four turns are of one
// conversation, and make 2, 1, 1 and 1 requests that succeed.
func TestUsageIsEachTurnsOwn(t *testing.T) {
	for agent, want := range map[string]string{
		"claude":   "220 $0.00120, 110 $0.00060, 110 $0.00060, 110 $0.00060",
		"codex":    "220, 110, no tokens, 220",
		"gemini":   "220, 110, 110, 110",
		"opencode": "220 $0.00090, 110 $0.00045, 110 $0.00045, 110 $0.00045",
		"copilot":  "no tokens, no tokens, no tokens, no tokens",
	} {
		recorded := recordings(t, agent)
		first := read(agent, recorded["first"], night.Usage{})
		if first.Session == "" || first.Message != "All finished." || first.Trouble != nil || first.Failed || Priced(agent) != (first.Usage.USD != nil) || Counted(agent) != (first.Usage.Tokens != nil) {
			t.Errorf("%s: the first turn reads %+v", agent, first)
		}
		got, turn := figures(first.Usage), first
		for _, name := range []string{"resumed", "limit", "after"} {
			if turn = read(agent, recorded[name], turn.Totals); turn.Session != first.Session {
				t.Errorf("%s: %s has the session %q", agent, name, turn.Session)
			}
			got += ", " + figures(turn.Usage)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", agent, got, want)
		}
	}
}

func TestClaudesCost(t *testing.T) {
	recorded := recordings(t, "claude")
	older := strings.ReplaceAll(recorded["resumed"], "model_usage_since_last_result", "unknown")
	for _, c := range []struct {
		name, output string
		before       float64
		want         string
	}{
		{"a killed turn is estimated", recorded["killed"], 0.0006, "101 $0.00042?"},
		{"and not counted again", recorded["after-kill"], 0.0006, "110 $0.00060"},
		{"only a running total", older, 0.0012, "110 $0.00060"},
		{"a total that began afresh", older, 5, "110 $0.00180"},
	} {
		if got := figures(read("claude", c.output, night.Usage{USD: &c.before}).Usage); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestRecordedTrouble(t *testing.T) {
	causes := map[string]night.Cause{
		"limit": night.RateLimit, "usage": night.RateLimit, "down": night.Network, "outage": night.Outage,
		"login": night.Login, "credit": night.Credit, "lost": night.LostSession, "budget": night.MoneyBudget,
	}
	for agent := range formats {
		for name, output := range recordings(t, agent) {
			var got night.Cause
			if turn := read(agent, output, night.Usage{}); turn.Trouble != nil {
				got = turn.Trouble.Cause
			}
			if got != causes[name] {
				t.Errorf("%s, %s: got %q, want %q", agent, name, got, causes[name])
			}
		}
	}
	if got := read("claude", recordings(t, "claude")["usage"], night.Usage{}).Trouble.Until; got.Unix() != 1798904918 {
		t.Errorf("Claude's limit resets at %v", got)
	}
}

func TestResetTimes(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"You’ve hit your usage limit. Try again at 3:48 PM.":                    3*time.Hour + 49*time.Minute,
		"You’ve hit your usage limit, or try again at Jan 3rd, 2027 1:05 AM.":   13*time.Hour + 6*time.Minute,
		"You've hit your usage limit. Try again in 1 day 2 hours 5 minutes.":    26*time.Hour + 5*time.Minute,
		"Rate limit reached. Please try again in 1.5s. Visit the page":          1500 * time.Millisecond,
		"You have exhausted your capacity. Your quota will reset after 1h2m3s.": time.Hour + 2*time.Minute + 3*time.Second,
	} {
		turn := read("codex", fmt.Sprintf(`{"type":"turn.failed","error":{"message":%q}}`, text), night.Usage{})
		if turn.Trouble.Cause != night.RateLimit || turn.Trouble.Until.Sub(noon) != want {
			t.Errorf("%q: got %+v, want %v from noon", text, turn.Trouble, want)
		}
	}
}

func TestTalkOfTroubleIsNoTrouble(t *testing.T) {
	for _, c := range [][2]string{
		{"claude", `{"type":"assistant","message":{"content":[{"text":"API Error: 429 rate limited"}]}}`},
		{"claude", `{"type":"system","subtype":"api_retry","error_status":429}` + "\n" + `{"type":"result","result":"Fine."}`},
		{"claude", `{"type":"rate_limit_event","rate_limit_info":{"status":"allowed_warning","resetsAt":1}}`},
		{"codex", `{"type":"item.completed","item":{"type":"command_execution","aggregated_output":"connection refused"}}`},
		{"codex", "! WARN failed to connect to the plugin store"},
		{"", "Error: 429 Too Many Requests\nRetried, and went on."},
		{"", "I could not add the rate limiter."},
		{"", "Error: connect ECONNREFUSED 127.0.0.1:5432"},
		{"", "FAIL: want 401 Unauthorized"},
	} {
		if turn := read(c[0], c[1], night.Usage{}); turn.Trouble != nil {
			t.Errorf("%q: got %+v", c, turn.Trouble)
		}
	}
}

func FuzzReader(f *testing.F) {
	for agent := range formats {
		for _, output := range recordings(f, agent) {
			for line := range strings.Lines(output) {
				f.Add(agent, line)
			}
		}
	}
	f.Add("codex", `{"type":"turn.completed","thread_id":"--yolo","usage":{"input_tokens":-5}}`)
	f.Add("", "rate limited; try again in 9999999999999 days")
	f.Fuzz(func(t *testing.T, agent, output string) {
		turn := read(agent, output, night.Usage{USD: new(1.0), Tokens: &night.Tokens{Input: 7}})
		if u := turn.Usage; u.Spent() < 0 || math.IsInf(u.Spent(), 0) || u.Tokens != nil && u.Tokens.Total() < 0 {
			t.Errorf("usage of %s would give budget back", figures(u))
		}
		if strings.HasPrefix(turn.Session, "-") || strings.ContainsAny(turn.Session, " /\n") {
			t.Errorf("the session %q is not safe as an argument", turn.Session)
		}
		if turn.Failed && turn.Trouble == nil {
			t.Error("it failed for no cause")
		}
	})
}
