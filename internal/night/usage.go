package night

import (
	"fmt"
	"strings"
)

// Usage is what the agent said that it used. A nil field was not measured, which
// is never the same as zero.
type Usage struct {
	Tokens *Tokens  `json:"tokens,omitempty"`
	USD    *float64 `json:"usd,omitempty"`
	// Estimated is set if some of USD was worked out from tokens, because the turn
	// ended before the agent named its cost.
	Estimated bool `json:"estimated,omitempty"`
}

// Tokens are counted by kind. No token is in two counts.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// Total adds up the kinds.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Plus returns the sum of two counts.
func (t Tokens) Plus(o Tokens) Tokens {
	return Tokens{t.Input + o.Input, t.Output + o.Output, t.CacheRead + o.CacheRead, t.CacheWrite + o.CacheWrite}
}

// Plus returns the sum of what was measured of u and o.
func (u Usage) Plus(o Usage) Usage {
	if u.Tokens == nil {
		u.Tokens = o.Tokens
	} else if o.Tokens != nil {
		u.Tokens = new(u.Tokens.Plus(*o.Tokens))
	}
	if u.USD == nil {
		u.USD = o.USD
	} else if o.USD != nil {
		u.USD = new(*u.USD + *o.USD)
	}
	u.Estimated = u.Estimated || o.Estimated
	return u
}

// Spent returns the cost, or 0 if it was not measured. It is for budgets, not for show.
func (u Usage) Spent() float64 {
	if u.USD == nil {
		return 0
	}
	return *u.USD
}

// Counted is [Usage.Spent] for tokens.
func (u Usage) Counted() int64 {
	if u.Tokens == nil {
		return 0
	}
	return u.Tokens.Total()
}

// String reads like "$1.20, 34.5k tokens" or "34.5k tokens, cost not measured".
func (u Usage) String() string {
	var parts []string
	if u.USD != nil && u.Estimated {
		parts = append(parts, fmt.Sprintf("about $%.2f", *u.USD))
	} else if u.USD != nil {
		parts = append(parts, fmt.Sprintf("$%.2f", *u.USD))
	}
	if u.Tokens != nil {
		parts = append(parts, TokenCount(u.Tokens.Total()))
	}
	if u.USD == nil {
		parts = append(parts, "cost not measured")
	}
	return strings.Join(parts, ", ")
}

// TokenCount reads like "34.5k tokens".
func TokenCount(n int64) string {
	switch {
	case n >= 999_950:
		return fmt.Sprintf("%.1fM tokens", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.1fk tokens", float64(n)/1e3)
	}
	return fmt.Sprintf("%d tokens", n)
}
