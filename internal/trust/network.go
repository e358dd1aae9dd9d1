package trust

import (
	"context"
	"slices"
	"strings"

	"agentrelay/classify/tool"
	"agentrelay/internal/config"
	"agentrelay/internal/repo"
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

// remotes returns the hosts of the repository's remotes.
func remotes(ctx context.Context, git *repo.Repo) ([]string, error) {
	list, err := git.Output(ctx, "remote", "--verbose")
	var hosts []string
	for line := range strings.Lines(string(list)) {
		if fields := strings.Fields(line); len(fields) > 1 {
			if address, ok := tool.ParseRemote(fields[1]); ok && address.Host != "" {
				hosts = append(hosts, address.Host)
			}
		}
	}
	return unique(hosts), err
}

func unique(hosts []string) []string {
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
