package tool

import "agentrelay/classify/action"

func runUnknown(c Call) string {
	c.Report(action.Opaque, c.Name())
	return c.Filtered()
}
