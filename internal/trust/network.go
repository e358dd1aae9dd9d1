package trust

import (
	"slices"

	"agentrelay/internal/config"
)

// Allowed returns the entries of network.allow with its groups spelled out, for a
// run whose model is at modelHosts.
func (r *Record) Allowed(modelHosts []string) []string {
	var entries []string
	for _, entry := range r.Config.Network.Allow {
		switch entry {
		case config.GroupModel:
			entries = append(entries, modelHosts...)
		case config.GroupRegistries:
			entries = append(entries, r.Registries...)
		case config.GroupRemotes:
			entries = append(entries, r.Remotes...)
		default:
			entries = append(entries, entry)
		}
	}
	if slices.Contains(r.Config.Guards.Disable, config.NetworkRule) {
		entries = append(entries, "*")
	}
	return entries
}
