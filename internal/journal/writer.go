package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

// A Position is a place in the journal. The zero Position is its start.
type Position struct {
	File   int   `json:"file"`
	Offset int64 `json:"offset"`
}

// A Writer appends to a journal. There is one for each journal, and it is safe
// for concurrent use.
type Writer struct {
	dir      string
	fileSize int64

	mu   sync.Mutex
	file *os.File // nil until needed, and after a failure
	end  Position
}

// NewWriter returns the writer for the journal in dir.
func NewWriter(dir string) *Writer { return &Writer{dir: dir, fileSize: fileSize} }

// Append stamps an event, masks its secrets and writes it.
func (w *Writer) Append(e Event, secrets redact.Redactor) error {
	e.Unknown = slices.Clone(e.Unknown[:min(len(e.Unknown), listLimit)])
	texts := []*string{&e.Command, &e.Dir, &e.Reason, &e.Fix, &e.Host, &e.Text, &e.Unit}
	for i := range e.Unknown {
		texts = append(texts, &e.Unknown[i])
	}
	for _, text := range texts {
		if *text != "" {
			*text = secrets.Clip(*text, textLimit)
		}
	}
	e.V, e.Time = version, time.Now().UTC()
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&e); err != nil {
		return err
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.open(); err != nil {
		return fmt.Errorf("opening the journal: %w", err)
	}
	n, err := w.file.Write(line.Bytes())
	w.end.Offset += int64(n)
	if err != nil || w.end.Offset >= w.fileSize {
		err = errors.Join(err, w.close())
	}
	return err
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

// open readies the last file, or a new one when that is full.
func (w *Writer) open() error {
	if w.file != nil {
		if !deleted(w.file) {
			return nil
		}
		_ = w.close() // nobody could read what follows
	}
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

func deleted(file *os.File) bool {
	var st syscall.Stat_t
	return syscall.Fstat(int(file.Fd()), &st) == nil && st.Nlink == 0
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

const fileName = "%06d.jsonl"

func path(dir string, number int) string { return filepath.Join(dir, fmt.Sprintf(fileName, number)) }

// files returns the numbers of a journal's files, in order.
func files(dir string) ([]int, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, entry := range entries {
		var number int
		if _, err := fmt.Sscanf(entry.Name(), fileName, &number); err == nil && entry.Name() == fmt.Sprintf(fileName, number) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}
