package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
)

// maxLine is far above any line that a Writer makes.
const maxLine = 1 << 20

// A Reader reads a journal, also while it is written.
type Reader struct {
	Dir string
	// At is where reading goes on from. It moves past each whole line.
	At Position
	// Kinds, if not empty, limits the events to those kinds. Other lines are passed
	// over without being decoded.
	Kinds []Kind
	// SkipMinor passes over minor events in the same way. They are most of a journal.
	SkipMinor bool
	// Damaged counts the lines that could not be read.
	Damaged int

	err error
}

// Events yields the events from r.At to the present end. Ranging over it again
// yields those written since. Check [Reader.Err] afterwards.
func (r *Reader) Events() iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		for line := range r.lines() {
			if !r.wants(line) {
				continue
			}
			if event, ok := decode(line); !ok {
				r.Damaged++
			} else if !yield(event) {
				return
			}
		}
	}
}

func (r *Reader) wants(line []byte) bool {
	switch {
	case len(line) == 1: // two writers may each have ended the same torn line
		return false
	case len(r.Kinds) > 0 && !slices.Contains(r.Kinds, Kind(kindOf(line))):
		return false
	}
	return !r.SkipMinor || !bytes.Contains(line, []byte(`,"minor":true`))
}

// Err returns the error that cut reading short, if any.
func (r *Reader) Err() error {
	if r.err != nil {
		return fmt.Errorf("reading the journal: %w", r.err)
	}
	return nil
}

func (r *Reader) lines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var numbers []int
		numbers, r.err = files(r.Dir)
		for _, number := range numbers {
			if number > r.At.File {
				r.At = Position{File: number}
			}
			if number == r.At.File && !r.linesOfFile(yield) {
				return
			}
		}
	}
}

// linesOfFile yields the rest of the current file, and reports whether to go on.
func (r *Reader) linesOfFile(yield func([]byte) bool) bool {
	file, err := os.Open(path(r.Dir, r.At.File))
	if errors.Is(err, os.ErrNotExist) {
		return true // rotated away since it was listed
	} else if err != nil {
		r.err = err
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		r.err = err
		return false
	}
	// Those who follow the journal come often, and mostly find little or nothing.
	rest := max(0, info.Size()-r.At.Offset)
	in := bufio.NewReaderSize(io.NewSectionReader(file, r.At.Offset, rest), int(min(rest+1, maxLine)))
	for {
		line, err := in.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return true // any unfinished line is read once it is whole
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			r.err = err
			return false
		}
		r.At.Offset += int64(len(line))
		if !yield(line) {
			return false
		}
	}
}

// Tail returns a position at most size bytes before the end of the journal in
// dir, at the start of a line.
func Tail(dir string, size int64) Position {
	numbers, _ := files(dir) // a Reader reports it
	for _, number := range slices.Backward(numbers) {
		info, err := os.Stat(path(dir, number))
		if err != nil {
			continue
		}
		if size -= info.Size(); size < 0 {
			r := Reader{Dir: dir, At: Position{File: number, Offset: -size - 1}}
			r.linesOfFile(func([]byte) bool { return false })
			return r.At
		}
	}
	return Position{}
}
