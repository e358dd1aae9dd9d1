package journal

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"agentrelay/internal/redact"
)

const (
	// fileSize is the size at which the next file is started, and keptFiles is how
	// many stay. Together they hold several million events.
	fileSize  = 32 << 20
	keptFiles = 32
	// textLimit is how many bytes are kept of any one text.
	textLimit = 4096
	// listLimit is how many items are kept of any one list.
	listLimit = 16
)

// A Writer appends to a journal. It is safe for concurrent use, and another
// process may append meanwhile.
type Writer struct {
	dir      string
	fileSize int64

	mu   sync.Mutex
	file *os.File // nil until needed, and after a failure
	end  Position
	// line is reused for each event.
	line []byte
}

// NewWriter returns the writer for the journal in dir.
func NewWriter(dir string) *Writer { return &Writer{dir: dir, fileSize: fileSize} }

// Append stamps an event, masks its secrets and writes it.
func (w *Writer) Append(e Event, secrets redact.Redactor) error {
	e.Unknown = slices.Clone(e.Unknown[:min(len(e.Unknown), listLimit)])
	for i, name := range e.Unknown {
		e.Unknown[i] = secrets.Clip(name, textLimit)
	}
	for _, text := range [...]*string{&e.Command, &e.Dir, &e.Reason, &e.Fix, &e.Host, &e.Text, &e.Unit} {
		if *text != "" {
			*text = secrets.Clip(*text, textLimit)
		}
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.open(); err != nil {
		return fmt.Errorf("opening the journal: %w", err)
	}
	e.V, e.Time = version, time.Now().UTC()
	w.line = e.AppendJSON(w.line[:0])
	if _, err := w.file.Write(w.line); err != nil {
		return errors.Join(err, w.close())
	}
	return nil
}

// AppendWithoutDaemon records an event for a process that gave a verdict in the
// daemon's stead. It does not know the run's secrets, so of the event's text only
// the name of the command's program is kept.
func AppendWithoutDaemon(dir string, e Event, secrets redact.Redactor) error {
	program, arguments, _ := strings.Cut(strings.TrimSpace(e.Command), " ")
	if strings.ContainsAny(program, "=:'\"\t\n") {
		program = "…" // an assignment, or some other text that is no name
	} else if arguments != "" {
		program += " …"
	}
	w := NewWriter(dir)
	err := w.Append(Event{Kind: e.Kind, Run: e.Run, Entrance: e.Entrance, Command: program, Minor: e.Minor, Rule: e.Rule, NoDaemon: true}, secrets)
	return errors.Join(err, w.Close())
}

// End returns the position of the next event.
func (w *Writer) End() Position {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.open() // Append reports it; an earlier position is still a valid one
	return w.end
}

// Close releases the writer's file.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.close()
}

func (w *Writer) close() error {
	file := w.file
	if w.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

// open readies the file to append to, and finds its end.
func (w *Writer) open() error {
	if w.file != nil {
		// Nobody could read what follows in a file that was deleted.
		var st syscall.Stat_t
		if syscall.Fstat(int(w.file.Fd()), &st) == nil && st.Nlink > 0 && st.Size < w.fileSize {
			w.end.Offset = st.Size
			return nil
		}
		_ = w.close() // each write has reported its own failure
	}
	return w.openLast()
}

// openLast opens the last file, or a new one when that is full, and drops the oldest.
func (w *Writer) openLast() error {
	if err := os.Mkdir(w.dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	numbers, err := files(w.dir)
	if err != nil {
		return err
	}
	end := Position{File: 1}
	if len(numbers) > 0 {
		end.File = numbers[len(numbers)-1]
		if info, err := os.Stat(path(w.dir, end.File)); err == nil && info.Size() < w.fileSize {
			end.Offset = info.Size()
		} else {
			end.File++
		}
	}
	for _, number := range numbers {
		if number <= end.File-keptFiles {
			_ = os.Remove(path(w.dir, number)) // tried again with the next file
		}
	}
	if w.file, err = os.OpenFile(path(w.dir, end.File), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	w.end = end
	return w.endTornLine()
}

// endTornLine keeps a line that was cut short from spoiling the next.
func (w *Writer) endTornLine() error {
	last := []byte{'\n'}
	if w.end.Offset > 0 {
		_, _ = w.file.ReadAt(last, w.end.Offset-1)
	}
	if last[0] == '\n' {
		return nil
	}
	if _, err := w.file.WriteString("\n"); err != nil {
		return errors.Join(err, w.close())
	}
	w.end.Offset++
	return nil
}
