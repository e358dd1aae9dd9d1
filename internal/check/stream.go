package check

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"agentrelay/internal/config"
	"agentrelay/internal/ui"
)

// MaxLine is the longest line that [Checker.Stream] judges.
const MaxLine = 64 << 20

// Stream reads JSON lines {"cmd", "cwd"} and writes an [Answer] for each, in
// order. A line that can't be read is answered too, as unreadable; a blank one
// is passed over. No answer is held back while it waits for input.
func (c *Checker) Stream(ctx context.Context, in io.Reader, terminal *ui.Terminal) error {
	out, flush := terminal.Buffered()
	defer flush()
	lines := bufio.NewReaderSize(in, 64<<10)
	for number := 1; ctx.Err() == nil; number++ {
		if waiting, _ := lines.Peek(lines.Buffered()); bytes.IndexByte(waiting, '\n') < 0 {
			flush()
		}
		line, err := readLine(lines)
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("reading line %d: %w", number, err)
		}
		if line = bytes.TrimPrefix(line, []byte("\ufeff")); len(line) > MaxLine || len(bytes.TrimSpace(line)) > 0 {
			if err := out.JSON(c.answerLine(ctx, line, number)); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			break
		}
	}
	return ctx.Err()
}

// readLine consumes a whole line, and keeps little more than MaxLine of it.
func readLine(r *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		part, err := r.ReadSlice('\n')
		if len(line) <= MaxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func (c *Checker) answerLine(ctx context.Context, line []byte, number int) Answer {
	var question struct {
		Cmd *string `json:"cmd"`
		Cwd string  `json:"cwd"`
	}
	var problem string
	switch {
	case len(line) > MaxLine:
		problem = fmt.Sprintf("is longer than %d MB", MaxLine>>20)
	case json.Unmarshal(line, &question) != nil || question.Cmd == nil:
		problem = `is not a JSON object such as {"cmd": "git status", "cwd": "."}`
	default:
		return c.answer(c.decide(ctx, *question.Cmd, question.Cwd))
	}
	return Answer{Verdict: "deny", Rule: string(config.Unreadable), Reason: fmt.Sprintf("line %d %s", number, problem)}
}
