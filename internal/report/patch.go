package report

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
)

// addPatches gives the files that are not withheld their hunks, while there is room.
// Git's output passes through in bounded memory.
func (b *builder) addPatches(all []*comparison) {
	p := &patcher{builder: b, room: allPatches}
	for _, c := range all {
		wanted := map[string]*File{}
		for _, f := range c.diff.Files {
			if f.Withheld == "" {
				f.Withheld, wanted[f.Path] = tooLarge, f
			}
		}
		p.wanted = append(p.wanted, wanted)
	}
	in, out := io.Pipe()
	go func() {
		defer out.Close()
		b.diffEach(all, out, "-p")
	}()
	lines := bufio.NewReaderSize(in, onePatch)
	for atStart := true; ; {
		line, err := lines.ReadSlice('\n')
		p.take(line, atStart)
		if atStart = !errors.Is(err, bufio.ErrBufferFull); atStart && err != nil {
			p.endSection()
			return
		}
	}
}

// A patcher hands each section of git's output to the file that its header names.
type patcher struct {
	*builder
	// wanted holds the files of each comparison by path, and begun counts those reached.
	wanted []map[string]*File
	begun  int
	// file is nil in a section that is not kept.
	file    *File
	section []byte
	room    int
}

// take reads a line, or a piece of a long one.
func (p *patcher) take(line []byte, atStart bool) {
	header, isHeader := bytes.CutPrefix(line, []byte("diff --git "))
	switch {
	case atStart && string(line) == separator():
		p.endSection()
		p.begun++
	case atStart && isHeader && p.begun > 0:
		p.endSection()
		p.file = p.wanted[p.begun-1][pathIn(strings.TrimSuffix(string(header), "\n"))]
	case p.file != nil && len(p.section)+len(line) <= min(onePatch, p.room):
		p.section = append(p.section, line...)
	default:
		p.file = nil
	}
}

func (p *patcher) endSection() {
	if at := bytes.Index(p.section, []byte("\n@@ ")); p.file != nil && at >= 0 {
		// A file that became a link, or the reverse, has two sections.
		p.file.Patch += p.secrets.String(strings.TrimSuffix(string(p.section[at+1:]), "\n")) + "\n"
		p.file.Withheld, p.room = "", p.room-len(p.section)
	}
	p.file, p.section = nil, p.section[:0]
}

// pathIn returns the path in a header such as "a/x b/x", whose halves are alike.
func pathIn(header string) string {
	half := header[:len(header)/2]
	if unquoted, err := strconv.Unquote(half); err == nil {
		half = unquoted
	}
	return strings.TrimPrefix(half, "a/")
}
