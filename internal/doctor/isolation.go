package doctor

import (
	"context"
	"strings"

	"agentrelay/internal/supervise"
)

func checkIsolation(ctx context.Context, s Subject) []Finding {
	const name = "isolation"
	switch report, err := supervise.Try(ctx, s.Record, s.Workspace.Root); {
	case err != nil:
		return []Finding{failed(name, err.Error(), "mend that, or choose another isolation.mode in the config")}
	case report.Reasons != nil:
		return []Finding{failed(name, report.String()+"; "+strings.Join(report.Reasons, "; "), report.Fix())}
	default:
		return []Finding{passed(name, "a run is "+report.String())}
	}
}
