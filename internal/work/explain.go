package work

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"agentrelay/internal/config"
	"agentrelay/internal/egress"
	"agentrelay/internal/lazy"
	"agentrelay/internal/project"
	"agentrelay/internal/ui"
)

var (
	noAnswer = lazy.Regexp(`(?i)refused|(could not|couldn't|can't|cannot|failed to|unable to) connect`)
	// localPort finds "127.0.0.1:5432", `"localhost", port 5432`, "('::1', 6379)" and "/dev/tcp/localhost/5432".
	localPort = lazy.Regexp(`(?:localhost|127\.0\.0\.1|::1)\W{1,4}(?:port[ =])?(\d{2,5})\b`)
	missing   = lazy.Regexp(`(?i)not found|no module named|cannot find (module|package)|no such file|exit status 127`)
)

// explain returns what may lie behind a failure that the owner does not see in
// their own shell, each with the setting that would mend it.
func (l *loop) explain(output string) (hints []string) {
	cfg := l.Trusted.Config
	isolated := l.night.Isolation.Isolated()
	if m := localPort().FindStringSubmatch(output); m != nil && noAnswer().MatchString(output) {
		port, _ := strconv.Atoi(m[1]) // a few digits
		address := "localhost:" + m[1]
		if isolated && !slices.Contains(egress.Ports(cfg.Network.Allow), port) {
			hints = append(hints, fmt.Sprintf("%s is out of reach in the sandbox; to open it: `%s`", address, cfg.Network.Fix(address)))
		} else {
			hints = append(hints, fmt.Sprintf("nothing answers at %s; start that service", address))
		}
	}
	l.refusals.read()
	for _, e := range l.refusals.distinct {
		hint := fmt.Sprintf("refused (%s): %s", e.Rule, ui.Brief(e.Command))
		if e.Fix != "" {
			hint += "; to allow it: `" + ui.Safe(e.Fix) + "`"
		}
		hints = append(hints, hint)
	}
	if !l.night.InPlace && missing().MatchString(output) {
		hint := "a new worktree has only what is committed"
		if cfg.Setup == "" {
			hint += "; to install the rest, name a command such as `setup: " + cmp.Or(project.Detect(l.From).Setup, "COMMAND") + "`"
		}
		hints = append(hints, hint)
	}
	if len(hints) > 0 {
		return append(hints, fmt.Sprintf("settings go in %s, and are in force after `agentrelay trust`", config.File))
	}
	if isolated {
		hints = append(hints, "if it passes in your own shell, it may need a variable or an ignored file such as .env: give the validator an `env_file`")
	}
	return hints
}
