package night

import "agentrelay/internal/state"

// Relocate has a workspace's nights follow it. moved gives each old path's new place.
func Relocate(dir state.Dir, moved func(path string) string) error {
	nights, _ := List(dir) // a damaged one stays as it is
	for _, n := range nights {
		n.File, n.From, n.Tree, n.Dir = moved(n.File), moved(n.From), moved(n.Tree), moved(n.Dir)
		if err := n.Save(dir); err != nil {
			return err
		}
	}
	return nil
}
