package report

import (
	"testing"

	"agentrelay/internal/night"
)

func TestCostSaysWhatWasNotMeasured(t *testing.T) {
	tokens := &night.Tokens{Input: 1500}
	for _, c := range []struct {
		turns []night.Usage
		basis Basis
		text  string
	}{
		{nil, "", "not measured"},
		{[]night.Usage{{}, {}}, "", "not measured"},
		{[]night.Usage{{USD: new(0.0)}}, Recorded, "$0.00"},
		{[]night.Usage{{Tokens: tokens}}, Recorded, "1.5k tokens, cost not measured"},
		{[]night.Usage{{USD: new(1.0)}, {Tokens: tokens}}, Recorded, "$1.00, 1.5k tokens; 1 of 2 turns not measured"},
		{[]night.Usage{{USD: new(1.0)}, {USD: new(0.5), Estimated: true}}, Estimated, "about $1.50"},
	} {
		var task night.Task
		for _, usage := range c.turns {
			task.Turns = append(task.Turns, night.Turn{Usage: usage})
		}
		if got := costFact(task.Usage(), task.Turns); got.Basis != c.basis || got.Text != c.text {
			t.Errorf("got %+v, want %q, %s", got, c.text, c.basis)
		}
	}
}
