// Command shim stands behind every PATH shim and hook that AgentRelay installs.
package main

import (
	"os"

	"agentrelay/internal/shim"
)

func main() { os.Exit(shim.Main(os.Args)) }
