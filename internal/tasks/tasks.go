// Package tasks reads a task list: a Markdown checklist, as people type it.
//
//	# Before the release         background, which every task is given
//	- [ ] Fix the login form     a task,
//	      It loses the e-mail.   with its indented text
//	- [x] Update the changelog   passed over
//
// A box may follow any bullet or number, or none. Boxes inside an unchecked item
// are steps of that task. Boxes in code fences and comments are not tasks. A file
// with no box at all is one task.
package tasks

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentrelay/internal/ui"
)

const (
	maxFile  = 1 << 20
	maxTasks = 1000
	// maxText leaves room for the rest of a prompt in one argument of a command.
	maxText = 96 << 10
)

// A List is what a file asks for.
type List struct {
	// Background is the text outside the items.
	Background string
	Tasks      []Task
	// Checked counts the items that were passed over.
	Checked int
	// Strays numbers the lines that have an empty box, but not where an item has it.
	Strays []int
	// Whole is set if the file has no checklist, and so is one task.
	Whole bool
}

// A Task is an unchecked item.
type Task struct {
	// Title is its first line, and Text all of it, without the box.
	Title, Text string
	// Under names the headings and items that it stands under.
	Under string
}

// Read reads the list in a file.
func Read(path string) (*List, error) {
	const hint = "name a Markdown file with lines such as `- [ ] Fix the login form`"
	if info, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; %s", path, hint)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file; %s", path, hint)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return nil, err
	}
	list, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return list, nil
}

// Parse reads a list from UTF-8 text, or UTF-16 with a byte order mark.
func Parse(data []byte) (*List, error) {
	if len(data) > maxFile {
		return nil, fmt.Errorf("it is over %d KiB; split it", maxFile>>10)
	}
	data, _, err := transform.Bytes(encodings.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d is not UTF-8 text, or holds a NUL; save the file as UTF-8", i+1)
		}
	}
	text := strings.Map(plainSpace, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(ui.Uncoloured(string(data))))
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty; write a task a line, such as `- [ ] Fix the login form`")
	}
	list, err := scan(text)
	if err != nil {
		return nil, err
	}
	if len(list.Tasks)+list.Checked == 0 {
		text = strings.TrimSpace(text)
		list = &List{Whole: true, Strays: list.Strays, Tasks: []Task{{Title: title(text), Text: text}}}
	}
	for _, t := range list.Tasks {
		if len(t.Text)+len(list.Background) > maxText {
			return nil, fmt.Errorf("the task %.60q and the text around the list are over %d KiB, too much for a prompt; move the detail to a file that the task names", t.Title, maxText>>10)
		}
	}
	return list, nil
}

// plainSpace turns the no-break spaces, page breaks and the like of pasted text into ordinary spaces.
func plainSpace(r rune) rune {
	if unicode.IsSpace(r) && r != '\n' && r != '\t' {
		return ' '
	}
	return r
}

// title returns the first line of text that has words, without a heading's marks.
func title(text string) string {
	for line := range strings.Lines(text) {
		if m := heading().FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			line = m[2]
		}
		if strings.Trim(line, "-=#*` \t\n") != "" {
			return clip(strings.Join(strings.Fields(line), " "))
		}
	}
	return "Untitled"
}

// clip shortens a line between words, so that no part of a secret loses its shape.
func clip(line string) string {
	const most = 100
	short := fmt.Sprintf("%.*s", most, line)
	if short == line {
		return line
	}
	if space := strings.LastIndexByte(short, ' '); space > 0 {
		short = short[:space]
	}
	return short + "…"
}
