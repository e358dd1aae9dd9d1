package api

import (
	"time"

	"agentrelay/internal/grant"
)

// AllowPush gives leave to push from outside a supervised process: for the time
// given, or for one push if that is 0.
var AllowPush = Method[time.Duration, grant.Push]{Name: "allow-push", Owner: true, Repeatable: true}
