package work

import (
	"fmt"
	"os"
	"time"

	"agentrelay/internal/redact"
	"agentrelay/internal/ui"
)

// A transcript keeps the start of what an agent said in a turn, redacted and made
// safe. It is a convenience: the work goes on without it.
type transcript struct {
	file    *os.File
	secrets redact.Redactor
	room    int
}

func (j *job) transcript() *transcript {
	const room = 1 << 20
	file, _ := os.OpenFile(j.night.Path(j.Trusted.State, "agent.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	t := &transcript{file, j.secrets, room}
	t.write(fmt.Sprintf("=== %s %s, attempt %d: %s", now().Format(time.RFC3339), j.label(), j.Attempts(), j.Title))
	return t
}

func (t *transcript) write(text string) {
	if t.room > 0 {
		_, _ = t.file.WriteString(ui.SafeLines(t.secrets.Clip(text, t.room)) + "\n")
		t.room -= len(text) + 1
	}
}

func (t *transcript) close() { _ = t.file.Close() }
