package work

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"agentrelay/internal/config"
	"agentrelay/internal/night"
	"agentrelay/internal/ui"
)

// spent returns what a night has used since its budget was granted. The time between
// runs does not count, nor does sleep, but other waits do.
func spent(n *night.Night) (usd float64, took time.Duration) {
	var granted time.Time
	for _, r := range n.Runs {
		if r.Renewed {
			granted, took = r.Began, 0
		}
		if r.End == "" {
			r.Seen = now()
		}
		took += r.Seen.Sub(r.Began)
	}
	for _, t := range n.Tasks {
		for _, turn := range t.Turns {
			if !turn.Began.Before(granted) {
				usd += turn.Usage.Spent()
			}
		}
		for _, wait := range t.Waits {
			if wait.Cause == night.Sleep && !wait.Ended.Before(granted) {
				took -= wait.Ended.Sub(wait.Began)
			}
		}
	}
	return usd, took
}

// exhausted returns the limit that the night has reached, or "".
func exhausted(n *night.Night) night.Cause {
	switch usd, took := spent(n); {
	case n.Budget.USD > 0 && usd >= n.Budget.USD:
		return night.MoneyBudget
	case n.Budget.Time > 0 && took >= n.Budget.Time:
		return night.TimeBudget
	}
	return ""
}

// overBudget returns the ending for a limit that is reached.
func overBudget(b night.Budget, limit night.Cause) *ending {
	if limit == night.MoneyBudget {
		return &ending{night.OutOfMoney, fmt.Sprintf("the budget of $%g is spent", b.USD)}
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

func limits(b night.Budget) string {
	parts := []string{count(b.Attempts, "attempt", "attempts") + " a task"}
	if b.Time > 0 {
		parts = append(parts, span(b.Time))
	}
	if b.USD > 0 {
		parts = append(parts, fmt.Sprintf("$%g", b.USD))
	}
	return strings.Join(parts, ", ")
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
