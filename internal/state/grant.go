package state

// PushGrant holds the owner's leave to push, from `agentrelay allow push`.
func (d Dir) PushGrant() string { return d.Join("push-grant.json") }
