package e2e

import (
	"testing"

	"agentrelay/internal/rig"
)

func TestWorkInContainers(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] twice\n- [ ] bad\n- [ ] last\n", `
case $task.$n in
twice.1|bad.*) touch broken;;
*) rm -f broken; touch $task;;
esac`)
	b.Machine = b.With("DOCKER_HOST=" + rig.Docker(t))
	b.Relay("trust", "--yes").OK()
	b.Relay("stop").OK()
	b.work("--isolation", "docker").Exits(1).Says("isolated (docker)")
	workStory(b.Machine, "twice done 2; bad failed 2; last done 1; finished")
	b.wantFiles("agent/tasks", "last twice")
}

func TestWorkNeedsIsolationUnlessSwitchedOffByName(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] a", "touch a")
	noNamespaces := []string{"unshare", "--user", "--map-root-user", "sh", "-c", `echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"`, "sh"}
	b.Relay("stop").OK()
	b.Machine = b.With("DOCKER_HOST=unix://" + b.Home + "/no-engine")
	b.Relay("trust", "--yes").OK()
	b.Exec(append(noNamespaces, b.argv("--yes")...)...).Exits(2).Says("unattended work needs isolation", "--isolation off")
	b.wantStarts("")
	b.Exec(append(noNamespaces, b.argv("--isolation", "off")...)...).OK()
}
