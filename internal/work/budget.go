package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/config"
	"agentrelay/internal/night"
	"agentrelay/internal/stream"
	"agentrelay/internal/ui"
)

// spent returns what a night has used since its budget was granted. The time between
// runs does not count, nor do their checks or sleep, but other waits do.
func spent(n *night.Night) (used night.Usage, took time.Duration) {
	var granted time.Time
	for _, r := range n.Runs {
		if r.Renewed {
			granted, took = r.Began, 0
		}
		if r.End == "" {
			r.Seen = now()
		}
		if !r.Ready.IsZero() {
			took += r.Seen.Sub(r.Ready)
		}
	}
	for _, t := range n.Tasks {
		for _, turn := range t.Turns {
			if !turn.Began.Before(granted) {
				used = used.Plus(turn.Usage)
			}
		}
		for _, wait := range t.Waits {
			if wait.Cause == night.Sleep && !wait.Ended.Before(granted) {
				took -= wait.Ended.Sub(wait.Began)
			}
		}
	}
	return used, took
}

// exhausted returns the limit that the night has reached, or "".
func exhausted(n *night.Night) night.Cause {
	switch used, took := spent(n); {
	case n.Budget.USD > 0 && used.Spent() >= n.Budget.USD:
		return night.MoneyBudget
	case n.Budget.Tokens > 0 && used.Counted() >= n.Budget.Tokens:
		return night.TokenBudget
	case n.Budget.Time > 0 && took >= n.Budget.Time:
		return night.TimeBudget
	}
	return ""
}

// overBudget returns the ending for a limit that is reached.
func overBudget(b night.Budget, limit night.Cause) *ending {
	switch limit {
	case night.MoneyBudget:
		return &ending{night.OutOfMoney, fmt.Sprintf("the budget of $%g is spent", b.USD)}
	case night.TokenBudget:
		return &ending{night.OutOfTokens, fmt.Sprintf("the budget of %s is spent", night.TokenCount(b.Tokens))}
	}
	return &ending{night.OutOfTime, fmt.Sprintf("the budget of %s is used up", span(b.Time))}
}

// grantBudget puts the config's budget in force. A restart never renews one that is
// used up unless the owner says so, which it then reports.
func (l *loop) grantBudget(ctx context.Context) (renewed bool, err error) {
	l.night.Budget = night.Budget(l.Trusted.Config.Budget)
	limit := exhausted(l.night)
	if limit == "" {
		return false, nil
	}
	l.Say("%v", overBudget(l.night.Budget, limit))
	err = l.ask(ctx, "Carry on, with as much again?")
	if errors.Is(err, ui.ErrNoTerminal) {
		l.Say("pass --yes to grant as much again, or raise `budget` in %s", config.File)
		return false, ui.No
	}
	return true, err
}

// stateLimits says what the limits are, and which of them can't be enforced.
func (l *loop) stateLimits() {
	b := l.night.Budget
	parts := []string{ui.Count(b.Attempts, "attempt") + " a task"}
	if b.Time > 0 {
		parts = append(parts, span(b.Time))
	}
	if b.USD > 0 && stream.Priced(l.night.Profile) {
		parts = append(parts, fmt.Sprintf("$%g", b.USD))
	}
	if b.Tokens > 0 && stream.Counted(l.night.Profile) {
		parts = append(parts, night.TokenCount(b.Tokens))
	}
	l.Say("limits: %s", strings.Join(parts, ", "))
	l.noteUnmeasured(stream.Priced(l.night.Profile), stream.Counted(l.night.Profile))
}

// noteUnmeasured says which caps are no protection with an agent that does not
// report its cost, or its tokens.
func (l *loop) noteUnmeasured(priced, counted bool) {
	b, title := l.night.Budget, l.worker.title()
	if b.USD > 0 && !priced {
		gap := fmt.Sprintf("budget.usd: %s reports no cost, so the cap of $%g can't be enforced", title, b.USD)
		if counted && b.Tokens == 0 {
			gap += "; `budget.tokens` can be"
		}
		l.noteGap(gap)
	}
	if b.Tokens > 0 && !counted {
		l.noteGap(fmt.Sprintf("budget.tokens: %s reports no tokens, so the cap of %s can't be enforced", title, night.TokenCount(b.Tokens)))
	}
}

// noteGap says once a run, and records once a night, what is not in force.
func (l *loop) noteGap(gap string) {
	if !slices.Contains(l.gapsSaid, gap) {
		l.gapsSaid = append(l.gapsSaid, gap)
		l.Say("%s", gap)
	}
	if !slices.Contains(l.night.Gaps, gap) {
		l.night.Gaps = append(l.night.Gaps, gap)
	}
}

// span writes a duration to the second, as in "8h" or "1m5s".
func span(d time.Duration) string {
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
