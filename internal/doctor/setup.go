package doctor

import (
	"context"
	"fmt"
	"strings"

	"agentrelay/install"
	"agentrelay/internal/api"
	"agentrelay/internal/config"
)

func checkConfig(_ context.Context, s Subject) []Finding {
	const name = "config"
	switch err := config.Check(s.Record.Main); {
	case err != nil:
		return []Finding{failed(name, err.Error(), "mend it, then run `agentrelay trust`; the last trusted config stays in force")}
	case s.Record.Edited():
		return []Finding{failed(name, config.File+" has an edit that is not trusted, and so not in force", "run `agentrelay trust` to see and accept it")}
	case len(s.Record.Config.Validators) == 0:
		return []Finding{passed(name, "trusted; it names no validator, so no work can be verified: add your test command, then run `agentrelay trust`")}
	}
	return []Finding{passed(name, "trusted")}
}

func checkFiles(ctx context.Context, s Subject) []Finding {
	const name = "files"
	switch pending, err := install.Pending(ctx, s.Record); {
	case err != nil:
		return []Finding{failed(name, err.Error(), reinstall)}
	case len(pending) > 0:
		return []Finding{failed(name, "still to do: "+strings.Join(pending, "; "), reinstall)}
	}
	return []Finding{passed(name, "up to date in "+string(s.Record.State))}
}

func checkPreCommit(_ context.Context, s Subject) []Finding {
	if advice := install.PreCommitAdvice(s.Record); advice != "" {
		return []Finding{passed("pre-commit tool", advice)}
	}
	return nil
}

func checkDaemon(ctx context.Context, s Subject) []Finding {
	const name = "daemon"
	switch status, err := api.Status.Call(ctx, s.Record.State, api.None{}, nil); {
	case err != nil:
		return []Finding{failed(name, err.Error(), "read "+s.Record.State.Log()+", or "+reinstall)}
	case status.JournalError != "":
		return []Finding{failed(name, "the journal can't be written: "+status.JournalError, "make room in "+s.Record.State.Journal())}
	default:
		return []Finding{passed(name, fmt.Sprintf("answers, as process %d", status.PID))}
	}
}
