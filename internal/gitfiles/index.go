package gitfiles

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"io/fs"
	"iter"
	"os"
)

// The layout of an entry of the index, from gitformat-index(5).
const (
	indexHeader = 12
	modeAt      = 24
	sizeAt      = 36
	idAt        = 40
	flagsAt     = idAt + sha1.Size
	nameAt      = flagsAt + 2

	// The bits of the flags. A stage marks a conflict.
	nameLength  = 0x0fff
	stage       = 0x3000
	extended    = 0x4000
	assumeValid = 0x8000
)

// maxHashed is the largest file that is compared here rather than by git.
const maxHashed = 1 << 20

// Edited returns those of files, given as git prints them, that differ from their
// version in the index. It applies no filter, so it may name a file that git
// calls clean, but never the reverse.
//
// It gives false unless all are plain tracked files in an index that is not split
// and has SHA-1 ids, as by default.
func Edited(gitDir, root string, files []string) (edited []string, ok bool) {
	wanted := map[string]bool{}
	for _, file := range files {
		wanted[file] = true
	}
	for name, e := range entries(gitDir) {
		if !wanted[string(name)] {
			continue
		}
		same, ok := e.matches(root + "/" + string(name))
		if !ok || e.flags()&(stage|extended) != 0 {
			return nil, false
		}
		if !same {
			edited = append(edited, string(name))
		}
		if delete(wanted, string(name)); len(wanted) == 0 {
			return edited, true
		}
	}
	return nil, false
}

// Unwatched returns the files marked assume-unchanged that have been edited all
// the same. Git lists no change to them, and yet overwrites them. It finds none in
// an index that [Edited] can't read.
func Unwatched(gitDir, root string) (files []string) {
	for name, e := range entries(gitDir) {
		if e.flags()&assumeValid == 0 {
			continue
		}
		if same, ok := e.matches(root + "/" + string(name)); ok && !same {
			files = append(files, string(name))
		}
	}
	return files
}

// An entry is the part of an index's record that comes before the name.
type entry []byte

func (e entry) flags() uint16 { return binary.BigEndian.Uint16(e[flagsAt:]) }

// entries yields each name, which is valid until the next, with its entry. It
// stops at a record that does not add up, as with longer ids.
func entries(gitDir string) iter.Seq2[[]byte, entry] {
	return func(yield func([]byte, entry) bool) {
		index := readFile(gitDir+"/index", 1<<30)
		if len(index) < indexHeader || string(index[:7]) != "DIRC\x00\x00\x00" || index[7] > 4 {
			return
		}
		count, data := binary.BigEndian.Uint32(index[8:]), index[indexHeader:]
		for name := []byte{}; count > 0 && len(data) > nameAt+2; count-- {
			e := entry(data[:nameAt])
			if e.flags()&extended != 0 {
				e = data[:nameAt+2]
			}
			name, data = cutName(name, data, len(e), index[7])
			if data == nil || len(name) != int(e.flags()&nameLength) || !yield(name, e) {
				return
			}
		}
	}
}

// cutName reads the name at start of a record, and returns the records after it,
// or nil. It overwrites previous, of which version 4 keeps a part.
func cutName(previous, record []byte, start int, version byte) (name, rest []byte) {
	dropped := len(previous)
	if version == 4 {
		// A name is shorter than 4096 bytes, so the number takes one byte or two.
		if dropped, start = int(record[start]), start+1; dropped >= 0x80 && start < len(record) {
			dropped, start = (dropped-0x7f)<<7|int(record[start]), start+1
		}
	}
	length := bytes.IndexByte(record[start:], 0)
	next := start + length + 1
	if version < 4 {
		next = (next + 7) &^ 7 // NULs pad it to a multiple of eight
	}
	if length < 0 || next > len(record) || dropped > len(previous) {
		return nil, nil
	}
	return append(previous[:len(previous)-dropped], record[start:start+length]...), record[next:]
}

// matches compares a file's mode and bytes with the entry. ok is false where only
// git can tell.
func (e entry) matches(file string) (same, ok bool) {
	const regular, executable = 0o100000, 0o100
	mode := binary.BigEndian.Uint32(e[modeAt:])
	info, err := os.Lstat(file)
	switch {
	case err != nil || !info.Mode().IsRegular() || mode&^0o777 != regular:
		return false, false
	case info.Mode()&executable != fs.FileMode(mode)&executable:
		return false, true
	case info.Size() > maxHashed:
		// Git records the size 0 for a file that it has not looked at yet.
		size := binary.BigEndian.Uint32(e[sizeAt:])
		return false, size != 0 && size != uint32(info.Size())
	}
	content := readFile(file, maxHashed)
	id := sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...))
	return bytes.Equal(id[:], e[idAt:flagsAt]) && int64(len(content)) == info.Size(), true
}
