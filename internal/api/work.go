package api

import (
	"agentrelay/internal/gate"
	"agentrelay/internal/unit"
)

// The methods that only the unattended loop needs.
var (
	// Rehearse is [unit.Tree.Rehearse].
	Rehearse = TreeMethod[None, *gate.Evidence]{Name: "rehearse", Owner: true, Repeatable: true}
	// Forget is [unit.Tree.Forget].
	Forget = TreeMethod[None, None]{Name: "forget", Owner: true, Repeatable: true}
	// Survey is [unit.Tree.Survey].
	Survey = TreeMethod[unit.Surveying, unit.Survey]{Name: "survey", Owner: true, Repeatable: true}
	// Park is [unit.Tree.Park].
	Park = TreeMethod[unit.Parking, unit.Parked]{Name: "park", Owner: true, Repeatable: true}
)
