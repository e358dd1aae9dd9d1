package api

import (
	"time"

	"agentrelay/internal/grant"
)

// AllowHost opens a host without a change to the config.
var AllowHost = Method[HostRequest, grant.Host]{Name: "allow-host", Owner: true, Repeatable: true}

// A HostRequest is the argument of [AllowHost]. See [grant.NewHost].
type HostRequest struct {
	Entry string        `json:"entry"`
	For   time.Duration `json:"for"`
}
