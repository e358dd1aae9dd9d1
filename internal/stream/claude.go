package stream

import (
	"cmp"
	"strings"
	"time"

	"agentrelay/internal/night"
)

type claudeEvent struct {
	Type, Subtype string
	SessionID     string `json:"session_id"`
	// Parent is set for a subagent's messages.
	Parent  string `json:"parent_tool_use_id"`
	Message struct {
		ID, Model string
		Content   []struct{ Text string }
		Usage     claudeTokens
	}

	Error       string
	RetryStatus int `json:"error_status"`
	Limit       struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	Result  string
	Errors  []string
	IsError bool `json:"is_error"`
	Status  int  `json:"api_error_status"`
	// Cost runs on across resumes. Usage is the turn's, without side requests.
	Cost  *float64 `json:"total_cost_usd"`
	Usage *claudeTokens
	// Share is all of the turn's. Older versions lack it.
	Share map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
		CostUSD                                                                   float64
	} `json:"model_usage_since_last_result"`
}

type claudeTokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

func decodeClaude(r *Reader, line []byte) {
	e := decode[claudeEvent](line)
	r.session(e.SessionID)
	switch {
	case e.Subtype == "api_retry":
		// No status means that no answer came.
		r.trouble(cmp.Or(e.RetryStatus, 408), e.Error)
	case e.Type == "rate_limit_event" && e.Limit.Status == "rejected":
		r.Trouble = &Trouble{Cause: night.RateLimit, Text: "the usage limit is reached", Until: time.Unix(e.Limit.ResetsAt, 0)}
	case e.Type == "assistant" && e.Error != "":
		r.trouble(e.Status, strings.Replace(e.Error, "rate_limit", "rate limited", 1))
	case e.Type == "assistant":
		e.step(r)
	case e.Type == "user":
		r.step("")
	case e.Type == "result":
		e.account(r)
		e.conclude(r)
	}
}

// step takes one block of a message. Each block repeats the message's usage.
func (e *claudeEvent) step(r *Reader) {
	if e.Message.ID != r.lastID {
		r.lastID = e.Message.ID
		r.use(estimate(e.Message.Model, night.Tokens(e.Message.Usage)))
	}
	for _, block := range e.Message.Content {
		if e.Parent == "" {
			r.message(block.Text)
		} else {
			r.step("")
		}
	}
}

// account puts Claude's own figures in place of the estimate.
func (e *claudeEvent) account(r *Reader) {
	if e.Cost == nil {
		return
	}
	if e.Share == nil {
		tokens := r.Usage.Tokens
		if e.Usage != nil {
			tokens = new(night.Tokens(*e.Usage))
		}
		r.total(night.Usage{USD: e.Cost})
		r.Usage.Tokens = nil
		r.use(night.Usage{Tokens: tokens})
		return
	}
	// The total would count a killed turn a second time, where that turn had time to save its cost.
	r.total(night.Usage{USD: e.Cost})
	r.Usage = r.settled
	for _, m := range e.Share {
		r.use(night.Usage{USD: &m.CostUSD, Tokens: &night.Tokens{
			Input: m.InputTokens, Output: m.OutputTokens, CacheRead: m.CacheReadInputTokens, CacheWrite: m.CacheCreationInputTokens,
		}})
	}
	r.use(night.Usage{USD: new(0.0)})
	r.settled = r.Usage
}

func (e *claudeEvent) conclude(r *Reader) {
	text := cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype)
	switch {
	case e.Subtype == "error_max_budget_usd":
		r.Trouble, r.Failed = &Trouble{Cause: night.MoneyBudget, Text: text}, true
	case e.IsError:
		r.fail(e.Status, text)
	default:
		r.Trouble, r.Over, r.Failed, r.Message = nil, true, false, cmp.Or(e.Result, r.Message)
	}
}

// estimate prices a message by its model's family, in dollars for a million input
// tokens. It stands until Claude names the cost, and for good if it never does.
func estimate(model string, t night.Tokens) night.Usage {
	const output, cacheRead, cacheWrite = 5, 0.1, 1.25 // times the price of input
	for _, family := range []struct {
		name  string
		price float64
	}{{"opus", 4}, {"sonnet", 3}, {"haiku", 1}} {
		if strings.Contains(model, family.name) {
			weighed := float64(t.Input) + output*float64(t.Output) + cacheRead*float64(t.CacheRead) + cacheWrite*float64(t.CacheWrite)
			return night.Usage{Tokens: &t, USD: new(family.price * weighed / 1e6), Estimated: true}
		}
	}
	return night.Usage{Tokens: &t}
}
